"""Placing filters in a pyramid: everywhere through the cascade, or on given boxes."""

import itertools
from typing import NamedTuple

import numpy as np

from vmmr.detect import scoring
from vmmr.detect.filters import MARGIN, Filters
from vmmr.detect.overlap import areas, centres, iou, outdone
from vmmr.detect.pyramid import OCTAVE, Pyramid, cell_size, level_of
from vmmr.detect.scoring import NEVER, Bank

_NEAR = np.mgrid[-1:2, -1:2].reshape(2, -1).T  # cells around a box's own place
_SCALES = np.arange(-1, 2)  # levels around its own
_SURE, _BEHIND = 0.0, 0.4  # scores of roots

Roots = tuple[np.ndarray, np.ndarray]  # places, and their scores


class Placements(NamedTuple):
    levels: np.ndarray  # (n,)
    places: np.ndarray  # (n, 3) the component among the mirrored pairs, y and x
    stages: np.ndarray  # (n, P + 1) the score after the root and after each part
    moves: np.ndarray  # (n, P, 2) of each part from its anchor

    @property
    def scores(self) -> np.ndarray:
        return self.stages[:, -1]

    @property
    def components(self) -> np.ndarray:
        """Without regard to mirroring."""
        return self.places[:, 0] // 2

    def take(self, rows: np.ndarray) -> "Placements":
        return Placements(*(array[rows] for array in self))

    def best(self, count: int) -> "Placements":
        """At most `count`, in falling order of score."""
        scores = self.scores
        least = np.partition(scores, -count)[-count] if count < len(scores) else NEVER
        rows = np.flatnonzero(scores >= least)
        return self.take(rows[np.argsort(-scores[rows], kind="stable")[:count]])


class Search:
    """Filters and their mirror images, ready to be placed."""

    def __init__(self, filters: Filters) -> None:
        self.pairs = filters.paired()
        self._bank, self._inner = Bank.of(self.pairs), self.pairs.inner
        self._narrowest = int(self._inner.min())
        self._open = np.full_like(self.pairs.gates, NEVER)
        self._levels = range(filters.levels.min(), filters.levels.max() + 1)
        self._nothing = Placements(
            np.empty(0, np.int64),
            np.empty((0, 3), np.int64),
            np.empty((0, filters.parts + 1), np.float32),
            np.empty((0, filters.parts, 2), np.int8),
        )

    def everywhere(self, pyramid: Pyramid, *, cascade: bool = True) -> Placements:
        """The placements that pass every gate. Without the cascade, only the last one counts."""
        gates = self.pairs.gates
        if not cascade:
            gates = np.concatenate([self._open[:, :-1], gates[:, -1:]], axis=1)
        roots = {}
        for level in self._levels:
            if (self._narrowest - 2) * 2 ** (level / OCTAVE) > pyramid.shorter:
                break
            roots[level] = scoring.promising(pyramid[level], level, self._bank, gates)
        if cascade and self.pairs.parts and roots:
            roots = self._without_outdone(roots)
        found = [
            self._with_parts(pyramid, at, gates, *own) for at, own in roots.items() if len(own[0])
        ]
        return self._joined(found)

    def near(self, pyramid: Pyramid, boxes: np.ndarray, overlap: float) -> Placements:
        """The placements that overlap one of `boxes` by at least `overlap`."""
        box, pair, scale, near = np.indices(
            (len(boxes), len(self._inner), len(_SCALES), len(_NEAR))
        ).reshape(4, -1)
        levels = level_of(np.sqrt(areas(boxes)[:, None] / self._inner.prod(axis=1)))
        levels = levels[box, pair] + _SCALES[scale]
        corners = centres(boxes)[box] / cell_size(levels)[:, None] - self._inner[pair] / 2 - MARGIN
        places = np.column_stack([pair, np.rint(corners[:, ::-1]).astype(np.int64) + _NEAR[near]])
        first, last = self.pairs.levels[pair].T
        wanted = (first <= levels) & (levels <= last)
        levels, places = levels[wanted], places[wanted]
        wanted = iou(self._boxes(levels, places), boxes).max(axis=1, initial=0) >= overlap
        found = []
        for level in np.unique(levels[wanted]).tolist():
            here = places[wanted & (levels == level)]
            roots = scoring.root_scores(pyramid[level], self._bank, here)
            inside = roots > NEVER
            found.append(self._with_parts(pyramid, level, self._open, here[inside], roots[inside]))
        return self._joined(found)

    def boxes(self, found: Placements) -> np.ndarray:
        """(n, 4) of the roots without their margin, in the pyramid's units."""
        return self._boxes(found.levels, found.places)

    def features(self, pyramid: Pyramid, found: Placements) -> np.ndarray:
        """(n, D) rows of HOG bytes, as they lie in the frame."""
        rows = np.empty((len(found.levels), self.pairs.weights.shape[1]), np.uint8)
        for level in set(found.levels.tolist()):
            here, coarse = found.levels == level, pyramid[level]
            fine = pyramid[level - OCTAVE] if self.pairs.parts else coarse
            rows[here] = scoring.gather(
                coarse, fine, self._bank, found.places[here], found.moves[here]
            )
        return rows

    def _without_outdone(self, roots: dict[int, Roots]) -> dict[int, Roots]:
        """Where a root alone is sure of a vehicle, those far behind it there need no parts."""
        places, scores = map(np.concatenate, zip(*roots.values(), strict=True))
        sure = np.flatnonzero(scores > _SURE)
        if not len(sure):
            return roots
        counts = [len(own) for own, _ in roots.values()]
        boxes = self._boxes(np.repeat(list(roots), counts), places)
        kept = ~outdone(boxes, scores, sure[np.argsort(-scores[sure], kind="stable")], _BEHIND)
        ends = itertools.accumulate(counts)
        masks = (kept[end - count : end] for end, count in zip(ends, counts, strict=True))
        return {
            at: (own[0][mask], own[1][mask])
            for (at, own), mask in zip(roots.items(), masks, strict=True)
        }

    def _boxes(self, levels: np.ndarray, places: np.ndarray) -> np.ndarray:
        corners = places[:, :0:-1] + MARGIN
        cells = np.concatenate([corners, corners + self._inner[places[:, 0]]], axis=1)
        return cells * cell_size(levels)[:, None]

    def _with_parts(
        self, pyramid: Pyramid, level: int, gates: np.ndarray, places: np.ndarray, roots: np.ndarray
    ) -> Placements:
        fine = pyramid[level - OCTAVE if self.pairs.parts else level]
        kept, stages, moves = scoring.add_parts(fine, self._bank, gates, places, roots)
        return Placements(np.full(len(kept), level), places[kept], stages[kept], moves[kept])

    def _joined(self, found: list[Placements]) -> Placements:
        return Placements(*map(np.concatenate, zip(self._nothing, *found, strict=True)))
