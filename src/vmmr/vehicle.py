"""What a model answers. `dataclasses.asdict` gives the keys of the JSON."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Candidate:
    label: str
    confidence: float


@dataclass(frozen=True)
class Vehicle:
    box: tuple[int, int, int, int]  # x1, y1, x2, y2; the right and bottom edge are excluded
    box_confidence: float | None  # that the box holds a vehicle; None if no detector said so
    label: str  # a class, or unknown, unknown_light or unknown_heavy
    known: bool
    confidence: float  # the probability that `label` is right
    candidates: list[Candidate]  # the five best known classes, best first
    make: str | None
    make_confidence: float | None
    type: str | None


@dataclass(frozen=True)
class Verdict:
    """Whether a vehicle is what it is claimed to be."""

    answer: Literal["match", "mismatch", "cannot tell"]
    claim: str
    nearest: str | None  # for a claim that is none of the classes, the one spelt most like it
    vehicle: Vehicle
