"""Two sets of SVMs as one: the weighted mean of their scores, with a cross-validated weight."""

import numpy as np

from vmmr.threads import evenly

_WEIGHTS = sorted(np.arange(11) / 10, key=lambda weight: abs(weight - 0.5))
_GAINS = 2 ** np.arange(1, 5.5, 0.5)
_ROWS = 4000
_MISLABELLED = 0.02  # keeps a few wrong labels from deciding


def best_weight(first: np.ndarray, second: np.ndarray, targets: np.ndarray) -> float:
    """The share of `second` under which held-out (n, C) scores make their targets likeliest.

    Accuracy itself moves in steps of one row, and is level where few are wrong.
    """
    some = evenly(len(targets), _ROWS)
    first, second, targets = first[some], second[some], targets[some]

    def likelihood(weight: float) -> float:
        scores = (1 - weight) * first + weight * second
        scores -= scores.max(axis=1, keepdims=True)
        own = scores[np.arange(len(targets)), targets]
        odds = (np.exp(gain * own) / np.exp(gain * scores).sum(axis=1) for gain in _GAINS)
        return max(np.log(each + _MISLABELLED).mean() for each in odds)

    return float(max(_WEIGHTS, key=likelihood))
