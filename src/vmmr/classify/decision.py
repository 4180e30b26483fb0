"""From SVM scores to an answer: a class or an unknown label, and how likely it is right.

Three rules say whether a vehicle is known:

- `paper`: Figure 7. It is unknown if the first MLP's confidence is at most t1 and the second MLP
  gives an unknown label more than t2. Without a second MLP, t1 decides alone.
- `top_score`: if its best SVM score is below a threshold.
- `novelty`: if its `familiarity` is.

Under all three, a picture that the VEHICLE score takes for clutter is unknown too. What is
probably no vehicle is called neither light nor heavy.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from vmmr.classify.held_out import (
    HEAVY,
    HEAVY_OFFSET,
    LIGHT_OFFSET,
    ORDINARY,
    PLAIN_OFFSET,
    VEHICLE,
)
from vmmr.classify.logistic import logistic
from vmmr.classify.mlp import Outputs

Rule = Literal["novelty", "top_score", "paper"]
RULES: tuple[Rule, ...] = ("novelty", "top_score", "paper")
LOWEST = -1e9  # below any score


@dataclass(frozen=True)
class Thresholds:
    vehicle: float  # the lowest VEHICLE score of a known vehicle
    novelty: float  # its lowest familiarity
    top_score: float  # its lowest best score
    t1: float
    t2: float
    mismatch: float  # a claimed class that the first MLP gives less than this is a mismatch
    typical: np.ndarray  # (C,) the strength that held-out photos reach in their own class
    # Logistic curves:
    right: np.ndarray  # from the first MLP's confidence in the SVMs' class, to that being right
    novel: np.ndarray  # from familiarity, to the vehicle being of no known class
    clutter: np.ndarray  # from the VEHICLE score, to the picture being no vehicle
    heavy: np.ndarray | None  # from the HEAVY score, to an unknown vehicle being heavy
    sibling: np.ndarray  # from a make's share of the first MLP, to an unknown being of that make


@dataclass(frozen=True)
class Answers:
    """For each of n vehicles. Classes and labels are numbered as targets are."""

    best: np.ndarray  # the known class with the highest SVM score
    label: np.ndarray
    confidence: np.ndarray
    best_odds: np.ndarray  # the probability of `best`, for a vehicle of some known class
    known_odds: np.ndarray  # the probability of being a vehicle of some known class
    novel_odds: np.ndarray  # and of being a vehicle of none
    is_vehicle: np.ndarray
    evidence: np.ndarray  # what the rule ranks vehicles by, the most surely known highest


def strengths(scores: np.ndarray, classes: int) -> np.ndarray:
    """The classes' scores from 0, which an SVM gives to others, to 1, which it gives to its own.

    A dark or odd photo is less like all others, so its scores are lower without its vehicle being
    any stranger. That is made up for, within limits.
    """
    ordinary = np.clip(scores[:, ORDINARY, None], 0.75, 1.25)
    return np.maximum(scores[:, :classes] + 1, 0) / (2 * ordinary**1.5)


def familiarity(scores: np.ndarray, typical: np.ndarray) -> np.ndarray:
    """How strong the best class is for that class, against how much the others respond too.

    Only which class is best enters, and the others' scores in any order, so what is learnt from
    classes that were held out carries over to ones never seen.
    """
    strength = strengths(scores, len(typical))
    top = strength.max(axis=1)
    others = np.sqrt(np.maximum((strength * strength).sum(axis=1) - top * top, 0))
    return top / (typical[strength.argmax(axis=1)] ** 0.6 * (1 + 1.5 * others))


def beta_terms(sure: np.ndarray) -> np.ndarray:
    """(n, 2) terms of a beta calibration (Kull and others, 2017). Slopes of 1 change nothing."""
    sure = np.clip(sure, 1e-6, 1 - 1e-6)
    return np.column_stack([np.log(sure), -np.log(1 - sure)])


def decide(scores: np.ndarray, outputs: Outputs, thresholds: Thresholds, rule: Rule) -> Answers:
    """The answers for (n, C + 3) `scores`, given what the MLPs make of them."""
    classes = len(thresholds.typical)
    rows, best = np.arange(len(scores)), scores[:, :classes].argmax(axis=1)
    sure, familiar = outputs.first[rows, best], familiarity(scores, thresholds.typical)
    taught = thresholds.heavy  # by unknown examples, which know this camera better than the types
    heavy = outputs.heavy if taught is None else logistic(taught, scores[:, HEAVY])
    is_heavy = None if heavy is None else heavy > 0.5
    match rule:
        case "novelty":
            evidence, refused = familiar, familiar < thresholds.novelty
        case "top_score":
            evidence = scores[rows, best]
            refused = evidence < thresholds.top_score
        case "paper":
            evidence, refused = sure, sure <= thresholds.t1
            if (second := outputs.second) is not None:
                refused &= unknown_confidence(second, classes) > thresholds.t2
            if second is not None and taught is not None:
                is_heavy = second[:, classes + HEAVY_OFFSET] > second[:, classes + LIGHT_OFFSET]
    is_vehicle = scores[:, VEHICLE] >= thresholds.vehicle
    refused |= ~is_vehicle

    best_odds = logistic(thresholds.right, beta_terms(sure))
    vehicle_odds = 1 - logistic(thresholds.clutter, scores[:, VEHICLE])
    novel_odds = vehicle_odds * logistic(thresholds.novel, familiar)
    known_odds = vehicle_odds - novel_odds
    unknown, unknown_odds = np.array(PLAIN_OFFSET), 1 - known_odds
    if heavy is not None and is_heavy is not None:
        # To a model of cars a bus may look like clutter, but not to the type classifier.
        any_vehicle = np.maximum(vehicle_odds, 0 if outputs.vehicle is None else outputs.vehicle)
        weighed = any_vehicle > 0.5
        unknown = np.where(weighed, np.where(is_heavy, HEAVY_OFFSET, LIGHT_OFFSET), unknown)
        weight_odds = (any_vehicle - known_odds) * np.where(is_heavy, heavy, 1 - heavy)
        unknown_odds = np.where(weighed, weight_odds, unknown_odds)
    return Answers(
        best=best,
        label=np.where(refused, classes + unknown, best),
        confidence=np.where(refused, unknown_odds, known_odds * best_odds),
        best_odds=best_odds,
        known_odds=known_odds,
        novel_odds=novel_odds,
        is_vehicle=is_vehicle,
        evidence=np.where(is_vehicle, evidence, LOWEST),
    )


def unknown_confidence(second: np.ndarray, classes: int) -> np.ndarray:
    """The second MLP's confidence where its answer is an unknown label, and 0 elsewhere."""
    return np.where(second.argmax(axis=1) >= classes, second.max(axis=1), 0)


def number_makes(makes: list[str]) -> tuple[list[str], np.ndarray]:
    """The distinct ones among the classes' makes, and each class's place among them, or -1."""
    names = sorted(set(makes) - {""})
    return names, np.array([names.index(make) if make else -1 for make in makes])


def make_shares(first: np.ndarray, makes: np.ndarray) -> np.ndarray:
    """(n, C) class probabilities, summed by the makes that `number_makes` gives."""
    return first @ (makes[:, None] == np.arange(makes.max() + 1))
