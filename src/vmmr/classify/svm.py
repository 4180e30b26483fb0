"""One-versus-all linear SVMs (section III-B2), by dual coordinate descent.

Each problem minimises |w|^2 / 2 + cost * sum(e^2), where e = 1 - y (w . x + b) and x is the
direction of a code. With the hinge, only a positive e counts; without it, this is the
least-squares SVM (Suykens and Vandewalle, 1999).

The solution is w = sum(dual[i] * x[i]), and the descent improves one dual value at a time (Hsieh
and others, ICML 2008). All classes and all folds see the same rows, so they are columns of one
matrix, and the work becomes matrix products.

A set whose Gram matrix fits in memory is solved on that. A larger one is streamed from disk past
the weights. Both centre the rows first, which speeds convergence and moves only the bias.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from vmmr.classify.codes import (
    BLOCK,
    Codes,
    Linear,
    blocks,
    cosines,
    directions,
    mean_direction,
    sizes,
)
from vmmr.kernels import kernel
from vmmr.threads import in_order, spans

_BIAS = 0.1  # the square of the constant feature that carries the bias
_TOLERANCE = 0.01  # root mean square violation of the margins, over the support vectors
_STRIP = 2048  # columns to a task: fixed, so that sums do not depend on the number of threads


@dataclass(frozen=True)
class Solution:
    dual: np.ndarray  # (n, problems)
    scores: np.ndarray  # (n, problems): of every row, also of those that a problem left out
    centre: np.ndarray  # (d,) the mean direction
    bias: float  # the square of the constant feature

    def linear(self, codes: Codes, problems: slice) -> Linear:
        dual = self.dual[:, problems]
        weights = -np.outer(dual.sum(axis=0), self.centre)
        for span, block in blocks(codes):
            weights += dual[span].T @ directions(block)
        return Linear.rounded(weights, self.centre, self.bias * dual.sum(axis=0))


def solve(
    codes: Codes,
    signs: np.ndarray,
    *,
    cost: float,
    hinge: bool,
    streamed: bool,
    seed: int,
    rescale: bool = False,
    threads: int = 1,
    progress: Callable[[int, int], None] = lambda done, most: None,
) -> Solution:
    """Fit an SVM to each column of (n, problems) int8 `signs`: +1, -1, or 0 to leave a row out.

    With `rescale`, the directions count as if they were spread to unit variance about their mean.
    """
    centre = mean_direction(codes)
    variance = max(1 - float(centre.astype(float) @ centre), 1e-4) if rescale else 1.0
    ridge, bias = 0.5 / cost * variance, _BIAS * variance
    dual = np.zeros(signs.shape, np.float32)
    space = (_Streamed if streamed else _InMemory)(codes, centre, bias, dual, threads)
    means = [np.zeros_like(array) for array in space.state]
    rng = np.random.default_rng(seed)
    for done in range(1, space.passes + 1):
        order = rng.permutation(len(codes))
        violation = 0.0
        for span in spans(len(codes), BLOCK):
            rows = order[span]
            gram, scores = space.visit(rows)
            before, after = dual[rows], dual[rows]
            violation += _descend(gram, scores, signs[rows], after, ridge, hinge)
            dual[rows] = after
            space.move(after - before)
        if violation <= _TOLERANCE**2 * np.count_nonzero(dual):
            break
        for mean, array in zip(means, space.state, strict=True):
            mean += (array - mean) * (2 / (done + 1))  # a pass weighs as much as its number
        progress(done, space.passes)
    else:
        # Where no weights fit every row, as with more rows than features, the descent circles
        # the solution for hundreds of passes. The mean of its stops is there much sooner.
        for mean, array in zip(means, space.state, strict=True):
            array[:] = mean
    everything = np.arange(len(codes))
    final = [space.visit(everything[span])[1] for span in spans(len(codes), BLOCK)]
    return Solution(dual, np.concatenate(final), centre, bias)


class _InMemory:
    passes = 40

    def __init__(
        self, codes: Codes, centre: np.ndarray, bias: float, dual: np.ndarray, threads: int
    ) -> None:
        self._dual, self._threads = dual, threads
        self._gram = cosines(codes[np.arange(len(codes))], threads)
        along = self._gram.mean(axis=1, dtype=float).astype(np.float32)
        _centre(self._gram, along, centre, bias)
        self.state = [dual]

    def visit(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The Gram matrix of `rows`, and their scores."""
        band = self._gram[rows]
        parts = in_order(lambda span: band[span] @ self._dual, spans(len(rows), 64), self._threads)
        return band.take(rows, axis=1), np.concatenate(list(parts))

    def move(self, change: np.ndarray) -> None:
        """The dual values are all the state there is."""


