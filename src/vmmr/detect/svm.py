"""The convex step of the latent SVM: one component's weights, for placements that are held fixed.

Dual coordinate descent (Hsieh and others, 2008) on the hinge loss, straight on the HOG bytes.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from vmmr import simd
from vmmr.features.hog import SCALE
from vmmr.kernels import inlined, kernel
from vmmr.simd import LANES

_BIAS = 2.0  # the bias as a feature: the larger, the less it is regularised
_MOVE = 0.15  # a move of one cell as a feature
_USUAL_COST, _LEAST_COST = 0.02, 0.005  # of a move squared, which must never be free
_EPOCHS, _TOLERANCE = 64, 0.05


class Examples(NamedTuple):
    """Placements of one component, all facing the way that it does."""

    rows: np.ndarray  # (n, D) uint8
    moves: np.ndarray  # (n, P, 2)
    errors: np.ndarray  # (n, 4) the `overlap.offsets` of the nearest box
    frames: np.ndarray  # (n,) the number of the frame that each is from

    def take(self, chosen: np.ndarray | slice) -> "Examples":
        return Examples(*(array[chosen] for array in self))


def joined(examples: Iterable[Examples]) -> Examples:
    return Examples(*map(np.concatenate, zip(*examples, strict=True)))


class Solution(NamedTuple):
    weights: np.ndarray  # (D,)
    costs: np.ndarray  # (P, 4)
    bias: float
    duals: np.ndarray  # (n,) zero for an example that plays no part


def fit_svm(
    examples: Examples, signs: np.ndarray, limits: np.ndarray, start: np.ndarray, prior: np.ndarray
) -> Solution:
    """`limits` has each example's C, and `start` its dual from an earlier fit.

    The weights are drawn towards `prior`, and not towards zero.
    """
    rows, moves = examples.rows, examples.moves
    count, parts = moves.shape[:2]
    terms = -_MOVE * np.concatenate([moves, moves**2], axis=2).reshape(count, 4 * parts)
    extras = np.column_stack([terms, np.full(count, _BIAS)])
    squared = np.append(np.tile([False, False, True, True], parts), False)
    # HOG is never negative, so all rows point much the same way until they are centred.
    some = rows[:: max(count // 256, 1)]
    centre = np.float32(1 / max(len(some), 1)) * some.sum(axis=0, dtype=np.float32)
    duals = np.minimum(start, limits)
    weights, others = _descend(
        rows,
        centre,
        prior.copy(),
        extras,
        np.where(squared, _USUAL_COST / _MOVE, 0.0),
        np.where(squared, _LEAST_COST / _MOVE, -np.inf),
        signs.astype(np.float64),
        limits,
        duals,
    )
    bias = _BIAS * others[-1] - float(weights @ centre.astype(np.float64)) / SCALE
    return Solution(weights, _MOVE * others[:-1].reshape(parts, 4), bias, duals)


def stage_scores(examples: Examples, solution: Solution, part: int) -> np.ndarray:
    """(n, P + 1) scores after the root and after each part, of `part` bytes."""
    rows, moves = examples.rows, examples.moves
    ends = rows.shape[1] - part * np.arange(moves.shape[1], -1, -1)
    paid = (np.concatenate([moves, moves**2], axis=2) * solution.costs).sum(axis=2)
    scores = _running_sums(rows, solution.weights, ends) / SCALE + solution.bias
    scores[:, 1:] -= paid.cumsum(axis=1)
    return scores


@kernel
def _running_sums(rows: np.ndarray, weights: np.ndarray, ends: np.ndarray) -> np.ndarray:
    out = np.empty((len(rows), len(ends)))
    for i in range(len(rows)):
        sums, start = simd.splat(0.0), 0
        for k, end in enumerate(ends):
            for at in range(start, end, LANES):
                value = simd.load_widened(rows, i * rows.shape[1] + at)
                sums = sums + value * simd.load(weights, at)
            out[i, k], start = simd.total(sums), end
    return out


@inlined
def _dot(rows: np.ndarray, i: int, centre: np.ndarray, weights: np.ndarray) -> float:
    start, a = i * rows.shape[1], simd.splat(0.0)
    b = a
    for at in range(0, rows.shape[1], 2 * LANES):
        value = simd.load_widened(rows, start + at) - simd.load(centre, at)
        a = a + value * simd.load(weights, at)
        at += LANES
        value = simd.load_widened(rows, start + at) - simd.load(centre, at)
        b = b + value * simd.load(weights, at)
    return simd.total(a + b) / SCALE


@inlined
def _add(rows: np.ndarray, i: int, centre: np.ndarray, amount: float, weights: np.ndarray) -> None:
    start, times = i * rows.shape[1], simd.splat(amount / SCALE)
    for at in range(0, rows.shape[1], LANES):
        value = simd.load_widened(rows, start + at) - simd.load(centre, at)
        simd.store(weights, at, simd.load(weights, at) + times * value)


@kernel
def _descend(
    rows: np.ndarray,
    centre: np.ndarray,
    weights: np.ndarray,
    extras: np.ndarray,
    usual: np.ndarray,
    least: np.ndarray,
    signs: np.ndarray,
    limits: np.ndarray,
    duals: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """The weights of the rows, and those of the `extras`: drawn to `usual`, and above `least`."""
    count, width = rows.shape
    own, free = np.zeros(width, np.float32), usual.copy()
    squares = np.empty(count)
    for i in range(count):
        own[:] = 0
        _add(rows, i, centre, 1.0, own)
        squares[i] = _dot(rows, i, centre, own)
        for j in range(len(free)):
            squares[i] += extras[i, j] ** 2
            free[j] += duals[i] * signs[i] * extras[i, j]
        if duals[i] > 0:
            _add(rows, i, centre, duals[i] * signs[i], weights)
    order, active, state = np.arange(count), count, np.uint64(1)
    for epoch in range(_EPOCHS):
        for k in range(active - 1, 0, -1):
            state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            other = np.int64(state >> np.uint64(33)) % (k + 1)
            order[k], order[other] = order[other], order[k]
        worst, whole, k = 0.0, active == count, 0
        while k < active:
            i = order[k]
            score = _dot(rows, i, centre, weights)
            for j in range(len(free)):
                score += max(free[j], least[j]) * extras[i, j]
            slack = 1 - signs[i] * score
            dual = min(max(duals[i] + slack / squares[i], 0.0), limits[i])
            change = dual - duals[i]
            if change != 0:
                worst, duals[i] = max(worst, abs(change) * squares[i]), dual
                _add(rows, i, centre, change * signs[i], weights)
                for j in range(len(free)):
                    free[j] += change * signs[i] * extras[i, j]
            elif abs(slack) > 0.2:  # firmly at a bound: set aside until the others have settled
                active -= 1
                order[k], order[active] = order[active], i
                continue
            k += 1
        if worst < _TOLERANCE and whole:
            break
        if worst < _TOLERANCE or epoch % 8 == 7:
            active = count
    return weights, np.maximum(free, least)
