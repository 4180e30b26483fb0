"""The figures for parts of the scored vehicles, so that one bad camera cannot hide in the mean."""

from typing import NamedTuple

import numpy as np

from vmmr.classify.metrics import Share
from vmmr.report.results import Trial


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


def slices_of(trial: Trial) -> dict[str, list[Slice]]:
    """For each of the table's traits, its values, the worst first."""
    targets, answers, classes = trial.scored.targets, trial.said, len(trial.model.classes)
    known, refused, right = targets < classes, answers.label >= classes, answers.label == targets
    found = {}
    for column, cells in trial.table.traits.items():
        values = np.array([cells[row] for row in trial.rows])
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
        if len(slices) > 1:
            found[column] = sorted(
                slices, key=lambda s: np.nan_to_num(s.named_rightly.value, nan=2)
            )
    return found
