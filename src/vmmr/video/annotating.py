"""A copy of a video with each vehicle's box, track number and answer so far."""

from fractions import Fraction
from typing import Any, BinaryIO

import av

from vmmr.recognizer.recognizer import Recognizer
from vmmr.report.drawing import with_vehicles
from vmmr.video.sources import Frame
from vmmr.video.tracking import Track

_CLOCK = Fraction(1, 1000)
# In fragments, so that a file whose writer was killed still plays.
_CONTAINER = {"movflags": "frag_keyframe+empty_moov"}


class Annotator:
    """Writes H.264, at the size of the first frame."""

    def __init__(self, model: Recognizer, file: BinaryIO) -> None:
        self._model, self._container = model, av.open(file, "w", "mp4", options=_CONTAINER)
        self._stream: Any = None
        self._start, self._last = 0.0, -1

    def __call__(self, frame: Frame, tracks: list[Track]) -> None:
        assert frame.picture is not None
        if not self._stream:
            self._start, (height, width) = frame.time, frame.picture.shape[:2]
            self._stream = self._container.add_stream("libx264", 25, {"preset": "veryfast"})
            codec = self._stream.codec_context
            codec.width, codec.height = width + width % 2, height + height % 2
            codec.time_base = _CLOCK
        vehicles = [self._so_far(track, frame.time) for track in tracks]
        picture = av.VideoFrame.from_ndarray(with_vehicles(frame.picture, vehicles), "bgr24")
        self._last = max(round((frame.time - self._start) / _CLOCK), self._last + 1)
        picture.pts, picture.time_base = self._last, _CLOCK
        self._container.mux(self._stream.encode(picture))

    def close(self) -> None:
        if self._stream:
            self._container.mux(self._stream.encode())
        self._container.close()

    def _so_far(self, track: Track, time: float) -> dict[str, Any]:
        (vehicle,) = self._model.as_json([track.notes.pooled(self._model)])
        box, label = tuple(map(int, track.expected(time))), f"{track.number}: {vehicle['label']}"
        return vehicle | {"box": box, "label": label}
