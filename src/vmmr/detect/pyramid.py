"""A frame's HOG at every scale, each computed when it is first asked for.

At level l a cell is `cell_size(l)` units wide, and a unit is 1 / `zoom` pixels of the frame.
The level OCTAVE below has cells of half the size, which is where parts are scored.
"""

import cv2
import numpy as np

from vmmr.features.hog import hog_planes
from vmmr.features.preprocess import halved
from vmmr.simd import LANES

OCTAVE = 5  # levels
OVERHANG = 3  # cells by which a root filter may reach beyond the frame
REACH = 3  # cells by which a part may move
PAD = 2 * OVERHANG + REACH + 1  # cells before a level's first, and a tile more after its last
FLOOR = 4.0  # grey levels: weaker gradients are a sensor's noise
FINEST = 3.4  # units: the smallest cell that a root filter may have
TOP = 80  # a level beyond any frame
CELL = (4, 8)  # pixels: a frame is scaled so that its cells have from so few to so many


def cell_size(level: int | np.ndarray) -> np.ndarray:
    return np.exp2(level / OCTAVE)


def level_of(size: float | np.ndarray) -> np.ndarray:
    """The level whose cells are nearest to this size."""
    return np.rint(OCTAVE * np.log2(size)).astype(np.int64)


class Pyramid:
    def __init__(self, grey: np.ndarray, zoom: float) -> None:
        self._octaves, self.zoom = [grey], zoom
        self._levels: dict[int, np.ndarray] = {}
        self.extent = np.array(grey.shape[::-1]) * zoom  # width and height, in units
        self.shorter = min(grey.shape) * zoom

    def __getitem__(self, level: int) -> np.ndarray:
        """The level as `hog_planes` gives it."""
        if level not in self._levels:
            pixels = 2 ** (level / OCTAVE) / self.zoom
            cell = min(max(round(pixels), CELL[0]), CELL[1])
            self._levels[level] = hog_planes(
                self._scaled(cell / pixels), cell, FLOOR, PAD, PAD + LANES
            )
        return self._levels[level]

    def _scaled(self, factor: float) -> np.ndarray:
        octave = 0
        while factor <= 0.5 and min(self._octaves[octave].shape) > 1:
            octave, factor = octave + 1, 2 * factor
            if octave == len(self._octaves):
                self._octaves.append(halved(self._octaves[-1]))
        grey = self._octaves[octave]
        if factor * min(grey.shape) < 1:
            return np.zeros((1, 1), np.uint8)
        return cv2.resize(grey, None, fx=factor, fy=factor, interpolation=cv2.INTER_LINEAR)
