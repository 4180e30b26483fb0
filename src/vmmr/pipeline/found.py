"""Detections as the cache holds them: those of all a shard's frames, end to end."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from vmmr import store
from vmmr.data.boxes import Box
from vmmr.detect.labelling import main_vehicle
from vmmr.detect.matching import Detections
from vmmr.pipeline.artifacts import opened, write


def write_detections(path: Path, photos: list[str], found: list[Detections]) -> None:
    boxes, confidence = map(np.concatenate, zip(*found, strict=True))
    ends = np.cumsum([len(each.boxes) for each in found])
    write(path, photos=photos, ends=ends, boxes=boxes, confidence=confidence)


def read_detections(paths: Iterable[Path]) -> dict[str, Detections]:
    """By the photo's digest."""
    found: dict[str, Detections] = {}
    for path in paths:
        with opened(path) as file:
            columns = (np.split(file[name][()], file["ends"][:-1]) for name in Detections._fields)
            found |= zip(store.get(file, "photos", list), map(Detections, *columns), strict=True)
    return found


def main_vehicles(paths: Iterable[Path]) -> dict[str, Box | str]:
    return {photo: main_vehicle(found) for photo, found in read_detections(paths).items()}
