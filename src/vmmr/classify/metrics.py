"""How good a model's answers were. A figure that does not apply is NaN."""

import math
from dataclasses import dataclass

import numpy as np

from vmmr.classify.decision import Answers
from vmmr.classify.held_out import PLAIN_OFFSET

BINS = 10


@dataclass(frozen=True)
class Share:
    count: int
    total: int

    @classmethod
    def of(cls, happened: np.ndarray) -> "Share":
        return cls(int(happened.sum()), len(happened))

    @property
    def value(self) -> float:
        return self.count / self.total if self.total else math.nan

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval."""
        z = 1.96
        middle = self.count + z * z / 2
        reach = z * math.sqrt(self.count * (1 - self.value) + z * z / 4)
        return (middle - reach) / (self.total + z * z), (middle + reach) / (self.total + z * z)


NO_SHARE = Share(0, 0)


@dataclass(frozen=True)
class Figures:
    accuracy: Share = NO_SHARE  # of the best known class, on vehicles of known classes
    mean_class_accuracy: float = math.nan
    accuracy_s2: Share = NO_SHARE  # the same, of the first MLP's best class
    named_rightly: Share = NO_SHARE  # these three add up to all known vehicles
    named_wrongly: Share = NO_SHARE
    turned_away: Share = NO_SHARE
    refused: Share = NO_SHARE  # of the unknown vehicles
    unknown_accuracy: Share = NO_SHARE  # refused, and with the right weight where there is one
    open_accuracy: Share = NO_SHARE  # of the final label, on all vehicles
    auroc: float = math.nan
    ece: float = math.nan
    by_class: tuple[Share, ...] = ()  # `accuracy`


def is_right(labels: np.ndarray, targets: np.ndarray, classes: int) -> np.ndarray:
    """Light against heavy is a mistake; either against plain `unknown` is none."""
    plain = classes + PLAIN_OFFSET
    both_unknown = (labels >= classes) & (targets >= classes)
    return (labels == targets) | both_unknown & ((labels == plain) | (targets == plain))


def measure(answers: Answers, first: np.ndarray, targets: np.ndarray) -> Figures:
    """`first` is the first MLP's (n, C) output."""
    classes = first.shape[1]
    known, refused = targets < classes, answers.label >= classes
    right, best = is_right(answers.label, targets, classes), answers.best == targets
    counts, hits = (np.bincount(targets[rows], minlength=classes) for rows in (known, known & best))
    by_class = hits[counts > 0] / counts[counts > 0]
    return Figures(
        accuracy=Share.of(best[known]),
        mean_class_accuracy=float(by_class.mean()) if known.any() else math.nan,
        accuracy_s2=Share.of((first.argmax(axis=1) == targets)[known]),
        named_rightly=Share.of(right[known]),
        named_wrongly=Share.of((~right & ~refused)[known]),
        turned_away=Share.of(refused[known]),
        refused=Share.of(refused[~known]),
        unknown_accuracy=Share.of(right[~known]),
        open_accuracy=Share.of(right),
        auroc=auroc(answers.evidence[known], answers.evidence[~known]),
        ece=calibration_error(answers.confidence, right),
        by_class=tuple(map(Share, hits.tolist(), counts.tolist())),
    )


def paired_difference(hits: np.ndarray, others: np.ndarray) -> tuple[float, float, float]:
    """The share of `hits` less that of `others` on the same rows, and its 95% interval.

    Only the rows on which they differ carry doubt (Agresti and Min, 2005).
    """
    gained, lost, rows = (hits & ~others).sum(), (others & ~hits).sum(), len(hits) + 2
    middle = (gained - lost) / rows
    reach = 1.96 * math.sqrt(gained + lost + 1 - rows * middle**2) / rows
    return float((gained - lost) / len(hits)), max(middle - reach, -1), min(middle + reach, 1)


def auroc(known: np.ndarray, unknown: np.ndarray) -> float:
    """The chance that a known vehicle has more evidence than an unknown one; a tie counts half."""
    if not (len(known) and len(unknown)):
        return math.nan
    ranked = np.sort(unknown)
    below = np.searchsorted(ranked, known, "left") + np.searchsorted(ranked, known, "right")
    return float(below.sum() / (2 * len(known) * len(unknown)))


def reliability(confidence: np.ndarray, right: np.ndarray) -> np.ndarray:
    """(bins, 3): the count, mean confidence and accuracy of each tenth of the scale in use."""
    bins = np.minimum((confidence * BINS).astype(int), BINS - 1)
    counts = np.bincount(bins, minlength=BINS)
    used = counts > 0
    means = (np.bincount(bins, values, BINS)[used] / counts[used] for values in (confidence, right))
    return np.column_stack([counts[used], *means])


def calibration_error(confidence: np.ndarray, right: np.ndarray) -> float:
    """The expected calibration error: the mean gap between confidence and accuracy."""
    if not len(confidence):
        return math.nan
    counts, promised, kept = reliability(confidence, right).T
    return float(np.average(np.abs(promised - kept), weights=counts))
