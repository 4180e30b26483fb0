"""Each setting's figures over its seeds, and which setting is selected."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from vmmr.classify.metrics import paired_difference
from vmmr.report.frames import FrameFigures
from vmmr.report.outcomes import TrialFigures
from vmmr.report.timing import Timing


@dataclass(frozen=True)
class Result:
    """One setting, with all its seeds."""

    columns: dict[str, Any]
    seeds: list[TrialFigures]
    timing: Timing
    training: float  # CPU seconds, of one seed

    def values(self, name: str, *, validated: bool = False) -> np.ndarray:
        """One of the `Figures` or `FrameFigures`, for each seed."""
        kind = "frames" if name in FrameFigures._fields else "validated" if validated else "scored"
        found = (getattr(getattr(seed, kind), name) for seed in self.seeds)
        return np.array([getattr(figure, "value", figure) for figure in found])

    def against(self, other: "Result") -> tuple[float, float, float]:
        """Its accuracy less the other's, with a 95% interval, on the rows that both have scored."""
        ours, theirs = self.seeds[0], other.seeds[0]
        if other is self or ours.table != theirs.table or ours.hits is None or theirs.hits is None:
            return (np.nan,) * 3
        both = (ours.hits >= 0) & (theirs.hits >= 0)
        if not both.any():
            return (np.nan,) * 3
        return paired_difference(ours.hits[both] == 1, theirs.hits[both] == 1)


def select(results: list[Result]) -> int:
    """The setting with the best cross-validated accuracy, open accuracy and average precision.

    An accuracy counts by the low end of its interval, since a fine-tuned network is validated on
    few rows. Rows that differ only in a swept seed are judged together, so that no seed is picked
    for its luck.
    """

    def setting(result: Result) -> str:
        return repr([item for item in result.columns.items() if item[0] != "seed"])

    def merit(index: int) -> list[float]:
        alike = [result for result in results if setting(result) == setting(results[index])]
        found = [_merits(seed) for result in alike for seed in result.seeds]
        return np.nan_to_num(found).mean(axis=0).tolist()

    return max(range(len(results)), key=merit)


def _merits(seed: TrialFigures) -> list[float]:
    shares = seed.validated.accuracy, seed.validated.open_accuracy
    lows = [share.interval[0] if share.total else 0 for share in shares]
    return [*lows, seed.frames.cv_average_precision]
