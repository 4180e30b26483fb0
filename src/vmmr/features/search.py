"""The K nearest words of each descriptor, under a limit on comparisons (section III-A1).

`cells` puts each descriptor in one of a few coarse cells, and compares all descriptors of a cell
with that cell's likeliest words. Unlike a kd-tree's pointer chasing, that is a small matrix
product of bytes. The paper's own search is in kd_tree.py.
"""

from typing import Protocol

import numpy as np

from vmmr import simd
from vmmr.features.dense_sift import DIMENSIONS
from vmmr.kernels import inlined, kernel
from vmmr.simd import WIDE

_BLOCK = 2 * WIDE  # descriptors compared at once
_FAR = 2**31 - 1


class Search(Protocol):
    def nearest(self, descriptors: np.ndarray, k: int) -> np.ndarray:
        """(n, 128) uint8 to (n, k) int32 indices of words, nearest first."""


class Exact:
    """Compares with every word. Of two words that are equally near, the first wins."""

    def __init__(self, words: np.ndarray) -> None:
        self._words, self._ranks = words, _base_ranks(words)
        self._everything = np.arange(len(words), dtype=np.uint16)[None]

    def nearest(self, descriptors: np.ndarray, k: int) -> np.ndarray:
        cells = np.zeros(len(descriptors), np.int32)
        return _nearest(descriptors, cells, self._everything, self._words, self._ranks, k)


class Cells:
    """Compares with the words `candidates[c]`, where c is the nearest of the `centres`."""

    def __init__(self, words: np.ndarray, centres: np.ndarray, candidates: np.ndarray) -> None:
        self._words, self._ranks = words, _base_ranks(words)
        self._coarse = Exact(centres)
        self._candidates = np.sort(candidates, axis=1).astype(np.uint16)

    def nearest(self, descriptors: np.ndarray, k: int) -> np.ndarray:
        return self.nearest_within(descriptors, self._coarse.nearest(descriptors, 1)[:, 0], k)

    def nearest_within(self, descriptors: np.ndarray, cells: np.ndarray, k: int) -> np.ndarray:
        """The same, for descriptors whose (n,) int32 cells are already known."""
        return _nearest(descriptors, cells, self._candidates, self._words, self._ranks, k)


def _base_ranks(words: np.ndarray) -> np.ndarray:
    """Half of each word's squared length in the high 16 bits, and its index in the low ones.

    Subtracting x . w from the high half leaves (|x - w|^2 - |x|^2) / 2, so a single integer
    comparison ranks two words and carries their indices along.
    """
    half_squares = np.square(words, dtype=np.int32).sum(axis=1) // 2
    return (half_squares << 16 | np.arange(len(words))).astype(np.int32)


@kernel
def _group(cells: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """A counting sort: cell c holds the rows order[starts[c]:starts[c + 1]]."""
    starts = np.zeros(count + 2, np.int64)
    for cell in cells:
        starts[cell + 2] += 1
    for cell in range(count):
        starts[cell + 2] += starts[cell + 1]
    order = np.empty(len(cells), np.int64)
    for row in range(len(cells)):
        order[starts[cells[row] + 1]] = row
        starts[cells[row] + 1] += 1
    return order, starts


@inlined
def _keep_best(best: np.ndarray, at: int, k: int, bases: tuple, dots: tuple) -> None:
    """Sink four words through the sorted list of each lane, without a branch."""
    high = simd.wide_splat(1 << 16)
    a = bases[0] - simd.finished(dots[0]) * high
    b = bases[1] - simd.finished(dots[1]) * high
    c = bases[2] - simd.finished(dots[2]) * high
    d = bases[3] - simd.finished(dots[3]) * high
    for place in range(at, at + k * _BLOCK, _BLOCK):
        held = simd.wide_load(best, place)
        held, a = simd.minimum(held, a), simd.maximum(held, a)
        held, b = simd.minimum(held, b), simd.maximum(held, b)
        held, c = simd.minimum(held, c), simd.maximum(held, c)
        held, d = simd.minimum(held, d), simd.maximum(held, d)
        simd.store(best, place, held)


@kernel
def _compare(
    panel: np.ndarray, listed: np.ndarray, words: np.ndarray, ranks: np.ndarray, best: np.ndarray
) -> None:
    """Rank the `listed` words for the descriptors of `panel` (32, block), into `best` (k, block).

    Descriptors lie along the lanes, so no sum crosses lanes. Four words at a time keep eight
    sums in registers. A list that does not fill its last four gets words that never win.
    """
    count, last, k = len(listed), len(listed) - 1, len(best)
    far = simd.wide_splat(_FAR)
    for i in range(0, count, 4):
        a, b = listed[i], listed[min(i + 1, last)]
        c, d = listed[min(i + 2, last)], listed[min(i + 3, last)]
        a0 = a1 = b0 = b1 = c0 = c1 = d0 = d1 = simd.wide_splat(0)
        for at in range(0, DIMENSIONS, 4):
            x0, x1 = (
                simd.wide_load(panel, at // 4 * _BLOCK),
                simd.wide_load(panel, at // 4 * _BLOCK + WIDE),
            )
            w = simd.wide_load_repeated(words, a * DIMENSIONS + at)
            a0, a1 = simd.add_products(a0, x0, w), simd.add_products(a1, x1, w)
            w = simd.wide_load_repeated(words, b * DIMENSIONS + at)
            b0, b1 = simd.add_products(b0, x0, w), simd.add_products(b1, x1, w)
            w = simd.wide_load_repeated(words, c * DIMENSIONS + at)
            c0, c1 = simd.add_products(c0, x0, w), simd.add_products(c1, x1, w)
            w = simd.wide_load_repeated(words, d * DIMENSIONS + at)
            d0, d1 = simd.add_products(d0, x0, w), simd.add_products(d1, x1, w)
        bases = (
            simd.wide_load_repeated(ranks, a),
            simd.wide_load_repeated(ranks, b) if i + 1 < count else far,
            simd.wide_load_repeated(ranks, c) if i + 2 < count else far,
            simd.wide_load_repeated(ranks, d) if i + 3 < count else far,
        )
        if i + 3 >= count:
            d0 = d1 = simd.wide_splat(0)
            if i + 2 >= count:
                c0 = c1 = d0
            if i + 1 >= count:
                b0 = b1 = d0
        _keep_best(best, 0, k, bases, (a0, b0, c0, d0))
        _keep_best(best, WIDE, k, bases, (a1, b1, c1, d1))


@kernel
def _nearest(
    descriptors: np.ndarray,
    cells: np.ndarray,
    candidates: np.ndarray,
    words: np.ndarray,
    ranks: np.ndarray,
    k: int,
) -> np.ndarray:
    """(n, k) nearest words of (n, 128) descriptors, each among its cell's row of `candidates`."""
    order, starts = _group(cells, len(candidates))
    quads = descriptors.view(np.int32)
    panel = np.zeros((DIMENSIONS // 4, _BLOCK), np.int32)
    best = np.empty((k, _BLOCK), np.int32)
    found = np.empty((len(descriptors), k), np.int32)
    for cell in range(len(candidates)):
        for first in range(starts[cell], starts[cell + 1], _BLOCK):
            rows = order[first : min(first + _BLOCK, starts[cell + 1])]
            for lane in range(len(rows)):
                row = rows[lane]
                for quad in range(DIMENSIONS // 4):
                    panel[quad, lane] = quads[row, quad]
            best.fill(_FAR)
            _compare(panel, candidates[cell], words, ranks, best)
            for lane in range(len(rows)):
                for place in range(k):
                    found[rows[lane], place] = best[place, lane] & 0xFFFF
    return found
