"""Frames as training holds them, and the scale at which any frame is searched."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from vmmr.detect.overlap import areas, as_boxes
from vmmr.detect.pyramid import CELL, OCTAVE, Pyramid, cell_size
from vmmr.features.preprocess import halved

TINY = 14  # units: no filter can find a smaller vehicle
_MOST_DETAIL = 3  # how many times wider than a training frame one may be, and not be scaled down


class Frame(NamedTuple):
    """Boxes are in the units of the frame's pyramid."""

    grey: np.ndarray
    zoom: float
    boxes: np.ndarray  # (n, 4) vehicles
    ignored: np.ndarray  # (m, 4) regions that count neither way

    def pyramid(self) -> Pyramid:
        return Pyramid(self.grey, self.zoom)

    def reduced(self, level: int) -> "Frame":
        """Without the detail that neither roots from `level` upwards nor their parts look at."""
        frame = self
        while cell_size(level - OCTAVE) / frame.zoom >= 2 * CELL[1] and min(frame.grey.shape) > 1:
            frame = frame._replace(grey=halved(frame.grey), zoom=2 * frame.zoom)
        return frame

    def patch(self, box: np.ndarray, growth: float | np.ndarray) -> np.ndarray:
        """The pixels of a box that has grown about its centre. The frame's edge is repeated."""
        size = np.ceil((box[2:] - box[:2]) * growth / self.zoom).astype(int)
        centre = (box[2:] + box[:2]) / 2 / self.zoom - 0.5
        return cv2.getRectSubPix(self.grey, size.tolist(), centre.tolist())


def in_units(boxes: object, ignored: object, zoom: float) -> tuple[np.ndarray, np.ndarray]:
    """A frame's boxes and ignored regions, among which the TINY boxes then are."""
    scaled = zoom * as_boxes(boxes)
    tiny = sizes_of(scaled) < TINY
    return scaled[~tiny], np.concatenate([zoom * as_boxes(ignored), scaled[tiny]])


def zoom_for(pixels: int, usual: float) -> float:
    """Units to a pixel, where the training frames were typically `usual` pixels a side.

    A larger frame may show the same scene in more pixels, or more of the scene. Searching all
    sizes from the smallest in pixels upwards covers both. A smaller frame is enlarged.
    """
    ratio = usual / math.sqrt(pixels)
    return min(max(1, ratio), _MOST_DETAIL * ratio)


def sizes_of(boxes: np.ndarray) -> np.ndarray:
    """(n,) the sides of squares of the same areas."""
    return np.sqrt(areas(boxes))
