"""The figures for parts of the scored vehicles, so that one bad camera cannot hide in the mean."""

from typing import NamedTuple

import numpy as np

from vmmr.classify.decision import Answers
from vmmr.classify.metrics import Share


class Slice(NamedTuple):
    column: str
    value: str
    accuracy: Share  # of the best known class
    named_rightly: Share
    turned_away: Share
    refused: Share  # of the unknown vehicles
    others: Share  # `named_rightly` of all other vehicles

    @property
    def is_worse(self) -> bool:
        """By more than chance: the two intervals do not meet."""
        own, others = self.named_rightly, self.others
        return bool(own.total and others.total) and own.interval[1] < others.interval[0]


def slices_of(
    column: str, cells: list[str], targets: np.ndarray, answers: Answers, classes: int
) -> list[Slice]:
    """One for each value among the vehicles' `cells`, the worst first."""
    known, refused, right = targets < classes, answers.label >= classes, answers.label == targets
    values = np.array(cells)
    slices = [
        Slice(
            column,
            str(value) or "(blank)",
            Share.of((answers.best == targets)[known & (own := values == value)]),
            Share.of(right[known & own]),
            Share.of(refused[known & own]),
            Share.of(refused[~known & own]),
            Share.of(right[known & ~own]),
        )
        for value in np.unique(values)
    ]
    return sorted(slices, key=lambda each: np.nan_to_num(each.named_rightly.value, nan=2))
