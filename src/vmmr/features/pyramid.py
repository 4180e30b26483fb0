"""Max pooling on a spatial pyramid (section III-A2)."""

from collections.abc import Sequence

import numpy as np

from vmmr.simd import kernel


def pool(
    nearest: np.ndarray,
    weights: np.ndarray,
    places: np.ndarray,
    *,
    words: int,
    levels: Sequence[int],
    mirror: bool,
) -> np.ndarray:
    """The largest weight of each word in each region: level after level, row after row.

    `nearest` and `weights` are (n, k); `places` is (n, 2), x and y as shares of the picture's
    sides. A level of side s has s x s regions.

    With `mirror`, word i + M / 2 must be word i flipped. The mirror image's code is then a
    permutation of this one, and is added without being computed. The sum is its own mirror
    image, so only the half of it that belongs to the first M / 2 words is returned.
    """
    parts = []
    for side in levels:
        pooled = _maxima(nearest, weights, places, side, words)
        if mirror:
            pooled = pooled[:, :, : words // 2] + pooled[:, ::-1, words // 2 :]
        parts.append(pooled.ravel())
    return np.concatenate(parts)


@kernel
def _maxima(
    nearest: np.ndarray, weights: np.ndarray, places: np.ndarray, side: int, words: int
) -> np.ndarray:
    pooled = np.zeros((side, side, words), np.float32)
    # Positive floats order as their bits do, and an integer maximum needs no branch.
    maxima, bits = pooled.view(np.int32), weights.view(np.int32)
    for i in range(len(nearest)):
        row, column = np.uint32(places[i, 1] * side), np.uint32(places[i, 0] * side)
        for j in range(nearest.shape[1]):
            word = np.uint32(nearest[i, j])
            maxima[row, column, word] = max(maxima[row, column, word], bits[i, j])
    return pooled
