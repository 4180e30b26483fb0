"""A random forest (Breiman, 2001) on codes: bootstrapped trees, grown by Gini until pure."""

import math
from dataclasses import dataclass

import numpy as np

from vmmr.classify.codes import LEVELS
from vmmr.kernels import inlined, kernel
from vmmr.threads import in_order

_LEAF = -1


@dataclass(frozen=True)
class Forest:
    classes: int  # a leaf may also say `classes`, for none of them
    roots: np.ndarray  # (trees,) where each starts in `nodes`
    # (nodes, 3) int32: a column, the highest value that goes left, and how far on the left child
    # is, which the right one follows. Or, for a leaf: _LEAF, its class, and 0.
    nodes: np.ndarray

    def __call__(self, codes: np.ndarray) -> np.ndarray:
        """(n, classes) shares of the votes, from -1 to 1 like the scores of SVMs."""
        return 2 * _votes(codes, self.roots, self.nodes, self.classes)[:, :-1] / len(self.roots) - 1

    def fits(self, classes: int, width: int) -> bool:
        """Whether every walk down a tree, for codes of this width, stays in bounds and ends."""
        column, value, step = self.nodes.T
        room = len(self.nodes) - 1 - np.arange(len(self.nodes))
        splits = (column >= 0) & (column < width) & (step > 0) & (step < room)
        return bool(
            (self.classes, self.nodes.dtype, self.roots.dtype) == (classes, np.int32, np.int64)
            and 0 <= self.roots.min() <= self.roots.max() < len(self.nodes)
            and np.where(column == _LEAF, (value >= 0) & (value <= classes), splits).all()
        )


def fit_forest(
    columns: np.ndarray,
    targets: np.ndarray,
    rows: np.ndarray,
    *,
    classes: int,
    trees: int,
    seed: int,
    threads: int = 1,
) -> Forest:
    """From these `rows` of codes that are given as (d, n) `columns`."""

    def grow(number: int) -> np.ndarray:
        rng = np.random.default_rng([seed, number])
        drawn = rng.choice(rows, len(rows))
        return _grow(
            columns, targets, drawn, classes + 1, math.isqrt(len(columns)), rng.integers(2**62)
        )

    grown = list(in_order(grow, range(trees), threads))
    return Forest(classes, np.cumsum([0, *map(len, grown[:-1])]), np.concatenate(grown))


@kernel
def _votes(codes: np.ndarray, roots: np.ndarray, nodes: np.ndarray, classes: int) -> np.ndarray:
    votes = np.zeros((len(codes), classes + 1))
    for i in range(len(codes)):
        for at in roots:
            while nodes[at, 0] != _LEAF:
                at += nodes[at, 2] + (codes[i, nodes[at, 0]] > nodes[at, 1])
            votes[i, nodes[at, 1]] += 1
    return votes


@inlined
def _best_cut(
    values: np.ndarray, rows: np.ndarray, targets: np.ndarray, counts: np.ndarray, work: tuple
) -> tuple:
    """The purity of the best cut in one column, and the highest value to its left.

    Purity is each side's sum of squared class counts over its size. Values have 6 bits, so rows
    are sorted by chaining them into buckets, and the sums change by one row at a time.
    """
    heads, links, left = work
    heads[:], left[:] = -1, 0
    for k in range(len(rows)):
        value = values[rows[k]]
        links[k], heads[value] = heads[value], k
    low = high = size = 0
    for count in counts:
        high += count * count
    best, cut, last = -1.0, 0, 0
    for value in range(LEVELS + 1):
        k = heads[value]
        if k >= 0:
            if size and low / size + high / (len(rows) - size) > best:
                best, cut = low / size + high / (len(rows) - size), (last + value) // 2
            while k >= 0:
                c = targets[rows[k]]
                low, high = low + 2 * left[c] + 1, high - 2 * (counts[c] - left[c]) + 1
                left[c] += 1
                size, k = size + 1, links[k]
            last = value
    return best, cut


@kernel
def _grow(
    columns: np.ndarray, targets: np.ndarray, rows: np.ndarray, classes: int, tries: int, seed: int
) -> np.ndarray:
    """One tree's nodes. `rows` is reordered, so that each node's are a span of it."""
    nodes, spans = np.zeros((2 * len(rows), 3), np.int32), np.zeros((2 * len(rows), 2), np.int64)
    counts = np.zeros(classes, np.int64)
    work = np.empty(LEVELS + 1, np.int64), np.empty(len(rows), np.int64), counts.copy()
    spans[0, 1], at, total, state = len(rows), 0, 1, np.uint64(seed)
    while at < total:
        start, stop = spans[at, 0], spans[at, 1]
        own = rows[start:stop]
        counts[:] = 0
        for row in own:
            counts[targets[row]] += 1
        best, nodes[at, 0], nodes[at, 1] = -1.0, _LEAF, counts.argmax()
        for _ in range(tries if counts[nodes[at, 1]] < len(own) else 0):
            state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            column = np.int64(state >> np.uint64(33)) % len(columns)
            purity, cut = _best_cut(columns[column], own, targets, counts, work)
            if purity > best:
                best, nodes[at, 0], nodes[at, 1] = purity, column, cut
        if nodes[at, 0] != _LEAF:
            middle = 0
            for k in range(len(own)):
                if columns[nodes[at, 0], own[k]] <= nodes[at, 1]:
                    own[k], own[middle] = own[middle], own[k]
                    middle += 1
            spans[total, 0], spans[total, 1] = start, start + middle
            spans[total + 1, 0], spans[total + 1, 1] = start + middle, stop
            nodes[at, 2], total = total - at, total + 2
        at += 1
    return nodes[:total]
