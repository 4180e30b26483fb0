"""The dictionary of M words, learnt by k-means (section III-A), with its index of cells."""

from dataclasses import dataclass

import numpy as np

from vmmr.features.dense_sift import DIMENSIONS, LARGEST, MIRROR, SCALE
from vmmr.features.search import Cells, Exact, Search
from vmmr.kernels import kernel
from vmmr.threads import in_order, spans

CELLS = 64
_VOTERS = 200_000  # descriptors whose true neighbours rank the words of each cell
_VOTES = 6  # neighbours that each of them votes for
_COMPARISONS = 256  # in an iteration of k-means
_CHUNK = 16_384


@dataclass(frozen=True)
class Codebook:
    words: np.ndarray  # (M, 128) uint8; if mirrored, word i + M / 2 is word i flipped
    centres: np.ndarray  # (cells, 128) uint8
    ranking: np.ndarray  # (cells, M) uint16: all words, those most often near the cell first


def learn_codebook(
    sample: np.ndarray, *, words: int, mirror: bool, iterations: int, seed: int, threads: int = 1
) -> Codebook:
    """Lloyd's k-means on (n, 128) uint8 descriptors, driven by the `cells` search.

    A sample with fewer distinct descriptors than `words` gives a smaller codebook. All sums are
    integers, so the result depends on neither the threads nor the processor.
    """
    rng = np.random.default_rng(seed)
    sample = sample[rng.permutation(len(sample))]
    voters = sample[:_VOTERS]
    centres = _first_distinct(voters, CELLS, mirror)
    for _ in range(iterations):
        centres = _means(voters, _search(Exact(centres), voters, 1, threads), centres, mirror)
    cells = _search(Exact(centres), sample, 1, threads)[:, 0]

    # Sorted by cell, a chunk of the sample needs one or two lists of words, which stay in cache.
    order = np.argsort(cells, kind="stable")
    by_cell, sorted_cells = sample[order], cells[order]
    current = _first_distinct(sample, words, mirror)

    def rank(count: int) -> np.ndarray:
        return _rank(current, centres, voters[:count], cells[:count], mirror, threads)

    def assign(index: Cells) -> np.ndarray:
        def chunk(span: slice) -> np.ndarray:
            return index.nearest_within(by_cell[span], sorted_cells[span], 1)

        return np.concatenate(list(in_order(chunk, spans(len(sample), _CHUNK), threads)))

    for iteration in range(iterations):
        if iteration.bit_count() <= 1 and iteration != 1:  # words move less and less
            index = Cells(current, centres, ranking := rank(_VOTERS // 4)[:, :_COMPARISONS])
        else:
            index = Cells(current, centres, ranking)
        means = _means(by_cell, assign(index), current, mirror)
        current = _overshoot(current, means) if 0 < iteration < iterations - 2 else means
    return Codebook(current, centres, rank(_VOTERS))


def _search(search: Search, points: np.ndarray, k: int, threads: int) -> np.ndarray:
    parts = in_order(
        lambda span: search.nearest(points[span], k), spans(len(points), _CHUNK), threads
    )
    return np.concatenate(list(parts))


def _with_mirrors(half: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(np.concatenate([half, half[:, MIRROR]]))


def _first_distinct(points: np.ndarray, count: int, mirror: bool) -> np.ndarray:
    wanted = count // 2 if mirror else count
    head = points[: 20 * count]
    firsts = np.unique(head.view(f"V{DIMENSIONS}"), return_index=True)[1]
    chosen = head[np.sort(firsts)[:wanted]]
    return _with_mirrors(chosen) if mirror else chosen


def _means(points: np.ndarray, nearest: np.ndarray, words: np.ndarray, mirror: bool) -> np.ndarray:
    """Each word moved to the mean of its points. A word without points stays."""
    sums = _sums(points, nearest, len(words))
    counts = np.bincount(nearest[:, 0], minlength=len(words))[:, None]
    if mirror:
        half = len(words) // 2
        sums, counts = sums[:half] + sums[half:, MIRROR], counts[:half] + counts[half:]
    rounded = (2 * sums.astype(np.int64) + counts) // np.maximum(2 * counts, 1)
    means = np.where(counts > 0, rounded, words[: len(sums)]).astype(np.uint8)
    return _with_mirrors(means) if mirror else means


def _overshoot(words: np.ndarray, means: np.ndarray) -> np.ndarray:
    """Words creep in one direction for many rounds, so each goes 3/4 of its step further."""
    ahead = np.clip((7 * means.astype(np.int32) - 3 * words.astype(np.int32) + 2) // 4, 0, LARGEST)
    too_long = np.square(ahead).sum(axis=1, keepdims=True) > SCALE**2  # for the search's 16 bits
    return np.where(too_long, means, ahead).astype(np.uint8)


@kernel
def _sums(points: np.ndarray, nearest: np.ndarray, count: int) -> np.ndarray:
    sums = np.zeros((count, DIMENSIONS), np.uint32)
    for row in range(len(points)):
        target, point = sums[nearest[row, 0]], points[row]
        for i in range(DIMENSIONS):
            target[i] += point[i]
    return sums


def _rank(
    words: np.ndarray,
    centres: np.ndarray,
    voters: np.ndarray,
    cells: np.ndarray,
    mirror: bool,
    threads: int,
) -> np.ndarray:
    """(cells, M): words by how often a cell's voters had them as neighbours, then by distance."""
    nearest = _search(Exact(words), voters, min(_VOTES, len(words)), threads)
    shape = (len(centres), len(words))
    ballots = (cells[:, None] * shape[1] + nearest).ravel()
    votes = np.bincount(ballots, minlength=shape[0] * shape[1]).reshape(shape)
    if mirror:
        votes += np.roll(votes, (shape[0] // 2, shape[1] // 2), axis=(0, 1))
    wide = words.astype(np.float32)  # these products are small integers, which float32 holds
    distances = np.square(wide).sum(axis=1) - 2 * centres.astype(np.float32) @ wide.T
    return np.lexsort((distances, -votes)).astype(np.uint16)
