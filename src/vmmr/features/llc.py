"""Locality-constrained linear coding (section III-A1; Wang and others, CVPR 2010).

A descriptor x is rebuilt from its K nearest words b, with weights that sum to one. With
C[i, j] = (b[i] - x) . (b[j] - x), they solve (C + ridge * trace(C) * I) w = 1, rescaled.
"""

import numpy as np

from vmmr import simd
from vmmr.features.dense_sift import dot
from vmmr.kernels import inlined, kernel

_BLOCK = 64  # systems solved side by side, so that the elimination runs along the lanes


@kernel
def _solve(systems: np.ndarray, weights: np.ndarray) -> None:
    """Solve C w = 1 into `weights` (k, 64), from the upper triangles of `systems` (k, k, 64)."""
    k = len(weights)
    factor = np.empty(_BLOCK, np.float32)
    weights.fill(1)
    for i in range(k):
        for j in range(i + 1, k):
            for lane in range(_BLOCK):
                factor[lane] = systems[i, j, lane] / systems[i, i, lane]
            _subtract(weights[j], factor, weights[i])
            for m in range(j, k):
                _subtract(systems[j, m], factor, systems[i, m])
    for i in range(k - 1, -1, -1):
        for j in range(i + 1, k):
            _subtract(weights[i], systems[i, j], weights[j])
        for lane in range(_BLOCK):
            weights[i, lane] /= systems[i, i, lane]


@inlined
def _subtract(target: np.ndarray, a: np.ndarray, b: np.ndarray) -> None:
    for at in range(0, _BLOCK, simd.LANES):
        simd.store(target, at, simd.load(target, at) - simd.load(a, at) * simd.load(b, at))


@kernel
def llc_weights(
    descriptors: np.ndarray, words: np.ndarray, nearest: np.ndarray, ridge: float
) -> np.ndarray:
    """(n, 128) descriptors, (M, 128) words and (n, k) indices to (n, k) float32 weights."""
    count, k = nearest.shape
    squares = np.empty(len(words), np.int64)
    for word in range(len(words)):
        squares[word] = dot(words, word, words, word)
    systems, weights = np.ones((k, k, _BLOCK), np.float32), np.empty((k, _BLOCK), np.float32)
    along = np.empty(k, np.int64)
    out = np.empty((count, k), np.float32)
    for first in range(0, count, _BLOCK):
        lanes = min(_BLOCK, count - first)
        for lane in range(lanes):
            row = first + lane
            own = dot(descriptors, row, descriptors, row)
            trace = 1  # never zero, even where x is a word
            for i in range(k):
                along[i] = dot(descriptors, row, words, nearest[row, i])
                trace += squares[nearest[row, i]] - 2 * along[i] + own
            for i in range(k):
                word = nearest[row, i]
                systems[i, i, lane] = squares[word] - 2 * along[i] + own + ridge * trace
                for j in range(i + 1, k):
                    between = dot(words, word, words, nearest[row, j])
                    systems[i, j, lane] = between - along[i] - along[j] + own
        _solve(systems, weights)
        for lane in range(lanes):
            total = np.float32(0)
            for i in range(k):
                total += weights[i, lane]
            for i in range(k):
                out[first + lane, i] = weights[i, lane] / total
    return out
