"""What every method with a codebook starts from: the dense SIFT of a preprocessed crop."""

import numpy as np

from vmmr.config.settings import Settings
from vmmr.features.dense_sift import DenseSift, textured
from vmmr.features.preprocess import preprocess

Described = tuple[np.ndarray, np.ndarray]  # (n, 128) descriptors, (n, 2) places in the crop


class Describer:
    """From a crop to the descriptors of its textured patches."""

    def __init__(self, settings: Settings) -> None:
        self._preprocess = settings.preprocess.model_dump()
        self._sift = DenseSift(**settings.descriptors.model_dump())

    def __call__(self, crop: np.ndarray) -> Described:
        grey = preprocess(crop, shortest=self._sift.patch, **self._preprocess)
        return textured(self._sift.describe(grey), self._sift.centres(*grey.shape), *grey.shape)
