"""The paper's search (section III-A1): one kd-tree, best bin first, with a limit on comparisons.

As in VLFeat, a node halves its words along the dimension in which they vary most. Node i has the
children 2i and 2i + 1, and four values: that dimension, the threshold, and the limits of the
node's own bin along it. A leaf has _LEAF and its word.
"""

import numpy as np

from vmmr.features.dense_sift import SCALE, dot
from vmmr.kernels import inlined, kernel

_LEAF = _NONE = -1
_COARSENESS = 4  # bits of a squared distance that the queue of bins ignores
_BUCKETS = (2 * (SCALE + 16) ** 2) >> _COARSENESS


class KdTree:
    def __init__(self, words: np.ndarray, comparisons: int) -> None:
        self._words, self._nodes, self._comparisons = words, _grow(words), comparisons
        self._squares = np.square(words, dtype=np.int32).sum(axis=1)

    def nearest(self, descriptors: np.ndarray, k: int) -> np.ndarray:
        return _nearest(descriptors, self._nodes, self._words, self._squares, self._comparisons, k)


def _grow(words: np.ndarray) -> np.ndarray:
    """(nodes, 4) int16. All sums are integers, so every machine grows the same tree."""
    nodes = np.zeros((2 << (len(words) - 1).bit_length(), 4), np.int16)

    def split(node: int, own: np.ndarray, limits: dict[int, tuple[int, int]]) -> None:
        if len(own) == 1:
            nodes[node, :2] = _LEAF, own[0]
            return
        values, half = words[own].astype(np.int64), len(own) // 2
        along = int((len(own) * (values**2).sum(axis=0) - values.sum(axis=0) ** 2).argmax())
        order = np.argsort(values[:, along], kind="stable")
        threshold = int(values[order[half - 1 : half + 1], along].sum()) // 2
        low, high = limits.get(along, (0, 255))
        nodes[node] = along, threshold, low, high
        split(2 * node, own[order[:half]], limits | {along: (low, threshold)})
        split(2 * node + 1, own[order[half:]], limits | {along: (threshold, high)})

    split(1, np.arange(len(words)), {})
    return nodes


@inlined
def _descend(x: np.ndarray, nodes: np.ndarray, node: int, queue: tuple) -> int:
    """The word at the end of the nearer branches. The others wait, by their distance from `x`."""
    firsts, following, distances = queue
    u, distance = np.uint64, distances[node]
    while nodes[u(node), 0] != _LEAF:
        value = np.int32(x[u(nodes[u(node), 0])])
        beyond = value - nodes[u(node), 1]
        outside = max(nodes[u(node), 2] - value, value - nodes[u(node), 3], 0)
        node = 2 * node + (beyond > 0)
        other, further = u(node ^ 1), distance - outside * outside + beyond * beyond
        bucket = u(min(further >> _COARSENESS, _BUCKETS - 1))
        distances[other], following[other], firsts[bucket] = further, firsts[bucket], other
    return nodes[u(node), 1]


@kernel
def _nearest(
    descriptors: np.ndarray,
    nodes: np.ndarray,
    words: np.ndarray,
    squares: np.ndarray,
    comparisons: int,
    k: int,
) -> np.ndarray:
    """(n, k) nearest words of (n, 128) descriptors, among those of the nearest bins.

    A bin is never nearer than its parent, so a list for each distance does the work of a heap,
    without its unpredictable branches.
    """
    firsts = np.empty(_BUCKETS, np.int32)
    following, distances = np.empty(len(nodes), np.int32), np.zeros(len(nodes), np.int32)
    found, best = np.empty((len(descriptors), k), np.int32), np.empty(k, np.int64)
    for row in range(len(descriptors)):
        x, bucket = descriptors[row], 0
        firsts.fill(_NONE)
        best.fill(2**62)
        firsts[0], following[1] = 1, _NONE
        for _ in range(min(comparisons, len(words))):
            while firsts[bucket] == _NONE:
                bucket += 1
            node = firsts[bucket]
            firsts[bucket] = following[node]
            word = _descend(x, nodes, node, (firsts, following, distances))
            rank = (squares[word] - 2 * dot(descriptors, row, words, word)) << 16 | word
            for place in range(k):
                best[place], rank = min(best[place], rank), max(best[place], rank)
        for place in range(k):
            found[row, place] = best[place] & 0xFFFF
    return found
