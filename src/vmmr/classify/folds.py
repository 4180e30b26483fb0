"""Parts for cross-validation that keep a vehicle, or a burst of frames, on one side."""

from collections.abc import Sequence

import numpy as np
import scipy

from vmmr.classify.codes import WIDTH, Codes, blocks, cosines, products, sizes
from vmmr.threads import spans

_SKETCH = 16 * WIDTH  # columns of a code that are compared: the cosine is then good to 0.01
# Near-duplicates are this far from the cosine between two classes towards 1. On real photos,
# one frame shifted by a few pixels is beyond it, and 99% of nearest classmates are not.
_DUPLICATE = 0.65
_COPY = 0.8  # to be named to the user as one: a shift by a hundredth of the crop is beyond it


def link_rows(codes: Codes, targets: np.ndarray, tags: Sequence[Sequence[str]]) -> np.ndarray:
    """A number for each row, shared by near-duplicates and by rows with a tag in common.

    Each of `tags` has a text for each row, which is empty where the row has no such tag.
    """
    return linked(_near_duplicates(codes, targets, _DUPLICATE), tags)


def near_copies(codes: Codes, labels: list[str], tested: list[bool]) -> list[tuple[int, int]]:
    """Each test row that is linked to a training row of its class, with one such row."""
    targets = np.unique(labels, return_inverse=True)[1]
    groups = _components([_near_duplicates(codes, targets, _COPY)], len(labels))
    trained = {groups[row]: row for row, test in enumerate(tested) if not test}
    return [
        (r, trained[groups[r]]) for r, test in enumerate(tested) if test and groups[r] in trained
    ]


def linked(alike: np.ndarray, tags: Sequence[Sequence[str]]) -> np.ndarray:
    """The same, given the (2, pairs) rows that are near-duplicates."""
    count, pairs = len(tags[0]), [alike]
    for texts in tags:
        firsts: dict[str, int] = {}
        same = [firsts.setdefault(text, row) if text else row for row, text in enumerate(texts)]
        pairs.append(np.stack([np.arange(count), same]))
    return _components(pairs, count)


def _components(pairs: list[np.ndarray], count: int) -> np.ndarray:
    a, b = np.concatenate(pairs, axis=1)
    links = scipy.sparse.coo_array((np.ones(len(a), bool), (a, b)), shape=(count, count))
    return scipy.sparse.csgraph.connected_components(links, directed=False)[1]


def _near_duplicates(codes: Codes, targets: np.ndarray, nearness: float) -> np.ndarray:
    """(2, pairs) rows of one class whose codes are nearly the same."""
    width = codes[np.arange(1)].shape[1]
    columns = np.sort(np.random.default_rng(0).permutation(width)[:_SKETCH])
    everything = blocks(codes, np.arange(len(targets)))
    sketches = np.concatenate([block.take(columns, axis=1) for _, block in everything])
    some = np.unique(np.linspace(0, len(targets) - 1, 256).astype(int))
    strangers = cosines(sketches[some])[targets[some, None] != targets[some]]
    usual = np.median(strangers) if len(strangers) else 0.6
    limit = usual + nearness * (1 - usual)
    pairs = []
    for target in np.unique(targets):
        rows = np.flatnonzero(targets == target)
        own = sketches[rows]
        lengths, places = sizes(own)[1], np.arange(len(rows))
        firsts = places  # of each row's group so far: the pairs themselves could be n squared
        for span in spans(len(rows), 64):
            bar = limit * np.outer(lengths[span], lengths[: span.stop])
            a, b = np.nonzero(products(own[span], own[: span.stop]) > bar)
            found = [np.stack([a + span.start, b]), np.stack([places, firsts])]
            groups = _components(found, len(rows))
            firsts = np.unique(groups, return_index=True)[1][groups]
        pairs.append(np.stack([rows, rows[firsts]]))
    return np.concatenate(pairs, axis=1)


def draw_folds(targets: np.ndarray, groups: np.ndarray, *, count: int, seed: int) -> np.ndarray:
    """A fold for each row: groups stay whole, and each class is spread as evenly as they allow."""
    members = np.split(np.argsort(groups, kind="stable"), np.cumsum(np.bincount(groups))[:-1])
    shuffled = [members[i] for i in np.random.default_rng(seed).permutation(len(members))]
    held = np.zeros((targets.max() + 1, count), np.int64)
    totals = np.zeros(count, np.int64)
    folds = np.empty(len(targets), np.int64)
    for rows in sorted(shuffled, key=len, reverse=True):
        fold = np.lexsort((totals, held[targets[rows]].sum(axis=0)))[0]
        folds[rows] = fold
        np.add.at(held[:, fold], targets[rows], 1)
        totals[fold] += len(rows)
    return folds
