"""Following vehicles from frame to frame, by where their boxes are heading and how they look."""

from dataclasses import dataclass, field
from typing import Any

import cv2
import numpy as np
from scipy.optimize import linear_sum_assignment

from vmmr.data.boxes import cut
from vmmr.detect.matching import Detections
from vmmr.detect.overlap import areas, centres, covered, iou

_PATIENCE = 1.0  # seconds for which a vehicle may go unseen
_MISSES = 3  # and frames, where they come slowly
_OVERLAP = 0.2  # of a detection with where a track is expected
_FAINT = 0.4  # of the threshold: a detection that starts no track may still carry one on
_CONFIRMED, _GLIMPSE = 3, 0.3  # sure detections that make a vehicle, or two over these seconds
_INSIDE = 0.6  # share of a box within another, which makes the two one vehicle
# The least correlation of two looks at one vehicle: from frame to frame, and across a gap. In real
# photos, 95% of boxes that are off by a twentieth reach the latter, and a fifth of other cars.
_ALIKE, _ALIKE_AFTER_GAP, _GAP = 0.5, 0.85, 0.25


@dataclass(eq=False)
class Track:
    box: np.ndarray  # where it was last seen
    looks: np.ndarray  # and how
    odds: float
    first: float
    last: float
    velocity: np.ndarray = field(default_factory=lambda: np.zeros(2))  # pixels a second
    seen: int = 1
    sure: int = 1
    missed: int = 0
    number: int = 0  # from 1, once it is taken for a vehicle
    notes: Any = None  # whatever its owner keeps

    def expected(self, time: float) -> np.ndarray:
        return self.box + np.tile(self.velocity * (time - self.last), 2)

    def move(self, box: np.ndarray, looks: np.ndarray, odds: float, time: float) -> None:
        speed = centres((box - self.box)[None])[0] / max(time - self.last, 0.02)
        self.velocity += (speed - self.velocity) / min(self.seen, 3)
        self.box, self.looks, self.odds, self.last = box, looks, odds, time
        self.seen, self.missed = self.seen + 1, 0


class Tracker:
    def __init__(self, threshold: float) -> None:
        self.tracks: list[Track] = []
        self._threshold, self._count, self._frames = threshold, 0, 0

    def update(self, time: float, frame: np.ndarray, found: Detections) -> list[Track]:
        """The tracks that were seen in this frame."""
        boxes, odds = found.above(_FAINT * self._threshold)
        looks = np.array([_looks(cut(frame, box)) for box in boxes])
        self._frames += 1
        boxes, sure, seen = boxes.astype(float), odds >= self._threshold, []
        for track in self.tracks:
            track.missed += 1
        # Vehicles choose before tracks that may be none, and sure detections go before faint ones.
        free = np.ones(len(boxes), bool)
        for numbered, wanted in ((True, sure), (True, ~sure), (False, sure)):
            tracks = [t for t in self.tracks if t.missed and bool(t.number) == numbered]
            for track, i in _assigned(tracks, time, boxes, looks, np.flatnonzero(wanted & free)):
                track.move(boxes[i], looks[i], float(odds[i]), time)
                track.sure += sure[i]
                free[i] = False
                seen.append(track)
        for i in np.flatnonzero(free & sure).tolist():
            if not _is_part_of(boxes[i], seen):
                seen.append(Track(boxes[i], looks[i], float(odds[i]), time, time))
                self.tracks.append(seen[-1])
        for track in seen:
            lasted = track.sure >= _CONFIRMED or (track.sure > 1 and time - track.first > _GLIMPSE)
            others = [each for each in seen if each.number]
            if not track.number and lasted and not _is_part_of(track.box, others):
                self._count += 1
                track.number = self._count
        return seen

    def ended(self, time: float | None, *, stalled: bool = False) -> list[Track]:
        """Removes the tracks that are lost by then, or all. Returns those that were vehicles."""

        def is_lost(track: Track) -> bool:
            if time is None or (not track.number and track.missed > _MISSES):
                return True
            return time - track.last > _PATIENCE and (stalled or track.missed >= _MISSES)

        if time is None and self._frames == 1 and not self._count:  # a camera's snapshot
            for number, track in enumerate(self.tracks, 1):
                track.number = number
        lost = list(filter(is_lost, self.tracks))
        self.tracks = [track for track in self.tracks if track not in lost]
        return [track for track in lost if track.number]


def _looks(crop: np.ndarray) -> np.ndarray:
    """Its colours on a 6 x 6 grid, without their brightness and contrast."""
    small = cv2.resize(cv2.resize(crop, (48, 48)), (6, 6), interpolation=cv2.INTER_AREA)
    centred = small.ravel() - small.mean()
    return centred / max(np.linalg.norm(centred), 1e-6)


def _assigned(
    tracks: list[Track], time: float, boxes: np.ndarray, looks: np.ndarray, among: np.ndarray
) -> list[tuple[Track, int]]:
    if not (tracks and len(among)):
        return []
    overlaps = iou([track.expected(time) for track in tracks], boxes[among])
    least = [[_ALIKE if time - track.last < _GAP else _ALIKE_AFTER_GAP] for track in tracks]
    unlike = np.array([track.looks for track in tracks]) @ looks[among].T < least
    overlaps[(overlaps < _OVERLAP) | unlike] = 0
    pairs = zip(*linear_sum_assignment(overlaps, maximize=True), strict=True)
    return [(tracks[row], among[column]) for row, column in pairs if overlaps[row, column]]


def _is_part_of(box: np.ndarray, tracks: list[Track]) -> bool:
    """Or a second box around it. A far smaller one that overlaps may be a vehicle behind."""
    others = np.reshape([track.box for track in tracks], (-1, 4))
    ratios = areas(others) / areas(box[None])
    inside = np.maximum(covered(box, others)[0], covered(others, box)[:, 0])
    return bool(((inside > _INSIDE) & (ratios > 0.25)).any())
