"""The code of the type paper's methods: the HOG of a crop that is squashed to a square."""

import numpy as np

from vmmr.classify.codes import padded
from vmmr.config.settings import Settings
from vmmr.features.hog import CHANNELS, hog
from vmmr.features.preprocess import as_grey, resize, toned

_FLOOR = 1.0  # grey levels


class HogCoder:
    def __init__(self, settings: Settings) -> None:
        self._hog, self._tone = settings.hog, settings.preprocess.model_dump(exclude={"size"})

    def __call__(self, crop: np.ndarray) -> np.ndarray:
        grey = toned(resize(as_grey(crop), self._hog.size, self._hog.size), **self._tone)
        cells = hog(grey, self._hog.cell, floor=_FLOOR).ravel()
        code = np.zeros(padded(len(cells)), np.uint8)
        np.right_shift(cells, 1, out=code[: len(cells)])  # a code has 6 bits a value
        return code


def pictures(codes: np.ndarray, side: int) -> np.ndarray:
    """(n, side, side, 32) cells."""
    return codes[:, : side * side * CHANNELS].reshape(-1, side, side, CHANNELS)
