"""The probability of an event from one number: a logistic curve, stored as (slope, intercept)."""

import numpy as np


def logistic(curve: np.ndarray, values: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(0.5 * (curve[0] * values + curve[1]))


def fit_logistic(yes: np.ndarray, no: np.ndarray, *, prior: float | None = None) -> np.ndarray:
    """The curve that tells values at which the event happened from those at which it did not.

    `prior` is how often it happens, if the two counts do not say. Targets are softened as Platt
    proposed, so that a clean separation of few values gives no certainty.
    """
    values = np.concatenate([yes, no]).astype(float)
    counts = len(yes), len(no)
    wanted = np.repeat([1 - 1 / (len(yes) + 2), 1 / (len(no) + 2)], counts)
    weights = np.ones(len(values))
    if prior is not None:
        weights = len(values) * np.repeat([prior / len(yes), (1 - prior) / len(no)], counts)
    x = np.column_stack([values, np.ones(len(values))])
    curve, ridge = np.zeros(2), 1e-3
    for _ in range(25):  # Newton's method, which does not overshoot when it starts from zero
        found = logistic(curve, values)
        curvature = (x.T * (weights * found * (1 - found))) @ x + ridge * np.eye(2)
        curve -= np.linalg.solve(curvature, x.T @ (weights * (found - wanted)) + ridge * curve)
    return curve
