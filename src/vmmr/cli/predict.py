"""`vmmr predict`: an answer for each photo, in the order given."""

import json
import sys
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import vmmr
from vmmr.data.images import find_images
from vmmr.errors import ImageError
from vmmr.recognizer.recognizer import Recognizer
from vmmr.report.cells import CsvWriter
from vmmr.report.notes import NO_DETECTOR
from vmmr.report.progress import progress_bar
from vmmr.threads import in_order, usable_cores

Line = dict[str, Any]  # what `--format jsonl` prints for one input

_CSV = ["source", "x1", "y1", "x2", "y2", "label", "known", "confidence", "best_class"]
_CSV += ["make", "make_confidence", "type"]


def predict_all(
    path: Path, inputs: list[Path], *, crops: bool, form: str, expect: str | None
) -> bool:
    """Whether every input could be read."""
    model = vmmr.load(path)
    if not crops:
        print(NO_DETECTOR, file=sys.stderr)
    sources = [
        photo for each in inputs for photo in ((each.is_dir() and find_images(each)) or [each])
    ]
    show, failed = _printer(form, model, checking=expect is not None), False
    lines = in_order(lambda source: _answer(model, source, expect), sources, usable_cores())
    with progress_bar("Naming vehicles", animate=not sys.stdout.isatty()) as progress:
        for done, line in enumerate(lines, 1):
            show(line)
            failed |= "error" in line
            progress(done, len(sources))
    return not failed


def _answer(model: Recognizer, source: Path, expect: str | None) -> Line:
    if source.is_dir():
        return {"source": str(source), "error": "the folder holds no photos."}
    try:
        if expect is None:
            vehicle = asdict(model.classify(source))
        else:
            verdict = model.verify(source, expect)
            vehicle = asdict(verdict.vehicle) | {
                "verdict": verdict.answer,
                "nearest": verdict.nearest,
            }
    except ImageError as error:
        return {"source": str(source), "error": str(error).removeprefix(f"{source}: ")}
    return {"source": str(source), "vehicles": [vehicle]}


def _printer(form: str, model: Recognizer, *, checking: bool) -> Callable[[Line], None]:
    if form == "jsonl":
        return lambda line: print(json.dumps(line))
    if form == "csv":
        writer = CsvWriter(sys.stdout, [*_CSV, *["verdict", "nearest"] * checking, "error"])
        return lambda line: _print_csv(writer, line)
    width = max(map(len, model.labels))
    print(f"{'LABEL':{width}}  CONFIDENCE  {'VERDICT      ' * checking}SOURCE")
    return lambda line: _print_table(width, line)


def _print_csv(writer: CsvWriter, line: Line) -> None:
    if "error" in line:
        writer.write(line)
    for vehicle in line.get("vehicles", []):
        box = dict(zip(("x1", "y1", "x2", "y2"), vehicle["box"], strict=True))
        writer.write(line | vehicle | box | {"best_class": vehicle["candidates"][0]["label"]})


def _print_table(width: int, line: Line) -> None:
    if "error" in line:
        print(f"Error: {line['source']}: {line['error']}", file=sys.stderr)
    for vehicle in line.get("vehicles", []):
        verdict = f"{vehicle['verdict']:13}" if "verdict" in vehicle else ""
        remarks = []
        if not vehicle["known"]:
            remarks.append(f"most like {vehicle['candidates'][0]['label']}")
            if vehicle["make"]:
                remarks.append(f"make {vehicle['make']} {vehicle['make_confidence']:.0%}")
        if vehicle.get("nearest"):
            remarks.append(f"no such class; the nearest name is {vehicle['nearest']}")
        aside = f"  ({', '.join(remarks)})" if remarks else ""
        start = f"{vehicle['label']:{width}}  {vehicle['confidence']:10.1%}"
        print(f"{start}  {verdict}{line['source']}{aside}")
