"""The detector on real frames: what the benchmark prints, and the tests hold to its targets."""

import csv
from collections.abc import Callable, Sequence
from pathlib import Path

import cv2
import numpy as np

from benchmarks.measure import find_images
from vmmr.classify.metrics import Share
from vmmr.data.dataset import read_dataset
from vmmr.data.images import read_image
from vmmr.data.scan import load_frame, scan
from vmmr.data.scenes import Scene, scenes_of
from vmmr.detect.matching import Detections, average_precision, match
from vmmr.detect.overlap import iou
from vmmr.recognizer.recognizer import Recognizer
from vmmr.threads import in_order

Detect = Callable[[np.ndarray], Detections]


def scenes_in(dataset: Path, *, tested: bool) -> list[Scene]:
    found = scenes_of(scan(read_dataset(dataset), None, threads=2))
    return [scene for scene in found if scene.tested == tested]


def detections(detect: Detect, scenes: Sequence[Scene], threads: int = 2) -> list[Detections]:
    return list(in_order(lambda s: detect(load_frame(s.path, s.photo)), scenes, threads))


def main_car_found(found: Sequence[Detections], scenes: Sequence[Scene]) -> Share:
    """The frames whose surest box overlaps the true one by 0.7."""
    pairs = zip(found, scenes, strict=True)
    return Share.of(np.array([iou(f.boxes[:1], scene.boxes).sum() >= 0.7 for f, scene in pairs]))


def precision_of(found: Sequence[Detections], scenes: Sequence[Scene]) -> float:
    matches = [match(f.boxes, s.boxes, s.ignored) for f, s in zip(found, scenes, strict=True)]
    confidence = np.concatenate([each.confidence for each in found])
    return average_precision(confidence, np.concatenate(matches), sum(len(s.boxes) for s in scenes))


def false_vehicles(photos: Path, model: Recognizer) -> Share:
    return Share.of(np.array([bool(model.predict(p)) for p in find_images(photos / "backgrounds")]))


def write_placed(photos: Path, folder: Path) -> Path:
    """`frontal`, each frame scaled 0.5 to 1 times and put anywhere on a 960 x 720 background.

    Training and test frames have different backgrounds.
    """
    rng, backgrounds = np.random.default_rng(0), find_images(photos / "backgrounds")
    folder.mkdir(parents=True)
    rows = [("path", "label", "split", "x1", "y1", "x2", "y2")]
    for tested in (False, True):
        for scene in scenes_in(photos / "frontal/labels.csv", tested=tested):
            canvas = cv2.resize(read_image(rng.choice(backgrounds[tested::2])), (960, 720))
            scale, frame = rng.uniform(0.5, 1), load_frame(scene.path, scene.photo)
            frame = cv2.resize(frame, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
            y, x = rng.integers(np.subtract(canvas.shape[:2], frame.shape[:2]) + 1)
            canvas[y : y + frame.shape[0], x : x + frame.shape[1]] = frame
            cv2.imwrite(str(folder / f"{len(rows)}.jpg"), canvas)
            box = np.rint(np.multiply(scene.boxes[0], scale) + np.tile((x, y), 2)).astype(int)
            rows.append((f"{len(rows)}.jpg", "car", "test" if tested else "train", *box))
    with (folder / "labels.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    return folder / "labels.csv"


def write_one_class(dataset: Path, path: Path) -> Path:
    """The dataset's boxes, all labelled `vehicle`."""
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(("path", "label", "split", "x1", "y1", "x2", "y2"))
        for crop in scan(read_dataset(dataset), None, threads=2).crops:
            writer.writerow((crop.path, "vehicle", crop.split, *crop.box))
    return path
