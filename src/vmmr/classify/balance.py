"""Giving a class with few photos its due.

A one-versus-all SVM with few positive rows stays near -1 even on its own class, and loses to that
of a common class which looks alike. So each class's score is stretched away from -1, by a power
of how rare the class is.
"""

import dataclasses

import numpy as np

from vmmr.classify.codes import Linear

_POWERS = (0, 0.1, 0.2, 0.3, 0.4, 0.5)


def class_gains(counts: np.ndarray, power: float) -> np.ndarray:
    """(C,) gains for classes with `counts` rows, which are 1 for the class of a usual row."""
    logs = np.log(counts)
    return np.exp(power * (np.average(logs, weights=counts) - logs))


def best_power(scores: np.ndarray, targets: np.ndarray, counts: np.ndarray) -> float:
    """The lowest power that names most of the rows with these held-out (n, C) `scores`."""

    def named(power: float) -> int:
        return int((((scores + 1) * class_gains(counts, power)).argmax(axis=1) == targets).sum())

    return max(_POWERS, key=named)


def stretch(scores: np.ndarray, gains: np.ndarray) -> None:
    """Apply `gains` to the first C columns of `scores`, in place."""
    own = scores[..., : len(gains)]
    own *= gains
    own += gains - 1


def stretched(svm: Linear, gains: np.ndarray) -> Linear:
    """The functions whose scores come out as `stretch` leaves those of `svm`."""
    gains = np.concatenate([gains, np.ones(len(svm.bias) - len(gains))])
    scaled = svm.times(gains)
    return dataclasses.replace(scaled, bias=scaled.bias + (gains - 1))
