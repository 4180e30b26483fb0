"""A pretrained network as the detector."""

from dataclasses import dataclass

import cv2
import numpy as np

from vmmr.detect.matching import Detections
from vmmr.detect.overlap import peaks
from vmmr.features.runtime import Session, as_pixels

_SAME = 0.7  # the overlap of two boxes of one vehicle, which may be both a car and a truck
_ENOUGH = 480  # pixels: enlarging a frame beyond this costs much time and finds little more
_NO_CHANCE = 0.02


@dataclass(frozen=True)
class Network:
    """From (1, 3, height, width) RGB in 0 to 1, to (n, 4) boxes in 0 to 1 and (n,) confidences."""

    graph: np.ndarray  # the bytes of an ONNX file
    size: np.ndarray  # (2,) the shorter side and the most for the longer; or height and width
    stretch: bool  # whether it is the latter

    def is_consistent(self) -> bool:
        return self.size.shape == (2,) and 0 < self.size.min() <= self.size.max() <= 4096


class NetworkDetector:
    def __init__(self, network: Network) -> None:
        self._session = Session(network.graph)
        self._size, self._stretch = network.size, network.stretch

    def __call__(self, frame: np.ndarray) -> Detections:
        shape = np.array(frame.shape[:2])
        factor = min(*self._size / np.sort(shape), max(_ENOUGH / shape.min(), 1))
        height, width = self._size if self._stretch else np.maximum(np.rint(shape * factor), 32)
        method = cv2.INTER_AREA if factor < 1 else cv2.INTER_LINEAR
        picture = cv2.resize(frame, (int(width), int(height)), interpolation=method)
        boxes, confidence = self._session(as_pixels([picture]))
        boxes = boxes * np.tile(shape[::-1], 2)
        found = Detections.ranked(boxes, confidence, *shape).above(_NO_CHANCE)
        kept = peaks(found.boxes.astype(float), _SAME, len(found.boxes))
        return Detections(found.boxes[kept], found.confidence[kept])
