"""`vmmr predict` on one video or stream."""

import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing
from typing import TYPE_CHECKING, Any

from vmmr.cli.inputs import Input
from vmmr.cli.printing import Line
from vmmr.cli.saving import Crops, new_file
from vmmr.errors import ImageError, VideoError
from vmmr.recognizer.recognizer import Recognizer
from vmmr.recognizer.warming import warm_up
from vmmr.report.progress import progress_bar
from vmmr.video.annotating import Annotator
from vmmr.video.names import is_url, redacted
from vmmr.video.passes import passes
from vmmr.video.sources import Frame, Video

if TYPE_CHECKING:
    from vmmr.cli.predict import Options

_SIGNALS = (signal.SIGINT, signal.SIGTERM)


class Watch:
    def __init__(
        self, model: Recognizer, given: Input, options: "Options", saved: Crops | None
    ) -> None:
        self._model, self._given, self._options, self._saved = model, given, options, saved
        self._stop = threading.Event()
        self.live, self.signal = False, 0  # the one that stopped it

    def lines(self) -> Iterator[Line]:
        """One for each pass as it ends; but as JSON, a recording is one line like any input."""
        source = self._given.source
        line: Line = {"source": redacted(source) if is_url(source) else source}
        held, shown, error = [], False, {}
        before = [signal.signal(number, self._interrupt) for number in _SIGNALS]
        try:
            for vehicle in self._vehicles():
                if shown := self.live or self._options.form != "jsonl":
                    yield line | {"vehicles": [vehicle]}
                else:
                    held.append(vehicle)
        except (VideoError, ImageError) as fault:
            error = {"error": str(fault)}
        finally:
            for number, handler in zip(_SIGNALS, before, strict=True):
                signal.signal(number, handler)
        if held or not (error or shown or self.live):
            yield line | {"vehicles": held} | error
        elif error:
            yield line | error

    def _interrupt(self, number: int, _: Any) -> None:
        """The first ends the open tracks, and a second the process."""
        self.signal = number
        self._stop.set()
        for each in _SIGNALS:
            signal.signal(each, signal.SIG_DFL)

    def _vehicles(self) -> Iterator[Line]:
        model, options, name = self._model, self._options, self._given.name
        if options.crops or not model.detector:
            raise VideoError("a video needs a model with a detector, and no --crops.")
        if is_url(self._given.source):
            warm_up(model)  # or the first vehicle would pass while the kernels load
        video = Video(self._given.source, self._stop)
        self.live = video.live
        with ExitStack() as stack:
            annotate = None
            if options.draw:
                file = stack.enter_context(new_file(options.draw / name.with_suffix(".mp4")))
                annotate = stack.enter_context(closing(Annotator(model, file)))
            for each in passes(model, self._frames(video), options.region, annotate):
                (vehicle,) = model.as_json([each.look], options.expect)
                vehicle["track"] = each.track
                for key in ("first_time", "last_time", "best_time"):
                    vehicle[key] = round(getattr(each, key), 3)
                if self._saved:
                    moment = time.strftime("%Y-%m-%dT%H-%M-%S", time.localtime(each.best_time))
                    stem = moment if self.live else name.stem
                    vehicle["crop"] = self._saved.add(f"{stem}-{each.track}", each.crop, vehicle)
                yield vehicle

    def _frames(self, video: Video) -> Iterator[Frame]:
        task = f"Seconds of {self._given.name}"
        with progress_bar(task, animate=not sys.stdout.isatty()) as progress:
            for frame in video.frames(self._options.rate):
                yield frame
                if video.duration:
                    progress(round(frame.time), round(video.duration))
