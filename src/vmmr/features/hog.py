"""Histograms of oriented gradients, as Felzenszwalb and others define them and VLFeat orders them.

A cell has 32 bytes: 18 directions, 9 orientations (a direction and its opposite), 4 measures of
texture, and OUTSIDE, which is set only in the padding around a picture. A value is SCALE times
the published one, which keeps it below 128.

Each pixel votes with its gradient's length for the nearest direction, in the four nearest cells.
A cell is then normalised by each of the four blocks of 2 x 2 cells that hold it, clamped, and
the four results are added.
"""

import math

import numpy as np

from vmmr import simd
from vmmr.kernels import inlined, kernel
from vmmr.simd import LANES

CHANNELS = 32
QUADS = CHANNELS // 4
OUTSIDE = 31
SCALE = 299.0
CLAMP = 0.2
# Channel i of a cell's mirror image is channel MIRROR[i] of the cell.
MIRROR = np.r_[(9 - np.arange(18)) % 18, 18 + -np.arange(9) % 9, 28, 27, 30, 29, OUTSIDE]

_SLOPES = tuple(np.float32(math.tan(math.radians(angle))) for angle in (10, 30, 50, 70))


def hog(grey: np.ndarray, cell: int, *, floor: float) -> np.ndarray:
    """(height, width) uint8 to (rows, columns, 32) uint8, for cells of `cell` pixels a side.

    Gradients well below `floor` grey levels are not amplified to the strength of an edge.
    """
    return as_cells(hog_planes(np.ascontiguousarray(grey), cell, floor, 0, 0))


def as_cells(planes: np.ndarray) -> np.ndarray:
    """(rows, 8, columns) quads of bytes to (rows, columns, 32) bytes."""
    return np.ascontiguousarray(planes.transpose(0, 2, 1)).view(np.uint8)


