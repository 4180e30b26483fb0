"""The frames of a recording, all of them, and of a live stream, the latest."""

import sys
import threading
import time
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from vmmr.data.images import MAX_MEGAPIXELS
from vmmr.errors import VideoError
from vmmr.video.names import is_url, redacted

_STALL = 5.0  # seconds without data, after which a stream is opened again
_RETRY = (0.5, 1, 2, 4)  # seconds between the attempts, and then the last for ever
_WAITING = 2  # frames of a live stream: an older one is dropped
_TICK = 0.2
_ENDLESS = 2**31 - 1  # bytes, as some cameras promise
_STREAMING = {"rtsp_transport": "tcp", "analyzeduration": "500000", "fpsprobesize": "0"}


class Frame(NamedTuple):
    time: float  # seconds from a recording's start, or Unix time
    picture: np.ndarray | None  # upright BGR; None while a stream has stalled


class Video:
    """A file or a URL. A URL is live unless it tells its duration or its size."""

    def __init__(self, name: str, stop: threading.Event) -> None:
        self._name, self._stop, self._converter = name, stop, VideoReformatter()
        self._container = self._open()
        self.live = is_url(name) and not (
            self._container.duration or 0 < (self._container.size or 0) < _ENDLESS
        )
        self.duration = (self._container.duration or 0) / av.time_base

    def frames(self, rate: float | None = None) -> Iterator[Frame]:
        """At most `rate` a second."""
        due, step = -np.inf, 1 / rate if rate else 0
        for moment, frame in self._latest() if self.live else self._recorded():
            if frame is None:
                yield Frame(moment, None)
            elif moment >= due - 0.1 * step:
                due = max(due, moment - step / 2) + step
                picture = self._converter.reformat(frame, format="bgr24", threads=1).to_ndarray()
                yield Frame(moment, np.ascontiguousarray(np.rot90(picture, frame.rotation // 90)))

    def _open(self) -> Any:
        url = is_url(self._name)
        try:
            container = av.open(
                self._name if url else str(Path(self._name).absolute()),  # or a : makes it a URL
                timeout=(2 * _STALL, _STALL) if url else None,
                options=_STREAMING if url else {},
            )
        except av.FFmpegError as error:
            raise VideoError(f"it cannot be opened as a video: {error.strerror}.") from None
        if not (container.streams.video and (codec := container.streams.video[0].codec_context)):
            container.close()
            raise VideoError("it holds no video that can be decoded.")
        codec.options = {"max_pixels": str(MAX_MEGAPIXELS * 10**6)}
        return container

    def _recorded(self) -> Iterator[tuple[float, Any]]:
        """A damaged stretch is skipped, and reported after all the rest."""
        with self._container as container:
            stream, moment, shift = container.streams.video[0], None, 0.0
            faults: list[str] = []
            stream.codec_context.thread_type = "AUTO"
            step = 1 / float(stream.guessed_rate or 25)
            try:
                for frame in self._decoded(container, faults):
                    following = 0.0 if moment is None else moment + step
                    # Files that were joined start their clocks anew, and raw ones have none.
                    if frame.time is None or moment is None or frame.time + shift <= moment:
                        shift = following - (frame.time or 0)
                    yield (moment := (frame.time or 0) + shift), frame
            except av.FFmpegError as error:
                faults.append(error.strerror)
            alone = self.duration if len(container.streams) == 1 else 0  # sound may last longer
            promised = float((stream.duration or 0) * stream.time_base) or alone
        if not self._stop.is_set() and (faults or moment is None or moment < promised - 2 - step):
            reason = faults[0] if faults else "it ends early"
            raise VideoError(f"it is damaged ({reason}). It was read to {moment or 0:.1f} s.")

    def _decoded(self, container: Any, faults: list[str]) -> Iterator[Any]:
        for packet in container.demux(video=0):
            if self._stop.is_set():
                return
            if packet.is_corrupt:
                faults[:] = ["data is missing"]
            try:
                yield from packet.decode()
            except av.InvalidDataError as error:
                faults[:] = [error.strerror]

    def _latest(self) -> Iterator[tuple[float, Any]]:
        waiting: deque[tuple[float, Any]] = deque(maxlen=_WAITING)
        arrived = threading.Event()
        # A clock that is set while the stream runs must not tear its tracks.
        epoch = time.time() - time.monotonic()

        def receive() -> None:
            for frame in self._unending():
                waiting.append((epoch + time.monotonic(), frame))
                arrived.set()

        (reader := threading.Thread(target=receive, daemon=True)).start()
        last = time.time(), None
        while not self._stop.is_set():
            arrived.clear()
            if waiting:
                yield (last := waiting.popleft())
            elif not reader.is_alive() and not self._stop.is_set():
                raise VideoError("its reader has stopped.")
            elif not arrived.wait(_TICK) and epoch + time.monotonic() - last[0] > _STALL:
                yield epoch + time.monotonic(), None
        reader.join(_TICK)

    def _unending(self) -> Iterator[Any]:
        container, failures, name = self._container, 0, redacted(self._name)
        while not self._stop.is_set():
            reason = "it ended."
            try:
                with container or self._open() as opened:
                    for frame in self._decoded(opened, []):
                        if failures:
                            print(f"{name} is back.", file=sys.stderr)
                        failures = 0
                        yield frame
            except (av.FFmpegError, VideoError) as error:
                cause = getattr(error, "strerror", None) or str(error)
                reason = "it stalled." if isinstance(error, av.ExitError) else cause
            if not (failures or self._stop.is_set()):
                print(f"Reconnecting to {name}: {reason}", file=sys.stderr)
            self._stop.wait(_RETRY[min(failures, len(_RETRY) - 1)])
            container, failures = None, failures + 1
