"""PHOW: SIFT descriptors on a regular grid, at a few bin sizes (section IV-C of the paper).

A descriptor is 4 x 4 spatial bins of 8 orientations, in the order (row, column, orientation).
The grid, the smoothing, the window and the contrast threshold are those of VLFeat's `vl_phow`.

Descriptors are bytes: a unit vector times SCALE, cut off at 127. Even if every value rounds up,
their length stays below 256, so the dot product of two of them fits in 16 bits. The search and
the LLC weights rely on that. A patch with too little contrast gives zeros.
"""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np

from vmmr import simd
from vmmr.errors import VmmrError
from vmmr.kernels import inlined, kernel
from vmmr.simd import LANES

DIMENSIONS = 128
SCALE = 240
LARGEST = 127
MAGNIFICATION = 6  # bin size over the sigma of the smoothing
WINDOW = 1.5  # sigma of the Gaussian window, in bins
CLAMP = 0.2

# descriptor[MIRROR] describes the mirrored patch: columns reversed, each angle a now pi - a.
MIRROR = np.arange(DIMENSIONS).reshape(4, 4, 8)[:, ::-1, (4 - np.arange(8)) % 8].ravel()


@dataclass(frozen=True)
class DenseSift:
    step: int
    sizes: Sequence[int]
    root: bool  # RootSIFT: the square root of the L1-normalised histogram
    contrast: float  # patches with a lower mean gradient (white is 1) give zeros
    engine: Literal["native", "vlfeat"]

    @property
    def patch(self) -> int:
        """The smallest side of a picture that has a descriptor of every size."""
        return 3 * max(self.sizes) + 1

    def centres(self, height: int, width: int) -> np.ndarray:
        """(n, 2) x and y of each descriptor, in the order of `describe`."""
        grids = []
        for size in self.sizes:
            x, y = (self._corners(size, side) + 1.5 * size for side in (width, height))
            grid = np.empty((len(y), len(x), 2))
            grid[..., 0], grid[..., 1] = x, y[:, None]
            grids.append(grid.reshape(-1, 2))
        return np.concatenate(grids)

    def describe(self, grey: np.ndarray) -> np.ndarray:
        """(height, width) uint8 to (n, 128) uint8: size after size, and row after row."""
        image = grey.astype(np.float32)
        shapes = [[len(self._corners(size, side)) for side in grey.shape] for size in self.sizes]
        descriptors = np.empty((sum(map(math.prod, shapes)), DIMENSIONS), np.uint8)
        describe_size = self._native if self.engine == "native" else self._vlfeat
        start = 0
        for size, (rows, columns) in zip(self.sizes, shapes, strict=True):
            out = descriptors[start : start + rows * columns].reshape(rows, columns, DIMENSIONS)
            describe_size(smooth(image, size), size, out)
            start += rows * columns
        return descriptors

    def _offset(self, size: int) -> int:
        """Smaller patches start further in, so that all sizes share their centres."""
        return 3 * (max(self.sizes) - size) // 2

    def _corners(self, size: int, side: int) -> np.ndarray:
        return np.arange(self._offset(size), side - 3 * size, self.step)

    def _native(self, image: np.ndarray, size: int, out: np.ndarray) -> None:
        grid = (self._offset(size), self.step, size)
        _describe(image, grid, *_scales(size), self.contrast, self.root, out)

    def dsift(self, image: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
        """VLFeat's frames and descriptors on this grid, of a smoothed picture whose white is 1."""
        try:
            from cyvlfeat.sift import dsift
        except ImportError:
            raise VmmrError(
                "descriptors.engine is vlfeat, but cyvlfeat is not installed. "
                "docs/install.md says how to get it."
            ) from None
        offset = self._offset(size)
        return dsift(
            image,
            step=self.step,
            size=size,
            bounds=(offset, offset, image.shape[0] - 1, image.shape[1] - 1),
            window_size=WINDOW,
            norm=True,
            fast=True,
            float_descriptors=True,
        )

    def _vlfeat(self, image: np.ndarray, size: int, out: np.ndarray) -> None:
        frames, unit = self.dsift(image / 255, size)
        unit /= 512
        if self.root:
            unit = np.sqrt(unit / np.maximum(unit.sum(axis=1, keepdims=True), 1e-12))
        unit[frames[:, 2] <= self.contrast] = 0
        out[:] = np.minimum(unit * SCALE + 0.5, LARGEST).reshape(out.shape)


@functools.cache
def _scales(size: int) -> tuple[float, np.ndarray]:
    """The integer steps to a grey level, and the (4, 4) weights that turn bins back from those."""
    taps = np.arange(1 - size, size) / size - np.arange(-1.5, 2)[:, None]
    window = np.exp(-0.5 * (taps / WINDOW) ** 2).mean(axis=1)
    steps = 2**31 / (255 * 1.5 * size**4)  # as many as the strongest possible bin has room for
    weights = np.outer(window, window) / (255 * steps * size**2 * (3 * size + 1) ** 2)
    return steps, weights.astype(np.float32)


def smooth(image: np.ndarray, size: int) -> np.ndarray:
    """The float32 picture at the scale of bins of `size` pixels."""
    sigma = size / MAGNIFICATION
    side = 2 * math.ceil(4 * sigma) + 1
    return cv2.GaussianBlur(image, (side, side), sigma, borderType=cv2.BORDER_REPLICATE)


@inlined
def dot(a: np.ndarray, i: int, b: np.ndarray, j: int) -> int:
    """The product of row `i` of the descriptors `a` and row `j` of `b`."""
    sums = simd.splat(0)
    for at in range(0, DIMENSIONS, 32):
        x, y = simd.load(a, i * DIMENSIONS + at), simd.load(b, j * DIMENSIONS + at)
        sums = simd.add_products(sums, x, y)
    return simd.total(simd.finished(sums))


@kernel
def textured(
    descriptors: np.ndarray, centres: np.ndarray, height: int, width: int
) -> tuple[np.ndarray, np.ndarray]:
    """The descriptors that are not zero, moved up in place, and where in the picture they are.

    A place is x and y as float32 shares of the width and the height.
    """
    places = np.empty((len(descriptors), 2), np.float32)
    quads, kept = descriptors.view(np.int32), 0
    for row in range(len(descriptors)):
        squares = simd.splat(0)
        for at in range(0, DIMENSIONS, 32):
            part = simd.load(descriptors, row * DIMENSIONS + at)
            simd.store(quads, (kept * DIMENSIONS + at) // 4, part)
            squares = simd.add_products(squares, part, part)
        places[kept] = (centres[row, 0] + 0.5) / width, (centres[row, 1] + 0.5) / height
        kept += simd.total(simd.finished(squares)) != 0
    return descriptors[:kept], places[:kept]


@inlined
def _polar(dx: float, dy: float) -> tuple[float, np.float32]:
    """A gradient's length, and its angle in eighths of a turn (-4 to 4, good to 0.001)."""
    f = np.float32
    ratio = (abs(dy) - abs(dx)) / (abs(dy) + abs(dx) + f(1e-20))
    square = ratio * ratio
    angle = f(1) + ratio * (f(1.267325) + square * (f(-0.367572) + square * f(0.101013)))
    angle = f(4) - angle if dx < 0 else angle
    return math.sqrt(dx * dx + dy * dy), -angle if dy < 0 else angle


@kernel
def _gradient_row(
    image: np.ndarray, y: int, pad: int, length: np.ndarray, angle: np.ndarray
) -> None:
    """The gradients of row `y`, with the first and the last repeated `pad` times."""
    height, width = image.shape
    above, row, below = image[max(y - 1, 0)], image[y], image[min(y + 1, height - 1)]
    half = np.float32(0.5)
    vertical = half if 0 < y < height - 1 else np.float32(1)
    # Views that all start at zero spare Numba its check for negative indices.
    left, right, up, down = row[:-2], row[2:], above[1:], below[1:]
    lengths, angles = length[pad + 1 :], angle[pad + 1 :]
    for x in range(width - 2):
        lengths[x], angles[x] = _polar(half * (right[x] - left[x]), vertical * (down[x] - up[x]))
    first = _polar(row[1] - row[0], vertical * (below[0] - above[0]))
    last = _polar(row[-1] - row[-2], vertical * (below[-1] - above[-1]))
    for x in range(pad + 1):
        length[x], angle[x] = first
        length[-1 - x], angle[-1 - x] = last


@inlined
def _normalise(bins: np.ndarray, contrast: float, root: bool, out: np.ndarray, at: int) -> None:
    """128 floats to bytes: unit length, clamped, and then unit length again or RootSIFT."""
    mass = squares = simd.splat(0.0)
    for i in range(0, DIMENSIONS, LANES):
        value = simd.load(bins, i)
        mass, squares = mass + value, squares + value * value
    ceiling = simd.splat(CLAMP * math.sqrt(simd.total(squares)))
    energy = simd.splat(0.0)
    for i in range(0, DIMENSIONS, LANES):
        value = simd.minimum(simd.load(bins, i), ceiling)
        energy = energy + (value if root else value * value)
        simd.store(bins, i, simd.sqrt(value) if root else value)
    gain = simd.splat(SCALE / math.sqrt(simd.total(energy)) if simd.total(mass) > contrast else 0)
    for i in range(0, DIMENSIONS, LANES):
        value = simd.load(bins, i) * gain + simd.splat(0.5)
        simd.store(out, at + i, simd.to_ints(simd.minimum(value, simd.splat(float(LARGEST)))))


@inlined
def _second_difference(array: np.ndarray, a: int, b: int, c: int) -> object:
    middle = simd.load(array, b)
    return simd.load(array, a) + simd.load(array, c) - middle - middle


@kernel
def _describe(
    image: np.ndarray,
    grid: tuple[int, int, int],
    steps: float,
    weights: np.ndarray,
    contrast: float,
    root: bool,
    out: np.ndarray,
) -> None:
    """(height, width) float32 to `out` (rows, columns, 128), for a grid (offset, step, size).

    A spatial bin is a triangular filter over the orientation planes, and a triangular filter is
    the second difference of a double running sum. So each pixel costs four additions whatever
    the bin size, with the eight orientations in the lanes of one vector. The sums are integers,
    whose overflow cancels, and only the rows that one descriptor spans are kept, in cache.
    """
    offset, step, size = grid
    height, width = image.shape
    padded, kept = width + 2 * size, 5 * size + 1
    stride = padded * LANES
    length, angle = np.empty(padded, np.float32), np.empty(padded, np.float32)
    once, twice = np.zeros(stride, np.int32), np.zeros(kept * stride, np.int32)
    starts, knots = np.empty(6, np.int64), np.empty(6 * LANES, np.int32)
    bins = np.empty(DIMENSIONS, np.float32)
    orientations = simd.load(np.array([0, 1, 2, 3, 4, -3, -2, -1], np.float32), 0)
    y = 0
    for row in range(out.shape[0]):
        top = offset + row * step
        while y < top + 5 * size:
            _gradient_row(image, min(max(y - size, 0), height - 1), size, length, angle)
            before, after = y % kept * stride, (y + 1) % kept * stride
            along = along_twice = simd.splat(0)
            for x in range(padded):
                at = x * LANES
                down = simd.load(once, at) + along_twice
                simd.store(once, at, down)
                simd.store(twice, after + at, simd.load(twice, before + at) + down)
                turn = simd.absolute(simd.load_repeated(angle, x) - orientations)
                share = simd.absolute(turn - simd.splat(4.0)) - simd.splat(3.0)
                vote = simd.maximum(share, simd.splat(0.0)) * simd.load_repeated(length, x)
                along = along + simd.to_ints(vote * simd.splat(steps))
                along_twice = along_twice + along
            y += 1
        for i in range(6):
            starts[i] = (top + i * size) % kept * stride
        for column in range(out.shape[1]):
            for i in range(4):
                a, b, c = starts[i], starts[i + 1], starts[i + 2]
                for j in range(6):
                    at = (offset + column * step + j * size) * LANES
                    simd.store(knots, j * LANES, _second_difference(twice, a + at, b + at, c + at))
                for j in range(4):
                    votes = _second_difference(knots, j * LANES, (j + 1) * LANES, (j + 2) * LANES)
                    weight = simd.load_repeated(weights, 4 * i + j)
                    simd.store(bins, (4 * i + j) * LANES, simd.to_floats(votes) * weight)
            _normalise(bins, contrast, root, out, (row * out.shape[1] + column) * DIMENSIONS)
