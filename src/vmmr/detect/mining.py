"""The latent step: the best placements on the frames' boxes, and the worst mistakes elsewhere.

People often box only a frame's main vehicle. What the filters take for a vehicle, away from all
boxes, is therefore no negative. Real mistakes fall anyway, with their likes that score lower.
"""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from vmmr.detect.filters import Filters
from vmmr.detect.frames import Frame
from vmmr.detect.overlap import covered, iou, offsets, peaks
from vmmr.detect.pyramid import Pyramid
from vmmr.detect.search import Placements, Search
from vmmr.detect.svm import Examples, joined
from vmmr.threads import in_order

ON, NEAR, OFF = 0.7, 0.5, 0.35  # a placement's overlaps with a box: from, from and below
SHARED = 0.5  # a box also teaches the components that score it within this of the best
UNBOXED = 0.0  # what scores more than this, away from all boxes, may be a vehicle without one


def is_stray(frame: Frame, boxes: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Which `boxes` look like vehicles that nobody boxed."""
    apart = covered(boxes, frame.boxes).max(axis=1, initial=0) < 0.5
    return (scores > UNBOXED) & apart & (iou(boxes, frame.boxes).max(axis=1, initial=0) < 0.2)


class Miner:
    """Collects examples, as a list with those of each component."""

    def __init__(self, filters: Filters, frames: Sequence[Frame], threads: int) -> None:
        self._search, self._frames, self._threads = Search(filters), frames, threads
        self._mirrors = [filters.mirror_order(c)[:end] for c, end in enumerate(filters.lengths)]

    def positives(self) -> list[Examples]:
        """For each box, the best placement on it, or the nearest where none is on it."""
        return self._on_boxes(lambda overlaps: min(ON, overlaps.max() - 0.05), SHARED, slice(1))

    def near_misses(self) -> list[Examples]:
        """Placements that a search may well end on, to learn from how far off they are."""
        return self._on_boxes(lambda overlaps: NEAR, 2 * SHARED, slice(0, 6, 2))

    def negatives(self, numbers: Iterable[int], most: int) -> list[Examples]:
        """The best placements on no vehicle, at `most` for a component in each of these frames."""

        def choose(frame: Frame, pyramid: Pyramid) -> Placements:
            found = self._search.everywhere(pyramid).best(20_000)
            boxes = self._search.boxes(found)
            strays = boxes[is_stray(frame, boxes, found.scores)]
            vehicles = np.concatenate([frame.boxes, strays[peaks(strays, 0.3, 30)]])
            wrong = iou(boxes, vehicles).max(axis=1, initial=0) < OFF
            wrong &= covered(boxes, frame.ignored).max(axis=1, initial=0) < 0.5
            components = found.components
            owns = (np.flatnonzero(wrong & (components == c)) for c in range(len(self._mirrors)))
            return found.take(np.concatenate([own[peaks(boxes[own], 0.6, most)] for own in owns]))

        return self._collect(numbers, choose)

    def _on_boxes(
        self, least: Callable[[np.ndarray], float], within: float, ranks: slice
    ) -> list[Examples]:
        def choose(frame: Frame, pyramid: Pyramid) -> Placements:
            near = self._search.near(pyramid, frame.boxes, NEAR).best(10**9)
            components, chosen = near.components, [np.empty(0, np.int64)]
            for overlaps in iou(frame.boxes, self._search.boxes(near)) if len(components) else []:
                rows = np.flatnonzero(overlaps >= max(least(overlaps), NEAR))
                rows = rows[near.scores[rows] >= near.scores[rows[:1]] - within]
                chosen += [
                    rows[components[rows] == c][ranks] for c in set(components[rows].tolist())
                ]
            return near.take(np.sort(np.concatenate(chosen)))

        boxed = (number for number, frame in enumerate(self._frames) if len(frame.boxes))
        return self._collect(boxed, choose)

    def _collect(
        self, numbers: Iterable[int], choose: Callable[[Frame, Pyramid], Placements]
    ) -> list[Examples]:
        def visit(number: int) -> list[Examples]:
            frame = self._frames[number]
            found = choose(frame, pyramid := frame.pyramid())
            rows, boxes = self._search.features(pyramid, found), self._search.boxes(found)
            errors = np.zeros_like(boxes)
            if len(frame.boxes):
                errors = offsets(boxes, frame.boxes[iou(boxes, frame.boxes).argmax(axis=1)])
            every = Examples(rows, found.moves, errors, np.full(len(rows), number))
            mirrored, components = found.places[:, 0] % 2 == 1, found.components
            every.moves[mirrored, :, 1] *= -1
            every.errors[mirrored, 0] *= -1
            examples = []
            for c, mirror in enumerate(self._mirrors):
                own = every._replace(rows=rows[:, : len(mirror)]).take(components == c)
                flipped = mirrored[components == c]
                own.rows[flipped] = own.rows[flipped].take(mirror, axis=1)
                examples.append(own)
            return examples

        return list(map(joined, zip(*in_order(visit, numbers, self._threads), strict=True)))
