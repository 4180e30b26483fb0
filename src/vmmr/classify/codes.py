"""Codes, as the classifiers see them: rows of small integers, of which only the direction counts.

Six bits a value lose no accuracy, take a quarter of the space of floats, and multiply exactly.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from vmmr import simd
from vmmr.kernels import inlined, kernel
from vmmr.threads import in_order, spans

LEVELS = 63
WIDTH = 128  # the length of a code is a multiple of this
BLOCK = 256  # rows in memory at a time, where codes are streamed
_REACH = 5  # times their root mean square, at which signed values begin to saturate
_STRIP = 32 * WIDTH  # columns that fit the first cache four times, and whose sums fit 32 bits


class Codes(Protocol):
    """An (n, d) uint8 array, or something that reads the rows asked for from disk."""

    def __len__(self) -> int: ...

    def __getitem__(self, rows: np.ndarray, /) -> np.ndarray: ...


@dataclass(frozen=True)
class Linear:
    """Linear functions of a code's direction, with 7-bit weights that multiply exactly."""

    levels: np.ndarray  # (functions, d) uint8; a weight is low + step * level
    low: np.ndarray  # (functions,)
    step: np.ndarray
    bias: np.ndarray

    @classmethod
    def rounded(cls, weights: np.ndarray, at: np.ndarray, values: np.ndarray) -> "Linear":
        """The functions with (functions, d) `weights` that take `values` at the point `at`."""
        low = weights.min(axis=1).astype(float)
        step = np.maximum(np.ptp(weights, axis=1), 1e-20).astype(float) / 127
        levels = np.rint((weights - low[:, None]) / step[:, None]).astype(np.uint8, order="C")
        return cls(levels, low, step, values - low * at.sum() - step * (levels @ at))

    def joined(self, other: "Linear") -> "Linear":
        """These functions, and then the other's."""
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return Linear(*map(np.concatenate, pairs))

    def weights(self, function: int) -> np.ndarray:
        return self.low[function] + self.step[function] * self.levels[function]

    def times(self, gains: float | np.ndarray) -> "Linear":
        return replace(self, low=self.low * gains, step=self.step * gains, bias=self.bias * gains)

    def __call__(self, codes: np.ndarray) -> np.ndarray:
        """(n, d) codes to (n, functions) values."""
        sums, lengths = sizes(codes)
        raw = products(codes, self.levels) * self.step + sums[:, None] * self.low
        return raw / lengths[:, None] + self.bias


def padded(features: int) -> int:
    """The length of a code of so many values."""
    return -(-features // WIDTH) * WIDTH


def blocks(codes: Codes, rows: np.ndarray | None = None) -> Iterator[tuple[slice, np.ndarray]]:
    """All `rows` of `codes`, a block at a time, each with its place among those rows."""
    rows = np.arange(len(codes)) if rows is None else rows
    return ((span, codes[rows[span]]) for span in spans(len(rows), BLOCK))


@kernel
def quantise(features: np.ndarray) -> np.ndarray:
    """(d,) non-negative float32 to a code, with the largest value at LEVELS."""
    code = np.zeros(-(-len(features) // WIDTH) * WIDTH, np.uint8)
    largest = 1
    for bits in features.view(np.int32):  # these order as the floats do, and vectorise
        largest = max(largest, bits)
    gain = np.float32(LEVELS / max(float(np.int32(largest).view(np.float32)), 1e-20))
    for i in range(len(features)):
        code[i] = np.int32(features[i] * gain + np.float32(0.5))
    return code


def quantise_signed(features: np.ndarray) -> np.ndarray:
    """(d,) floats of either sign to a code about the middle level. Far values are drawn in."""
    code = np.zeros(padded(len(features)), np.uint8)
    spread = max(float(np.sqrt(np.mean(features * features))), 1e-20)
    code[: len(features)] = np.rint(LEVELS / 2 * (1 + np.tanh(features / (_REACH * spread))))
    return code


@inlined
def _partial(a: np.ndarray, i: int, b: np.ndarray, j: int) -> object:
    """Lanes that add up to the product of WIDTH bytes: as many as 16-bit sums can take."""
    sums = simd.wide_splat(0)
    for at in range(0, WIDTH, 4 * simd.WIDE):
        sums = simd.add_products(sums, simd.wide_load(a, i + at), simd.wide_load(b, j + at))
    return simd.finished(sums)


@kernel
def sizes(codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The sum and the Euclidean length of each row. An empty row counts as one long."""
    count, width = codes.shape
    sums, squares = np.zeros(count), np.zeros(count)
    ones = np.ones(WIDTH, np.uint8)
    for row in range(count):
        for first in range(0, width, _STRIP):
            plain = squared = simd.wide_splat(0)
            for at in range(row * width + first, row * width + min(first + _STRIP, width), WIDTH):
                plain = plain + _partial(codes, at, ones, 0)
                squared = squared + _partial(codes, at, codes, at)
            sums[row] += simd.total(plain)
            squares[row] += simd.total(squared)
    return sums, np.sqrt(np.maximum(squares, 1))


@kernel
def products(codes: np.ndarray, others: np.ndarray) -> np.ndarray:
    """codes (n, d) @ others (m, d).T, exactly, as float64. `others` may reach 127.

    A strip of four rows of `others` stays in the first cache while the codes pass it.
    """
    width, last = codes.shape[1], len(others) - 1
    out = np.zeros((len(codes), len(others) + 3))
    for first in range(0, width, _STRIP):
        for j in range(0, len(others), 4):
            j0, j1 = j * width, min(j + 1, last) * width
            j2, j3 = min(j + 2, last) * width, min(j + 3, last) * width
            for i in range(len(codes)):
                a = b = c = d = simd.wide_splat(0)
                for at in range(first, min(first + _STRIP, width), WIDTH):
                    a = a + _partial(codes, i * width + at, others, j0 + at)
                    b = b + _partial(codes, i * width + at, others, j1 + at)
                    c = c + _partial(codes, i * width + at, others, j2 + at)
                    d = d + _partial(codes, i * width + at, others, j3 + at)
                out[i, j] += simd.total(a)
                out[i, j + 1] += simd.total(b)
                out[i, j + 2] += simd.total(c)
                out[i, j + 3] += simd.total(d)
    return out[:, : len(others)]


def cosines(codes: np.ndarray, threads: int = 1) -> np.ndarray:
    """(n, n) float32 cosines between all rows."""
    lengths = sizes(codes)[1]
    out = np.empty((len(codes), len(codes)), np.float32)
    strips = spans(len(codes), 64)
    lower = in_order(lambda span: products(codes[span], codes[: span.stop]), strips, threads)
    for span, strip in zip(strips, lower, strict=True):
        out[span, : span.stop] = strip / np.outer(lengths[span], lengths[: span.stop])
        out[: span.start, span] = out[span, : span.start].T
    return out


def mean_direction(codes: Codes, rows: np.ndarray | None = None) -> np.ndarray:
    """(d,) float32."""
    total, count = 0.0, 0
    for _, block in blocks(codes, rows):
        total += ((1 / sizes(block)[1]).astype(np.float32) @ block).astype(float)
        count += len(block)
    return np.asarray(total / count, np.float32)


def directions(codes: np.ndarray) -> np.ndarray:
    """The rows as float32 of unit length."""
    return codes * (1 / sizes(codes)[1]).astype(np.float32)[:, None]
