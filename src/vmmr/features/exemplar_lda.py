"""The type paper's first layer (3.1 to 3.3): an Exemplar-LDA for each window of each sub-class.

Pictures are (side, side, 32) HOG cells, at half of `hog.SCALE`, as codes hold them.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from vmmr import simd
from vmmr.features.background import Whitener
from vmmr.features.hog import CHANNELS, MIRROR, SCALE
from vmmr.kernels import kernel


@dataclass(frozen=True)
class Windows:
    """`count` x `count` windows of `size` cells, spread evenly over a picture of `side` cells."""

    side: int
    count: int
    size: int
    shift: int  # each is also tried so many cells to either side, and up and down

    @cached_property
    def corners(self) -> np.ndarray:
        """(count², 2) y and x."""
        starts = np.linspace(0, self.side - self.size, self.count).round().astype(np.int64)
        return np.stack(np.meshgrid(starts, starts, indexing="ij"), axis=2).reshape(-1, 2)

    @cached_property
    def tried(self) -> np.ndarray:
        """(count², 9) offsets into a picture's bytes. No window leaves the picture."""
        moves = self.shift * np.mgrid[-1:2, -1:2].reshape(2, -1).T
        places = np.clip(self.corners[:, None] + moves, 0, self.side - self.size)
        return CHANNELS * (places @ (self.side, 1))

    def cut(self, pictures: np.ndarray) -> np.ndarray:
        """(n, side, side, 32) to (count², n, values)."""
        parts = [pictures[:, y : y + self.size, x : x + self.size] for y, x in self.corners]
        return np.reshape(parts, (len(parts), len(pictures), -1))


@dataclass(frozen=True)
class Exemplars:
    """A score is `step` times the product of a window with its `filters`, plus `bias`."""

    filters: np.ndarray  # (windows, sub-classes, values) int8
    step: np.ndarray  # (windows, sub-classes) float32
    bias: np.ndarray

    @classmethod
    def of(cls, means: np.ndarray, windows: Windows, whitener: Whitener) -> "Exemplars":
        """Equation 3, for the (sub-classes, side, side, 32) mean pictures."""
        parts = 2 * windows.cut(means)
        weights = whitener.discriminants(parts.reshape(-1, parts.shape[2])).reshape(parts.shape)
        step = np.maximum(np.abs(weights).max(axis=2), 1e-12) / 127
        filters = np.rint(weights / step[..., None]).astype(np.int8, order="C")
        return cls(filters, step * np.float32(2 / SCALE), -step * (filters @ whitener.mean))

    def __call__(self, codes: np.ndarray, windows: Windows) -> np.ndarray:
        """(n, 2, windows x sub-classes): each window's best score, as it is and mirrored."""
        best = _best_products(
            codes, self.filters, windows.tried, windows.side, windows.size, MIRROR
        )
        return (best * self.step + self.bias).reshape(len(codes), 2, -1)


@kernel
def _best_products(
    codes: np.ndarray,
    filters: np.ndarray,
    tried: np.ndarray,
    side: int,
    size: int,
    mirror: np.ndarray,
) -> np.ndarray:
    """(n, 2, windows, sub-classes) float32.

    A filter's 32 bytes are loaded once for all nine shifts, whose sums stay in registers, and the
    filter is still in the first cache for the mirror image.
    """
    windows, classes, values = filters.shape
    out, u = np.empty((len(codes), 2, windows, classes), np.float32), np.uint64
    length = side * side * CHANNELS
    both = np.empty(2 * length, np.uint8)
    for i in range(len(codes)):
        code = codes[i]
        for y in range(side):
            for x in range(side):
                at, opposite = (y * side + x) * CHANNELS, (y * side + side - 1 - x) * CHANNELS
                for k in range(CHANNELS):
                    both[u(at + k)] = code[u(at + k)]
                    both[u(length + opposite + k)] = code[u(at + mirror[k])]
        for w in range(windows):
            t0, t1, t2, t3, t4, t5, t6, t7, t8 = tried[w]
            for c in range(classes):
                for face in range(2):
                    s0 = s1 = s2 = s3 = s4 = s5 = s6 = s7 = s8 = simd.splat(0)
                    own = (w * classes + c) * values
                    for row in range(size):
                        first = face * length + row * side * CHANNELS
                        for at in range(first, first + size * CHANNELS, CHANNELS):
                            weights, own = simd.load(filters, own), own + CHANNELS
                            s0 = simd.add_dots(s0, simd.load(both, at + t0), weights)
                            s1 = simd.add_dots(s1, simd.load(both, at + t1), weights)
                            s2 = simd.add_dots(s2, simd.load(both, at + t2), weights)
                            s3 = simd.add_dots(s3, simd.load(both, at + t3), weights)
                            s4 = simd.add_dots(s4, simd.load(both, at + t4), weights)
                            s5 = simd.add_dots(s5, simd.load(both, at + t5), weights)
                            s6 = simd.add_dots(s6, simd.load(both, at + t6), weights)
                            s7 = simd.add_dots(s7, simd.load(both, at + t7), weights)
                            s8 = simd.add_dots(s8, simd.load(both, at + t8), weights)
                    most = max(simd.total(s0), simd.total(s1), simd.total(s2))
                    most = max(most, simd.total(s3), simd.total(s4), simd.total(s5))
                    out[i, face, w, c] = max(most, simd.total(s6), simd.total(s7), simd.total(s8))
    return out
