"""From frames to passes: a vehicle's way through the view, with one answer."""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from vmmr.data.boxes import Region
from vmmr.errors import VideoError
from vmmr.recognizer.recognizer import Look, Recognizer
from vmmr.video.pooling import Shots
from vmmr.video.sources import Frame
from vmmr.video.tracking import Track, Tracker

Watcher = Callable[[Frame, list[Track]], None]

_LARGE, _STEP = 10**6, 0.075  # frames of more pixels are searched only every so many seconds


class Pass(NamedTuple):
    track: int
    first_time: float
    last_time: float
    best_time: float  # of the frame that the box and the crop are from
    look: Look
    crop: np.ndarray


def passes(
    model: Recognizer,
    frames: Iterable[Frame],
    region: Region | None = None,
    watch: Watcher | None = None,
) -> Iterator[Pass]:
    """Each when it is over. `watch` is shown every frame, and the vehicles that are seen in it."""
    tracker, size, first_size = Tracker(model.threshold), None, None
    searched, seen = -math.inf, list[Track]()

    def ended(time: float | None, stalled: bool = False) -> Iterator[Pass]:
        for track in tracker.ended(time, stalled=stalled):
            best, look = track.notes.best[0], track.notes.pooled(model)
            yield Pass(track.number, track.first, track.last, best.time, look, best.crop)

    try:
        for time, picture in frames:
            if picture is None:
                yield from ended(time, stalled=True)
                continue
            yield from ended(time if size == picture.shape[1::-1] else None)
            size = picture.shape[1::-1]
            first_size = first_size or size
            view = region.box(size, first_size) if region else (0, 0, size[0], size[1])
            new = any(not track.number for track in tracker.tracks)  # whose speed is yet unknown
            if new or time - searched >= _STEP or math.prod(size) < _LARGE:
                searched, seen = time, tracker.update(time, picture, model.detect(picture, view))
                for track in (track for track in seen if track.odds >= model.threshold):
                    track.notes = track.notes or Shots()
                    track.notes.offer(time, picture, tuple(map(int, track.box)), track.odds, view)
            if watch:
                watch(Frame(time, picture), [track for track in seen if track.number])
    except VideoError:
        yield from ended(None)
        raise
    yield from ended(None)
