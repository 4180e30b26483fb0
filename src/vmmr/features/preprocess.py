"""A crop as the descriptors want it: grey, of a fixed area, and optionally cleaned (III-B1)."""

import functools
import math

import cv2
import numpy as np

CLAHE_TILES = (8, 8)
CLAHE_CLIP = 2.0
WHOLE_VIEW = np.array([0.0, 0.0, 1.0, 1.0])


def preprocess(
    crop: np.ndarray, *, size: int, gamma: float, clahe: bool, median: int, shortest: int
) -> np.ndarray:
    """(h, w) or BGR (h, w, 3) uint8 to grey uint8 with about `size` x `size` pixels.

    The aspect is kept, unless that would leave a side below `shortest`.
    """
    grey = as_grey(crop)
    height = min(size * math.sqrt(grey.shape[0] / grey.shape[1]), size**2 / shortest)
    height = max(height, shortest)
    grey = resize(grey, max(round(size**2 / height), shortest), round(height))
    return toned(grey, gamma=gamma, clahe=clahe, median=median)


def toned(grey: np.ndarray, *, gamma: float, clahe: bool, median: int) -> np.ndarray:
    return cleaned(grey if gamma == 1 else cv2.LUT(grey, _curve(gamma)), clahe=clahe, median=median)


@functools.cache
def _curve(gamma: float) -> np.ndarray:
    return np.rint(255 * np.linspace(0, 1, 256) ** gamma).astype(np.uint8)


def as_grey(picture: np.ndarray) -> np.ndarray:
    return picture if picture.ndim == 2 else cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)


def cleaned(grey: np.ndarray, *, clahe: bool, median: int) -> np.ndarray:
    if clahe:
        grey = cv2.createCLAHE(CLAHE_CLIP, CLAHE_TILES).apply(grey)
    return cv2.medianBlur(grey, median) if median > 1 else grey


def square_view(crop: np.ndarray, box: np.ndarray, side: int) -> np.ndarray:
    """The part in `box`, which is in shares of the crop's sides, squashed to a square."""
    x1, y1, x2, y2 = box * np.tile(crop.shape[1::-1], 2)
    part = crop[int(y1) : math.ceil(y2), int(x1) : math.ceil(x2)]
    method = cv2.INTER_AREA if min(part.shape[:2]) > side else cv2.INTER_LINEAR
    return cv2.resize(part, (side, side), interpolation=method)


def resize(grey: np.ndarray, width: int, height: int) -> np.ndarray:
    # Area averaging is quick only for halving, and interpolation aliases only beyond that.
    while grey.shape[0] >= 2 * height and grey.shape[1] >= 2 * width:
        grey = halved(grey)
    return cv2.resize(grey, (width, height), interpolation=cv2.INTER_LINEAR)


def halved(grey: np.ndarray) -> np.ndarray:
    """An odd last row or column is dropped."""
    rows, columns = grey.shape[0] // 2, grey.shape[1] // 2
    even = grey[: 2 * rows, : 2 * columns]
    return cv2.resize(even, (columns, rows), interpolation=cv2.INTER_AREA)
