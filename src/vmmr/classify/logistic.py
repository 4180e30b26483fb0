"""The probability of an event from a number or two: a logistic curve.

A curve is its slopes and then its intercept. Values are (n,), or (n, slopes).
"""

import numpy as np


def logistic(curve: np.ndarray, values: np.ndarray) -> np.ndarray:
    logits = values @ curve[:-1] if values.ndim == 2 else values * curve[0]
    return 0.5 + 0.5 * np.tanh(0.5 * (logits + curve[-1]))


def fit_logistic(
    yes: np.ndarray,
    no: np.ndarray,
    *,
    prior: float | None = None,
    towards: np.ndarray | None = None,
) -> np.ndarray:
    """The curve that tells values at which the event happened from those at which it did not.

    `prior` is how often it happens, if the two counts do not say. `towards` is a curve to keep to
    unless the values prove otherwise. Without one, the targets are softened as Platt proposed, so
    that a clean separation of few values gives no certainty.
    """
    values, counts = np.concatenate([yes, no]).astype(float), (len(yes), len(no))
    x = np.column_stack([values, np.ones(len(values))])
    weights = np.ones(len(values))
    if prior is not None:
        weights = len(values) * np.repeat([prior / len(yes), (1 - prior) / len(no)], counts)
    if towards is None:
        wanted = np.repeat([1 - 1 / (len(yes) + 2), 1 / (len(no) + 2)], counts)
        towards, pull = np.zeros(x.shape[1]), 1e-3
    else:
        wanted, pull = np.repeat([1, 0], counts), 4.0
    curve = np.zeros(x.shape[1])
    for _ in range(25):  # Newton's method, which does not overshoot when it starts from zero
        found = logistic(curve, values)
        curvature = (x.T * (weights * found * (1 - found))) @ x + pull * np.eye(len(curve))
        slope = x.T @ (weights * (found - wanted)) + pull * (curve - towards)
        curve -= np.linalg.solve(curvature, slope)
    return curve
