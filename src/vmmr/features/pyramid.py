"""Max pooling on a spatial pyramid (section III-A2)."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from vmmr.kernels import inlined, kernel


def pool(
    nearest: np.ndarray,
    weights: np.ndarray,
    places: np.ndarray,
    *,
    words: int,
    levels: Sequence[tuple[int, int]],
    overlap: bool,
    mirror: bool,
) -> np.ndarray:
    """The largest weight of each word in each region: level after level, row after row.

    `nearest` and `weights` are (n, k); `places` is (n, 2), x and y as shares of the picture's
    sides. A level is its numbers of columns and rows.

    With `overlap`, a descriptor counts in full at a region's centre and fades to nothing at the
    next one's, so that a lamp that crosses a border changes the code only a little.

    With `mirror`, word i + M / 2 must be word i flipped. The mirror image's code is then a
    permutation of this one, and is added without being computed. The sum is its own mirror
    image, so only the half of it that belongs to the first M / 2 words is returned.
    """
    parts = []
    for columns, rows in levels:
        pooled = np.zeros((rows, columns, words), np.float32)
        _raise_to_maxima(pooled, nearest, weights, places, overlap)
        parts.append((np.add(*_facing(pooled)) if mirror else pooled).ravel())
    return np.concatenate(parts)


def trace(
    values: np.ndarray,
    nearest: np.ndarray,
    weights: np.ndarray,
    places: np.ndarray,
    *,
    grid: int,
    mirror: bool,
    **pooling: Any,
) -> np.ndarray:
    """A value for each feature of `pool`, handed to the square whose descriptor gave its maximum.

    Returns (grid, grid) sums. A feature that is the sum of two maxima is shared between them.
    """
    squares = np.minimum(places * grid, grid - 1).astype(int) @ [1, grid]
    best = np.zeros(pooling["words"] * sum(map(math.prod, pooling["levels"])), np.float32)
    winners = np.zeros(len(best), int)
    for square in np.unique(squares):
        own = squares == square
        found = pool(nearest[own], weights[own], places[own], mirror=False, **pooling)
        winners[found > best] = square
        np.maximum(best, found, out=best)
    sources, start = [], 0
    for columns, rows in pooling["levels"]:
        level = start + np.arange(rows * columns * pooling["words"]).reshape(rows, columns, -1)
        sources.append([part.ravel() for part in (_facing(level) if mirror else [level])])
        start += level.size
    maxima = best[joined := np.hstack(sources)]
    shares = values[: joined.shape[1]] * maxima / np.maximum(maxima.sum(axis=0), 1e-20)
    return np.bincount(winners[joined].ravel(), shares.ravel(), grid**2).reshape(grid, grid)


def _facing(pooled: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first M / 2 words of (rows, columns, M), and their mirror images across the middle."""
    half = pooled.shape[2] // 2
    return pooled[:, :, :half], pooled[:, ::-1, half:]


@inlined
def _share(place: float, region: int, regions: int, overlap: bool) -> np.float32:
    """How much a `place`, measured in regions, counts in `region`."""
    if not 0 <= region < regions:
        return np.float32(0)
    if overlap:
        return np.float32(1 - abs(place - region - 0.5))
    return np.float32(int(place) == region)


@kernel
def _raise_to_maxima(
    pooled: np.ndarray, nearest: np.ndarray, weights: np.ndarray, places: np.ndarray, overlap: bool
) -> None:
    rows, columns, _ = pooled.shape
    # Positive floats order as their bits do, and an integer maximum needs no branch.
    maxima = pooled.view(np.int32)
    for i in range(len(nearest)):
        x, y = places[i, 0] * columns, places[i, 1] * rows
        left, top = int(x + 0.5) - 1, int(y + 0.5) - 1
        for row in (top, top + 1):
            for column in (left, left + 1):
                share = _share(x, column, columns, overlap) * _share(y, row, rows, overlap)
                if share > 0:
                    region = maxima[row, column]
                    for j in range(nearest.shape[1]):
                        word, value = np.uint32(nearest[i, j]), np.float32(share * weights[i, j])
                        region[word] = max(region[word], value.view(np.int32))
