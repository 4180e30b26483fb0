"""What the SVMs say of photos that they have not seen: all that the later stages learn from.

A row of scores has a column for each of the C classes, and then VEHICLE, HEAVY and ORDINARY. A
target is a class's index, or C plus the index of one of the unknown labels.
"""

from dataclasses import dataclass

import numpy as np

from vmmr.data import labels

VEHICLE = -3  # a vehicle, against drawn clutter
HEAVY = -2  # an unknown heavy vehicle, against an unknown light one
ORDINARY = -1  # no SVM: likeness to the mean training photo, which is 1 on average
EXTRA_COLUMNS = 3

PLAIN_OFFSET = labels.UNKNOWN_LABELS.index(labels.UNKNOWN)
LIGHT_OFFSET = labels.UNKNOWN_LABELS.index(labels.UNKNOWN_LIGHT)
HEAVY_OFFSET = labels.UNKNOWN_LABELS.index(labels.UNKNOWN_HEAVY)


@dataclass(frozen=True)
class HeldOut:
    rows: np.ndarray  # (n,) places among the training rows: all, unless a network learnt from some
    scores: np.ndarray  # (n, C + 3) of each of those, from the SVMs that left its fold out
    targets: np.ndarray  # (n,)
    folds: np.ndarray  # (n,)
    usable: np.ndarray  # (n,) false for a row whose whole class was left out with it
    stand_ins: np.ndarray  # (m, C + 3) of rows whose class was left out, to stand in for unknowns
    stand_in_targets: np.ndarray  # (m,) their real classes
    clutter: np.ndarray  # (k,) the VEHICLE scores of the drawn clutter
    # With no class in two folds nothing can be held out, and `scores` are a cautious guess.
    guessed: bool

    @property
    def classes(self) -> int:
        return self.scores.shape[1] - EXTRA_COLUMNS

    @property
    def known(self) -> np.ndarray:
        """Which rows show how a known vehicle scores."""
        return self.usable & (self.targets < self.classes)

    @property
    def unknown(self) -> np.ndarray:
        """Which rows are examples of unknown vehicles."""
        return self.targets >= self.classes
