"""What one core can do at most, by loops that do nothing else."""

from collections.abc import Callable

import numba
import numpy as np

from benchmarks.measure import timed
from vmmr import simd

_ROUNDS = 1_000_000


@numba.njit(forceinline=True)
def _six(values: np.ndarray, at: int) -> tuple:
    a, b, c = (
        simd.wide_load(values, at),
        simd.wide_load(values, at + 1),
        simd.wide_load(values, 2 + at),
    )
    return a, b, c, a + b, b + c, a + c


@numba.njit
def _multiply(values: np.ndarray) -> int:
    """Twelve sums, so that none waits for its last product."""
    (a, b, c, d, e, f), (g, h, i, j, k, m) = _six(values, 0), _six(values, 3)
    for _ in range(_ROUNDS):
        a, b, c = simd.add_products(a, a, a), simd.add_products(b, b, b), simd.add_products(c, c, c)
        d, e, f = simd.add_products(d, d, d), simd.add_products(e, e, e), simd.add_products(f, f, f)
        g, h, i = simd.add_products(g, g, g), simd.add_products(h, h, h), simd.add_products(i, i, i)
        j, k, m = simd.add_products(j, j, j), simd.add_products(k, k, k), simd.add_products(m, m, m)
    return simd.total(a + b + c + d + e + f + g + h + i + j + k + m)


@numba.njit
def _calculate(values: np.ndarray) -> float:
    """Six sums and six products, which have units of their own."""
    one = simd.load(values, 0)
    a, b, c = simd.load(values, 1), simd.load(values, 2), simd.load(values, 3)
    d, e, f = simd.load(values, 4), simd.load(values, 5), simd.load(values, 6)
    g, h, i, j, k, m = a, b, c, d, e, f
    for _ in range(_ROUNDS):
        a, b, c, d, e, f = a + one, b + one, c + one, d + one, e + one, f + one
        g, h, i, j, k, m = g * one, h * one, i * one, j * one, k * one, m * one
    return simd.total(a + b + c + d + e + f + g + h + i + j + k + m)


@numba.njit
def _scatter(table: np.ndarray, places: np.ndarray) -> None:
    for number in range(len(places)):
        table[places[number]] = max(table[places[number]], np.int32(number))


@numba.njit
def _read(values: np.ndarray) -> int:
    a = b = simd.wide_splat(0)
    for at in range(0, len(values) - 8 * simd.WIDE, 8 * simd.WIDE):
        a, b = a + simd.wide_load(values, at), b + simd.wide_load(values, at + 4 * simd.WIDE)
    return simd.total(a + b)


def _best(work: Callable[..., object], *arguments: object) -> float:
    return min(timed(lambda: work(*arguments))[0] for _ in range(30))


def byte_products() -> float:
    """In a second, as are the others."""
    return _ROUNDS * 12 * 4 * simd.WIDE / _best(_multiply, np.ones(128, np.uint8))


def vector_operations() -> float:
    return _ROUNDS * 12 / _best(_calculate, np.ones(16, np.float32))


def scattered_updates(entries: int) -> float:
    places = np.random.default_rng(0).integers(entries, size=100_000, dtype=np.uint32)
    return len(places) / _best(_scatter, np.zeros(entries, np.int32), places)


def bytes_read(size: int) -> float:
    """From whichever cache holds so many."""
    return size / _best(_read, np.ones(size, np.uint8))
