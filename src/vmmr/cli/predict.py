"""`vmmr predict`: an answer for each photo, in the order given."""

import json
import sys
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

import vmmr
from vmmr.cli.draw import drawn, save_new
from vmmr.data.boxes import Box, cut
from vmmr.data.images import find_images, read_image
from vmmr.errors import ImageError
from vmmr.recognizer.recognizer import Recognizer
from vmmr.report.cells import CsvWriter
from vmmr.report.notes import NO_DETECTOR
from vmmr.report.progress import progress_bar
from vmmr.threads import in_order, usable_cores
from vmmr.vehicle import Vehicle, Verdict

Line = dict[str, Any]  # what `--format jsonl` prints for one input

_CSV = ["source", "x1", "y1", "x2", "y2", "label", "known", "confidence", "best_class"]
_CSV += ["make", "make_confidence", "type", "box_confidence"]
_BOX = 21  # characters in the table


def predict_all(
    path: Path, inputs: list[Path], *, crops: bool, form: str, expect: str | None, draw: Path | None
) -> bool:
    """Whether every input could be read."""
    model = vmmr.load(path)
    if not (crops or model.detector):
        print(NO_DETECTOR, file=sys.stderr)
    sources = [pair for each in inputs for pair in _photos(each, draw)]
    detecting = bool(model.detector) and not crops
    show, failed = _printer(form, model, checking=expect is not None, boxes=detecting), False

    def answer(source: Path) -> tuple[Line, bytes]:
        if source.is_dir():
            return {"source": str(source), "error": "the folder holds no photos."}, b""
        try:
            frame = read_image(source)
        except ImageError as error:
            return {"source": str(source), "error": str(error).removeprefix(f"{source}: ")}, b""
        vehicles, verdicts = _examine(model, frame, expect, detecting=detecting)
        found = [asdict(each) | _said(each, verdicts.get(each.box)) for each in vehicles]
        return {"source": str(source), "vehicles": found}, drawn(frame, vehicles) if draw else b""

    answers = in_order(answer, (source for source, _ in sources), usable_cores())
    with progress_bar("Naming vehicles", animate=not sys.stdout.isatty()) as progress:
        for done, (line, picture) in enumerate(answers):
            if draw and picture:
                save_new(draw, sources[done][1], picture)
            show(line)
            failed |= "error" in line
            progress(done + 1, len(sources))
    return not failed


def _photos(given: Path, draw: Path | None) -> list[tuple[Path, Path]]:
    """Each with its name from `given` on. What an earlier run drew there is no input."""
    photos = find_images(given) if given.is_dir() else []
    if (
        draw
        and (inside := draw.resolve()) != given.resolve()
        and inside.is_relative_to(given.resolve())
    ):
        drawn_in = given / inside.relative_to(given.resolve())
        photos = [photo for photo in photos if not photo.is_relative_to(drawn_in)]
    return [(photo, photo.relative_to(given)) for photo in photos] or [(given, Path(given.name))]


def _examine(
    model: Recognizer, frame: np.ndarray, expect: str | None, *, detecting: bool
) -> tuple[list[Vehicle], dict[Box, Verdict]]:
    """The vehicles, and the verdict on each one's box if there is a claim."""
    if expect is None:
        return model.predict(frame) if detecting else [model.classify(frame)], {}
    if not detecting:
        verdict = model.verify(frame, expect)
        return [verdict.vehicle], {verdict.vehicle.box: verdict}
    vehicles = model.predict(frame)
    return vehicles, {each.box: model.verify(cut(frame, each.box), expect) for each in vehicles}


def _said(vehicle: Vehicle, verdict: Verdict | None) -> Line:
    if verdict is None:
        return {}
    doubtful = vehicle.box_confidence is not None and vehicle.box_confidence < 0.5
    return {"verdict": "cannot tell" if doubtful else verdict.answer, "nearest": verdict.nearest}


def _printer(
    form: str, model: Recognizer, *, checking: bool, boxes: bool
) -> Callable[[Line], None]:
    if form == "jsonl":
        return lambda line: print(json.dumps(line))
    if form == "csv":
        writer = CsvWriter(sys.stdout, [*_CSV, *["verdict", "nearest"] * checking, "error"])
        return lambda line: _print_csv(writer, line)
    width = max(map(len, model.labels))
    more = "VERDICT      " * checking + "BOX".ljust(_BOX) * boxes
    print(f"{'LABEL':{width}}  CONFIDENCE  {more}SOURCE")
    return lambda line: _print_table(width, line, checking=checking, boxes=boxes)


def _print_csv(writer: CsvWriter, line: Line) -> None:
    if not line.get("vehicles"):
        writer.write(line)
    for vehicle in line.get("vehicles", []):
        box = dict(zip(("x1", "y1", "x2", "y2"), vehicle["box"], strict=True))
        writer.write(line | vehicle | box | {"best_class": vehicle["candidates"][0]["label"]})


def _print_table(width: int, line: Line, *, checking: bool, boxes: bool) -> None:
    if "error" in line:
        print(f"Error: {line['source']}: {line['error']}", file=sys.stderr)
    elif not line["vehicles"]:
        print(f"{'no vehicle':{width + 14 + 13 * checking + _BOX}}{line['source']}")
    for vehicle in line.get("vehicles", []):
        box = ",".join(map(str, vehicle["box"])).ljust(_BOX) * boxes
        verdict = f"{vehicle['verdict']:13}" if "verdict" in vehicle else ""
        remarks = [vehicle["type"]] if vehicle["type"] else []
        if not vehicle["known"]:
            remarks.append(f"most like {vehicle['candidates'][0]['label']}")
            if vehicle["make"]:
                remarks.append(f"make {vehicle['make']} {vehicle['make_confidence']:.0%}")
        if vehicle.get("nearest"):
            remarks.append(f"no such class; the nearest name is {vehicle['nearest']}")
        aside = f"  ({', '.join(remarks)})" if remarks else ""
        start = f"{vehicle['label']:{width}}  {vehicle['confidence']:10.1%}"
        print(f"{start}  {verdict}{box}{line['source']}{aside}")
