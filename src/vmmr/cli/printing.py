"""The three forms in which `vmmr predict` prints its answers."""

import json
import sys
import time
from collections.abc import Callable
from typing import Any

from vmmr.report.cells import CsvWriter

Line = dict[str, Any]  # what `--format jsonl` prints for one input

_CSV = ["source", "x1", "y1", "x2", "y2", "label", "known", "confidence", "best_class"]
_CSV += ["make", "make_confidence", "type", "box_confidence"]
_CONFIDENCE, _VERDICT, _BOX = 14, 13, 21  # characters in the table, with the spaces around
_LIVE = 1e9  # a larger time is Unix time


def printer(
    form: str, labels: list[str], more: list[str], *, boxes: bool
) -> Callable[[Line], None]:
    """`more` has the keys that a vehicle may have beyond its own."""
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    if form == "jsonl":
        return lambda line: print(json.dumps(line))
    if form == "csv":
        writer = CsvWriter(sys.stdout, [*_CSV, *more, "error"])
        return lambda line: _print_csv(writer, line)
    width, checking = max(map(len, labels)), "verdict" in more
    between = "VERDICT".ljust(_VERDICT) * checking + "BOX".ljust(_BOX) * boxes
    print(f"{'LABEL':{width}}  CONFIDENCE  {between}SOURCE")
    return lambda line: _print_table(width, line, checking=checking, boxes=boxes)


def _print_csv(writer: CsvWriter, line: Line) -> None:
    if not line.get("vehicles"):
        writer.write(line)
    for vehicle in line.get("vehicles", []):
        box = dict(zip(("x1", "y1", "x2", "y2"), vehicle["box"], strict=True))
        times = {key: f"{vehicle[key]:.3f}" for key in vehicle if key.endswith("_time")}
        best = {"best_class": vehicle["candidates"][0]["label"]}
        writer.write(line | vehicle | box | times | best)


def _print_table(width: int, line: Line, *, checking: bool, boxes: bool) -> None:
    if "error" in line:
        print(f"Error: {line['source']}: {line['error']}", file=sys.stderr)
    elif not line["vehicles"]:
        print(f"{'no vehicle':{width + _CONFIDENCE + _VERDICT * checking + _BOX}}{line['source']}")
    for vehicle in line.get("vehicles", []):
        box = ",".join(map(str, vehicle["box"])).ljust(_BOX) * boxes
        verdict = vehicle["verdict"].ljust(_VERDICT) if "verdict" in vehicle else ""
        start = f"{vehicle['label']:{width}}  {vehicle['confidence']:10.1%}"
        remarks = _remarks(vehicle)
        print(f"{start}  {verdict}{box}{line['source']}" + (f"  ({remarks})" if remarks else ""))


def _remarks(vehicle: Line) -> str:
    remarks = [vehicle["type"]] if vehicle["type"] else []
    if "track" in vehicle:
        span = " to ".join(_clock(vehicle[key]) for key in ("first_time", "last_time"))
        remarks.insert(0, f"track {vehicle['track']}, {span}")
    if not vehicle["known"]:
        remarks.append(f"most like {vehicle['candidates'][0]['label']}")
        if vehicle["make"]:
            remarks.append(f"make {vehicle['make']} {vehicle['make_confidence']:.0%}")
    if vehicle.get("nearest"):
        remarks.append(f"no such class; the nearest name is {vehicle['nearest']}")
    return ", ".join(remarks)


def _clock(seconds: float) -> str:
    if seconds > _LIVE:
        return time.strftime("%H:%M:%S", time.localtime(seconds))
    return "{:.0f}:{:04.1f}".format(*divmod(round(seconds, 1), 60))
