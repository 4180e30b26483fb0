"""The training rows whose labels are most likely wrong."""

import numpy as np

from vmmr.classify.held_out import HeldOut

_USUAL = 0.1  # all but this share of a class's own rows score higher than a suspect must
_UNLIKELY = 0.05


def suspects(held_out: HeldOut, first: np.ndarray) -> np.ndarray:
    """Places among the held-out rows, the likeliest first. `first` is the first MLP's output.

    To SVMs that never saw it, such a row looks as much like another class as that class's own
    rows do, and nothing like its own. A photo that is merely hard looks like no class.
    """
    classes, targets = held_out.classes, held_out.targets
    scores, rows = held_out.scores[:, :classes], np.arange(len(targets))
    best, top = scores.argmax(axis=1), scores.max(axis=1)
    if held_out.guessed or not (right := held_out.known & (best == targets)).any():
        return rows[:0]
    own = np.where(targets < classes, first[rows, np.minimum(targets, classes - 1)], 0)
    alike = held_out.usable & (top >= np.quantile(top[right], _USUAL))
    found = np.flatnonzero(alike & (best != targets) & (own < _UNLIKELY))
    return found[np.argsort(-first[found, best[found]], kind="stable")]
