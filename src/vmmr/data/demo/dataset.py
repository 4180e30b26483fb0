"""Which vehicles the demo set holds, and its files."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from vmmr.data.demo.designs import MODELS_PER_MAKE, Design, design
from vmmr.data.demo.road import draw_frame

_COLUMNS = ("path", "label", "make", "split", "x1", "y1", "x2", "y2")
_MODELS = {
    "Aldervane": ("Lumo", "Serrin"),
    "Brontic": ("Tarn", "Vessa"),
    "Corvane": ("Ridgel", "Portan"),
    "Dravelle": ("Ondine", "Quill"),
}
_KNOWN_FRAMES = {"train": 20, "test": 10}
# Design numbers, a frame each. No unknown test vehicle is of a make that training has seen.
_UNKNOWN_DESIGNS = {"train": range(100, 120), "test": range(200, 215)}


@dataclass(frozen=True)
class _Sighting:
    design: Design
    label: str
    make: str
    split: str


def write_demo(folder: Path, *, seed: int = 0) -> Path:
    """Write `images/` and `labels.csv` into `folder`, and return the path of the latter."""
    (folder / "images").mkdir(parents=True, exist_ok=True)
    rows = []
    for index, sighting in enumerate(_sightings()):
        frame, box = draw_frame(sighting.design, np.random.default_rng([seed, index]))
        path = f"images/{index:04d}.jpg"
        _, jpeg = cv2.imencode(".jpg", frame, [cv2.IMWRITE_JPEG_QUALITY, 85])
        (folder / path).write_bytes(jpeg.tobytes())
        rows.append((path, sighting.label, sighting.make, sighting.split, *box))
    table = folder / "labels.csv"
    with table.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([_COLUMNS, *rows])
    return table


def _sightings() -> Iterator[_Sighting]:
    for make_number, (make, models) in enumerate(_MODELS.items()):
        for number, model in enumerate(models, start=make_number * MODELS_PER_MAKE):
            for split, count in _KNOWN_FRAMES.items():
                yield from [_Sighting(design(number), f"{make} {model}", make, split)] * count
    for label, heavy in (("unknown_light", False), ("unknown_heavy", True)):
        for split, numbers in _UNKNOWN_DESIGNS.items():
            yield from (_Sighting(design(n, heavy=heavy), label, "", split) for n in numbers)
