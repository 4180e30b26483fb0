"""A crop as the descriptors want it: grey, of a fixed area, and optionally cleaned (III-B1)."""

import math

import cv2
import numpy as np

CLAHE_TILES = (8, 8)
CLAHE_CLIP = 2.0


def preprocess(
    crop: np.ndarray, *, size: int, gamma: float, clahe: bool, median: int, shortest: int
) -> np.ndarray:
    """(h, w) or BGR (h, w, 3) uint8 to grey uint8 with about `size` x `size` pixels.

    The aspect is kept, unless that would leave a side below `shortest`.
    """
    grey = crop if crop.ndim == 2 else cv2.cvtColor(crop, cv2.COLOR_BGR2GRAY)
    height = min(size * math.sqrt(grey.shape[0] / grey.shape[1]), size**2 / shortest)
    height = max(height, shortest)
    grey = _resize(grey, max(round(size**2 / height), shortest), round(height))
    if gamma != 1:
        grey = cv2.LUT(grey, np.rint(255 * np.linspace(0, 1, 256) ** gamma).astype(np.uint8))
    if clahe:
        grey = cv2.createCLAHE(CLAHE_CLIP, CLAHE_TILES).apply(grey)
    return cv2.medianBlur(grey, median) if median > 1 else grey


def _resize(grey: np.ndarray, width: int, height: int) -> np.ndarray:
    # Area averaging is quick only for halving, and interpolation aliases only beyond that.
    while grey.shape[0] >= 2 * height and grey.shape[1] >= 2 * width:
        rows, columns = grey.shape[0] // 2, grey.shape[1] // 2
        even = grey[: 2 * rows, : 2 * columns]
        grey = cv2.resize(even, (columns, rows), interpolation=cv2.INTER_AREA)
    return cv2.resize(grey, (width, height), interpolation=cv2.INTER_LINEAR)
