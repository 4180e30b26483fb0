"""dlib's HOG detector, trained on the same frames and boxes as vmmr's."""

from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree

import cv2
import dlib
import numpy as np

from vmmr.data.scan import load_frame
from vmmr.data.scenes import Scene
from vmmr.detect.frames import sizes_of
from vmmr.detect.matching import Detections
from vmmr.detect.overlap import as_boxes, centres, peaks, sides


class Dlib:
    """Frames are scaled by `scale` for training and by `search_scale` for the search.

    One of dlib's filters has one aspect. So boxes are split into `shapes` groups, and each filter
    learns its group's, reshaped to their median, while it ignores the others and those too small.
    """

    def __init__(
        self,
        scenes: Sequence[Scene],
        scratch: Path,
        *,
        scale: float,
        window: int,
        shapes: int = 1,
        search_scale: float | None = None,
        least: float = 0.0,
        border: int = 0,
    ) -> None:
        self._scale, self._least, self._filters = search_scale or scale, least, []
        self._border = border  # pixels around a frame, without which boxes at its edge are missed
        scratch.mkdir(exist_ok=True)
        for number, scene in enumerate(scenes):
            grey = _scaled(load_frame(scene.path, scene.photo), scale, border)
            cv2.imwrite(str(scratch / f"{number}.bmp"), grey)
        boxes = [scale * as_boxes(scene.boxes) + border for scene in scenes]
        aspects = np.divide(*sides(np.concatenate(boxes)).T)
        cuts = np.quantile(aspects, np.linspace(0, 1, 2 * shapes + 1))
        options = dlib.simple_object_detector_training_options()
        options.C, options.num_threads, options.upsample_limit = 5, 2, 0
        options.add_left_right_image_flips, options.detection_window_size = True, window**2
        for low, aspect, high in zip(cuts[:-1:2], cuts[1::2], cuts[2::2], strict=True):
            _write_boxes(scratch / "boxes.xml", boxes, (low, aspect, high), window)
            dlib.train_simple_object_detector(
                str(scratch / "boxes.xml"), str(scratch / "svm"), options
            )
            self._filters.append(dlib.fhog_object_detector(str(scratch / "svm")))

    def __call__(self, frame: np.ndarray) -> Detections:
        grey = _scaled(frame, self._scale, self._border)
        found, scores, _ = dlib.fhog_object_detector.run_multiple(
            self._filters, grey, 0, self._least
        )
        boxes = as_boxes([(r.left(), r.top(), r.right() + 1, r.bottom() + 1) for r in found])
        ranked = Detections.ranked(
            (boxes - self._border) / self._scale, np.array(scores), *frame.shape[:2]
        )
        kept = peaks(as_boxes(ranked.boxes), 0.35, 100)
        return Detections(ranked.boxes[kept], ranked.confidence[kept])


def _scaled(frame: np.ndarray, scale: float, border: int) -> np.ndarray:
    grey = cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY)
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
    grey = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=method)
    return np.pad(grey, border, "edge") if border else grey


def _write_boxes(
    path: Path, frames: list[np.ndarray], aspects: tuple[float, ...], window: int
) -> None:
    low, aspect, high = aspects
    dataset = ElementTree.Element("dataset")
    images = ElementTree.SubElement(dataset, "images")
    for number, boxes in enumerate(frames):
        own, sizes = np.divide(*sides(boxes).T), sizes_of(boxes)
        wanted = (low <= own) & (own <= high) & (sizes >= window)
        if wanted.any():
            image = ElementTree.SubElement(images, "image", file=f"{number}.bmp")
            reshaped = np.where(
                wanted[:, None], sizes[:, None] * aspect ** np.array([0.5, -0.5]), sides(boxes)
            )
            for values, taught in zip(
                np.c_[centres(boxes) - reshaped / 2, reshaped], wanted, strict=True
            ):
                cells = dict(
                    zip(
                        ("left", "top", "width", "height"),
                        map(str, values.round().astype(int)),
                        strict=True,
                    )
                )
                ElementTree.SubElement(image, "box", cells | ({} if taught else {"ignore": "1"}))
    ElementTree.ElementTree(dataset).write(path)