@kernel
def hog_planes(grey: np.ndarray, cell: int, floor: float, before: int, after: int) -> np.ndarray:
    """The HOG as (rows, 8, columns) int32, with cells of padding `before` and `after` both axes.

    An element holds four channels, so that one vector holds them for eight cells side by side.
    """
    rows = max((grey.shape[0] + cell // 2) // cell, 1)
    columns = max((grey.shape[1] + cell // 2) // cell, 1)
    votes = _vote(grey, cell, rows, columns)
    gains = _block_gains(votes, rows, columns, np.float32((floor * cell * cell) ** 2 + 1e-4))
    planes = np.zeros((before + rows + after, QUADS, before + columns + after), np.int32)
    planes[:, QUADS - 1] = 32 << 24
    stride = votes.shape[2]
    values = np.zeros((CHANNELS, stride), np.int32)
    for y in range(rows):
        for x in range(0, columns, LANES):
            _normalise(votes, (y + 1) * 18 * stride + x + 1, gains, y * stride + x, values, x)
        for quad in range(QUADS):
            a, b = values[4 * quad], values[4 * quad + 1]
            c, d = values[4 * quad + 2], values[4 * quad + 3]
            out = planes[before + y, quad, before:]
            for x in range(columns):
                out[x] = a[x] | b[x] << 8 | c[x] << 16 | d[x] << 24
    return planes


@inlined
def _direction(dx: np.float32, dy: np.float32, odd: bool) -> np.int32:
    """The nearest of 18 directions. Straight up lies between two, which take turns."""
    across, up, i = abs(dx), abs(dy), np.int32
    step = i(i(up > _SLOPES[0] * across) + i(up > _SLOPES[1] * across))
    step = i(step + i(up > _SLOPES[2] * across) + i(up > _SLOPES[3] * across))
    step = i(9 - step) if (dx < 0) | ((dx == 0) & odd) else step
    return i(18 - step) if (dy < 0) & (step > 0) else step


@inlined
def _vote(grey: np.ndarray, cell: int, rows: int, columns: int) -> np.ndarray:
    """(rows + 3, 18, stride) histograms. The first row and column lie before the picture.

    The pixels between the centres of four cells all vote for those four. So they add to one small
    table, four weights at a time, which is dealt out to the cells when its rows are done.
    """
    height, width = grey.shape
    half, f, u = (cell + 1) // 2, np.float32, np.uint64
    votes = np.zeros((rows + 3, 18, columns + 2 + LANES), np.float32)
    between = np.zeros((columns + 1, 18, 4), np.float32)
    lengths = np.zeros((columns + 2) * cell, np.float32)
    places = np.zeros((columns + 2) * cell, np.int32)
    length, place = lengths[half + 1 :], places[half + 1 :]
    centre = 0.5 if cell % 2 == 0 else 0.0
    for y in range(1, height - 1):
        left, right, up, down = grey[y], grey[y, 2:], grey[y - 1, 1:], grey[y + 1, 1:]
        for x in range(width - 2):
            dx, dy = f(right[x]) - f(left[x]), f(down[x]) - f(up[x])
            length[x] = math.sqrt(dx * dx + dy * dy)
            place[x] = _direction(dx, dy, (x + y) & 1 == 1)
        lower = ((y + half) % cell + centre) / cell
        # A phase at a time: neighbours mostly vote alike, and would wait for each other's sums.
        for phase in range(cell):
            later = (phase + centre) / cell
            shares = simd.four(
                (1 - lower) * (1 - later), (1 - lower) * later, lower * (1 - later), lower * later
            )
            for column in range(columns + 1):
                pixel = u(column * cell + phase)
                simd.add_four(
                    between, 4 * (18 * column + places[pixel]), shares * simd.splat(lengths[pixel])
                )
        if (y + half + 1) % cell == 0 or y == height - 2:
            _deal_out(between, votes[(y + half) // cell], votes[(y + half) // cell + 1])
    return votes


@inlined
def _deal_out(between: np.ndarray, upper: np.ndarray, lower: np.ndarray) -> None:
    for k in range(18):
        above = below = np.float32(0)
        for column in range(len(between)):
            upper[k, column] += above + between[column, k, 0]
            lower[k, column] = below + between[column, k, 2]
            above, below = between[column, k, 1], between[column, k, 3]
    between.reshape(-1)[:] = 0


@inlined
def _block_gains(votes: np.ndarray, rows: int, columns: int, floor: np.float32) -> np.ndarray:
    """(rows + 1, stride): one over the norm of the block that ends at each cell."""
    stride = votes.shape[2]
    energy = np.zeros((rows + 2, stride), np.float32)
    for y in range(1, rows + 1):
        for x in range(1, columns + 1, LANES):
            total = simd.splat(0.0)
            for at in range(y * 18 * stride + x, (y * 18 + 9) * stride, stride):
                both = simd.load(votes, at) + simd.load(votes, at + 9 * stride)
                total = total + both * both
            simd.store(energy, y * stride + x, total)
        energy[y, 0], energy[y, columns + 1] = energy[y, 1], energy[y, columns]
    for x in range(stride):
        energy[0, x], energy[rows + 1, x] = energy[1, x], energy[rows, x]
    gains = np.zeros((rows + 1, stride), np.float32)
    for y in range(rows + 1):
        for at in range(y * stride, y * stride + columns + 1, LANES):
            upper = simd.load(energy, at) + simd.load(energy, at + 1)
            lower = simd.load(energy, at + stride) + simd.load(energy, at + stride + 1)
            simd.store(gains, at, simd.splat(1.0) / simd.sqrt(upper + lower + simd.splat(floor)))
    return gains


@inlined
def _clamped(value: object, gains: tuple) -> tuple:
    top = simd.splat(CLAMP)
    return (
        simd.minimum(value * gains[0], top),
        simd.minimum(value * gains[1], top),
        simd.minimum(value * gains[2], top),
        simd.minimum(value * gains[3], top),
    )


@inlined
def _put(out: np.ndarray, channel: int, x: int, value: object, weight: float) -> None:
    rounded = simd.to_ints(value * simd.splat(weight * SCALE) + simd.splat(0.5))
    simd.store(out, channel * out.shape[1] + x, rounded)


@inlined
def _normalise(
    votes: np.ndarray, at: int, gains: np.ndarray, block: int, out: np.ndarray, x: int
) -> None:
    """The 31 values of eight cells."""
    stride = votes.shape[2]
    four = (
        simd.load(gains, block),
        simd.load(gains, block + 1),
        simd.load(gains, block + stride),
        simd.load(gains, block + stride + 1),
    )
    t0 = t1 = t2 = t3 = simd.splat(0.0)
    for k in range(9):
        forth, back = simd.load(votes, at + k * stride), simd.load(votes, at + (k + 9) * stride)
        a, b, c, d = _clamped(forth, four)
        _put(out, k, x, a + b + c + d, 0.5)
        a, b, c, d = _clamped(back, four)
        _put(out, k + 9, x, a + b + c + d, 0.5)
        a, b, c, d = _clamped(forth + back, four)
        _put(out, k + 18, x, a + b + c + d, 0.5)
        t0, t1, t2, t3 = t0 + a, t1 + b, t2 + c, t3 + d
    for channel, texture in enumerate((t0, t1, t2, t3)):
        _put(out, 27 + channel, x, texture, 18**-0.5)