class _Streamed:
    passes = 12

    def __init__(
        self, codes: Codes, centre: np.ndarray, bias: float, dual: np.ndarray, threads: int
    ) -> None:
        self._codes, self._centre, self._constant, self._threads = codes, centre, bias, threads
        self._strips = spans(len(centre), _STRIP)
        self._weights = np.zeros((len(centre), dual.shape[1]), np.float32)
        self._bias = np.zeros(dual.shape[1], np.float32)
        self._rows: dict[int, np.ndarray] = {}
        self.state = [dual, self._weights, self._bias]

    def visit(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        block = self._codes[rows]
        gains = (1 / sizes(block)[1]).astype(np.float32)[:, None]

        def score(strip: slice) -> tuple[np.ndarray, np.ndarray]:
            x = block[:, strip] * gains
            along = x @ self._centre[strip]
            x -= self._centre[strip]
            self._rows[strip.start] = x
            return along, x @ self._weights[strip]

        parts = zip(*in_order(score, self._strips, self._threads), strict=True)
        along, scores = (np.sum(part, axis=0) for part in parts)
        gram = cosines(block, self._threads)
        _centre(gram, along, self._centre, self._constant)
        return gram, scores + self._bias

    def move(self, change: np.ndarray) -> None:
        """Follow a `change` in the dual values of the rows last visited."""
        moved = np.flatnonzero(change.any(axis=1))
        change = change[moved]

        def add(strip: slice) -> None:
            self._weights[strip] += self._rows[strip.start][moved].T @ change

        list(in_order(add, self._strips, self._threads))
        self._bias += self._constant * change.sum(axis=0)


def _centre(gram: np.ndarray, along: np.ndarray, centre: np.ndarray, bias: float) -> None:
    """Turn x[i] . x[j] into (x[i] - centre) . (x[j] - centre) + bias, given x . centre."""
    gram -= along[:, None]
    gram -= along - np.float32(centre @ centre + bias)


@kernel
def _descend(
    gram: np.ndarray,
    scores: np.ndarray,
    signs: np.ndarray,
    dual: np.ndarray,
    ridge: float,
    hinge: bool,
) -> float:
    """Give each of n rows its best (n, problems) `dual` values in turn.

    Returns the sum of the squared violations that were met. A row's score is brought up to date
    only when its turn comes, so the inner loop reads much and writes one short row.
    """
    count, problems = dual.shape
    change = np.zeros((count, problems), np.float32)
    violation = 0.0
    for i in range(count):
        score = scores[i]
        for j in range(i):
            weight, earlier = gram[i, j], change[j]
            for p in range(problems):
                score[p] += weight * earlier[p]
        curvature = gram[i, i] + ridge
        for p in range(problems):
            best = dual[i, p] + (signs[i, p] - score[p] - ridge * dual[i, p]) / curvature
            allowed = best * signs[i, p] > 0 if hinge else signs[i, p] != 0
            best = best if allowed else 0.0
            change[i, p] = best - dual[i, p]
            dual[i, p] = best
            violation += (change[i, p] * curvature) ** 2
    return violation
