"""Box regression: from a placement's parts and their appearance, to the vehicle's own box."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy

from vmmr import simd
from vmmr.detect.filters import Filters
from vmmr.detect.svm import Examples
from vmmr.features.hog import SCALE
from vmmr.kernels import kernel
from vmmr.simd import LANES
from vmmr.threads import evenly

RIDGE = 30.0
MOVE = 0.3  # a move of one cell, as a feature beside the HOG
_MOST = 1500  # examples for a component


@dataclass(frozen=True)
class Regression:
    """For each component, linear functions that give the four `overlap.offsets`."""

    weights: np.ndarray  # (C, 4, D) float32, of the HOG bytes
    moves: np.ndarray  # (C, P, 2, 4)
    bias: np.ndarray  # (C, 4)

    def paired(self, filters: Filters) -> "Regression":
        """To go with `filters.paired()`."""
        both = Regression(*(np.repeat(array, 2, axis=0) for array in vars(self).values()))
        for c in range(len(filters)):
            both.weights[2 * c + 1] = self.weights[c][:, filters.mirror_order(c)]
        both.moves[1::2, :, 1] *= -1
        for across in (both.weights[1::2, 0], both.moves[1::2, ..., 0], both.bias[1::2, 0]):
            across *= -1
        return both

    def __call__(self, components: np.ndarray, rows: np.ndarray, moves: np.ndarray) -> np.ndarray:
        """(n, 4) offsets."""
        moved = np.einsum("npa,npak->nk", moves, self.moves[components])
        components = np.ascontiguousarray(components)  # or the kernel is compiled twice
        return _products(rows, components, self.weights) + moved + self.bias[components]


@kernel
def _products(rows: np.ndarray, components: np.ndarray, weights: np.ndarray) -> np.ndarray:
    out, width = np.empty((len(rows), 4)), rows.shape[1]
    for i in range(len(rows)):
        a = b = c = d = simd.splat(0.0)
        for at in range(0, width, LANES):
            value, first = simd.load_widened(rows, i * width + at), 4 * components[i] * width + at
            a = a + value * simd.load(weights, first)
            b = b + value * simd.load(weights, first + width)
            c = c + value * simd.load(weights, first + 2 * width)
            d = d + value * simd.load(weights, first + 3 * width)
        out[i, 0], out[i, 1] = simd.total(a), simd.total(b)
        out[i, 2], out[i, 3] = simd.total(c), simd.total(d)
    return out


def fit_regressions(
    filters: Filters, examples: Sequence[Examples], left_out: Sequence[np.ndarray]
) -> list[Regression]:
    """Ridge regressions, one without the frames that each of `left_out` marks."""
    count, parts = len(filters), filters.parts
    found = [
        Regression(
            np.zeros((count, 4, filters.weights.shape[1]), np.float32),
            np.zeros((count, parts, 2, 4)),
            np.zeros((count, 4)),
        )
        for _ in left_out
    ]
    for c, every in enumerate(examples):
        if not len(every.rows):
            continue
        rows, moves, errors, frames = every.take(evenly(len(every.rows), _MOST))
        scaled = rows / np.float32(SCALE), moves.reshape(len(rows), -1) * np.float32(MOVE)
        x = np.concatenate(scaled, axis=1)
        mean = x.mean(axis=0)
        x -= mean
        gram = x @ x.T + 1  # the one is for the bias
        for regression, out in zip(found, left_out, strict=True):
            kept, duals = ~out[frames], np.zeros((len(x), 4), np.float32)
            system = gram[np.ix_(kept, kept)] + RIDGE * np.eye(kept.sum())
            duals[kept] = scipy.linalg.cho_solve(scipy.linalg.cho_factor(system), errors[kept])
            weights = x.T @ duals
            regression.weights[c, :, : rows.shape[1]] = weights[: rows.shape[1]].T / SCALE
            regression.moves[c] = MOVE * weights[rows.shape[1] :].reshape(parts, 2, 4)
            regression.bias[c] = duals.sum(axis=0) - mean @ weights
    return found
