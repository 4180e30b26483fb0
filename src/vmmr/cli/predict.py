"""`vmmr predict`: an answer for each photo and each pass in a video, in the order given."""

import os
import sys
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple, NoReturn

import numba  # noqa: F401 (from deep in a chain of imports, it takes a tenth of a second longer)
import numpy as np

import vmmr
from vmmr.cli.inputs import Input, expand
from vmmr.cli.printing import Line, printer
from vmmr.cli.saving import Crops, as_jpeg, save_new
from vmmr.data.boxes import Region, cut
from vmmr.data.images import read_image
from vmmr.data.scenes import NO_DETECTOR
from vmmr.errors import ImageError
from vmmr.forks import Workers
from vmmr.recognizer.recognizer import Recognizer
from vmmr.report.drawing import with_vehicles
from vmmr.report.progress import progress_bar
from vmmr.threads import as_they_come, in_order, usable_cores
from vmmr.video.names import redacted

_MANY = 24  # photos for each core, from which processes pay
_OF_A_PASS = ["track", "first_time", "last_time", "best_time"]


class Options(NamedTuple):
    crops: bool
    form: str
    expect: str | None
    region: Region | None
    rate: float | None
    draw: Path | None
    save: Path | None


class _Answer(NamedTuple):
    input: Input
    line: Line | None = None  # None for a video, which is read in its turn
    drawn: bytes = b""
    crops: tuple[np.ndarray, ...] = ()


def predict_all(path: Path, given: list[str], options: Options) -> int:
    """The exit status."""
    written = filter(None, [options.draw, options.save and options.save / "images"])
    inputs, piped = expand(given, list(written)), "-" in given
    known = [] if piped else list(inputs)
    model = vmmr.load(path)
    if not (options.crops or model.detector):
        print(NO_DETECTOR, file=sys.stderr)
    saved = Crops(options.save) if options.save else None
    more = ["verdict", "nearest"] * (options.expect is not None) + ["crop"] * bool(saved)
    more += _OF_A_PASS * (piped or any(each.is_video for each in known))
    boxes = bool(model.detector) and not options.crops
    show = printer(options.form, model.labels, more, boxes=boxes)
    answers, failed = _spread(partial(_answer, model, options=options), known, inputs), False
    with progress_bar("Naming vehicles", animate=not sys.stdout.isatty()) as progress:
        for done, answer in enumerate(answers, 1):
            if answer.line is not None:
                show(_saved(answer, options.draw, saved))
                failed |= "error" in answer.line
            else:
                from vmmr.cli.watch import Watch  # which loads the decoders

                watch = Watch(model, answer.input, options, saved)
                for line in watch.lines():
                    show(line)
                    failed |= "error" in line
                if watch.signal:
                    _leave(int(failed) if watch.live else 128 + watch.signal)
            if len(known) > 1:
                progress(done, len(known))
    return int(failed)


def _spread(
    answer: Callable[[Input], _Answer], known: list[Input], piped: Iterator[Input]
) -> Iterator[_Answer]:
    cores = usable_cores()
    if not known:
        return as_they_come(answer, piped, cores)
    if len(known) < _MANY * cores or any(each.is_video for each in known):
        return in_order(answer, known, cores)
    first = answer(known[0])  # which loads the kernels for all workers
    return chain([first], Workers(answer, cores).map(known[1:]))


def _answer(model: Recognizer, given: Input, options: Options) -> _Answer:
    if given.is_video:
        return _Answer(given)
    try:
        if os.path.isdir(given.source):  # noqa: PTH112
            raise ImageError("the folder holds no photos or videos.")
        frame = read_image(given.source)
        region = options.region.box(frame.shape[1::-1]) if options.region else None
    except ImageError as error:
        reason = str(error).removeprefix(f"{given.source}: ")
        source = given.source if os.path.lexists(given.source) else redacted(given.source)
        return _Answer(given, {"source": source, "error": reason})
    looks = [model.look(frame, region)] if options.crops else model.search(frame, region)
    vehicles = model.as_json(looks, options.expect)
    return _Answer(
        given,
        {"source": given.source, "vehicles": vehicles},
        as_jpeg(with_vehicles(frame, vehicles)) if options.draw else b"",
        tuple(cut(frame, look.box).copy() for look in looks if options.save),
    )


def _saved(answer: _Answer, draw: Path | None, saved: Crops | None) -> Line:
    assert answer.line
    name = answer.input.name
    if draw and answer.drawn:
        save_new(draw / name.with_suffix(".jpg"), answer.drawn)
    for number, crop in enumerate(answer.crops if saved else ()):
        vehicle = answer.line["vehicles"][number]
        vehicle["crop"] = saved and saved.add(f"{name.stem}-{number + 1}", crop, vehicle)
    return answer.line


def _leave(status: int) -> NoReturn:
    """At once, since a thread may be waiting in a library for a camera or for standard input."""
    sys.stdout.flush()
    os._exit(status)
