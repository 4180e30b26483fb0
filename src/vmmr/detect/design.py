"""From the training boxes alone to the components' shapes, and the sizes that each searches.

Boxes are grouped by size and then by aspect. Small vehicles get components with fewer cells, as
Park, Ramanan and Fowlkes (2010) proposed, since they have too few pixels for the others.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from vmmr.detect.filters import MARGIN
from vmmr.detect.frames import sizes_of
from vmmr.detect.overlap import sides
from vmmr.detect.pyramid import FINEST, TOP, level_of

_LARGE, _SMALL = 80, 30  # cells in a root filter's box
_SPLIT = 72  # units: the size below which a vehicle is small
_BOXES, _MOST = 180, 8  # for a component, and components for a range of sizes
_ASPECTS = 0.4  # the range of the aspect's logarithm that one shape covers
_LEEWAY = 1.35  # how much smaller than in training a vehicle may be


class Design(NamedTuple):
    """Components of one shape, which will differ in the view that they learn."""

    members: np.ndarray  # the indices of their boxes
    views: int  # how many
    shape: tuple[int, int]  # the root's rows and columns
    levels: tuple[int, int]  # the first and the last that is searched


def design(boxes: np.ndarray, *, components: int | None, smallest: float | None) -> list[Design]:
    """`components` counts those for each range of sizes; the search starts from `smallest`."""
    sizes, aspects = sizes_of(boxes), np.log(np.divide(*sides(boxes).T))
    smallest = smallest or float(np.quantile(sizes, 0.01)) / _LEEWAY
    large, small = np.flatnonzero(sizes >= _SPLIT), np.flatnonzero(sizes < 1.5 * _SPLIT)
    ranges: list[tuple[np.ndarray, int, float, float | None]]
    if len(large) >= 0.95 * len(boxes) or smallest >= _SPLIT / 1.2:
        ranges = [(np.arange(len(boxes)), _LARGE, smallest, None)]
    elif len(large) < max(0.1 * len(boxes), 20):
        ranges = [(np.arange(len(boxes)), _SMALL, smallest, None)]
    else:
        ranges = [(large, _LARGE, _SPLIT / 1.2, None), (small, _SMALL, smallest, 1.5 * _SPLIT)]
    designs = []
    for members, cells, least, most in ranges:
        count = components or min(max(round(len(members) / _BOXES), 1), _MOST)
        for own, views in _by_aspect(members, aspects, min(count, len(members))):
            aspect = math.exp(np.clip(np.median(aspects[own]), -1.6, 1.6))
            rows, columns = (max(round(math.sqrt(cells * a)), 3) for a in (1 / aspect, aspect))
            side = math.sqrt(rows * columns)
            first = int(level_of(max(least / side, FINEST)))
            levels = first, int(level_of(most / side)) if most else TOP
            designs.append(Design(own, views, (rows + 2 * MARGIN, columns + 2 * MARGIN), levels))
    return designs


def _by_aspect(
    members: np.ndarray, aspects: np.ndarray, count: int
) -> Iterator[tuple[np.ndarray, int]]:
    """The boxes of each shape, and its share of the `count` components."""
    spread = np.ptp(np.quantile(aspects[members], [0.05, 0.95]))
    ordered = members[np.argsort(aspects[members], kind="stable")]
    for own in np.array_split(np.arange(count), min(count, int(spread / _ASPECTS) + 1)):
        start, stop = len(ordered) * own[0] // count, len(ordered) * (own[-1] + 1) // count
        yield ordered[start:stop], len(own)
