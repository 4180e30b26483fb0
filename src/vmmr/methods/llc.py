"""The make-and-model paper's features (Figure 3): dense SIFT, LLC, and a spatial pyramid."""

from functools import partial

import numpy as np

from vmmr.classify.codes import quantise
from vmmr.config.settings import Settings
from vmmr.features.codebook import Codebook
from vmmr.features.dense_sift import DenseSift, textured
from vmmr.features.llc import llc_weights
from vmmr.features.preprocess import preprocess
from vmmr.features.pyramid import pool
from vmmr.features.search import Cells, Exact, KdTree, Search

Described = tuple[np.ndarray, np.ndarray]  # (n, 128) descriptors, (n, 2) places in the crop


def search_of(settings: Settings, codebook: Codebook) -> Search:
    words, comparisons = codebook.words, settings.encoding.comparisons
    match settings.encoding.search:
        case "cells":
            return Cells(words, codebook.centres, codebook.ranking[:, :comparisons])
        case "kdtree":
            return KdTree(words, comparisons)
        case "exact":
            return Exact(words)


class Describer:
    """From a crop to the descriptors of its textured patches."""

    def __init__(self, settings: Settings) -> None:
        self._preprocess = settings.preprocess.model_dump()
        self._sift = DenseSift(**settings.descriptors.model_dump())

    def __call__(self, crop: np.ndarray) -> Described:
        grey = preprocess(crop, shortest=self._sift.patch, **self._preprocess)
        return textured(self._sift.describe(grey), self._sift.centres(*grey.shape), *grey.shape)


class Encoder:
    """From a crop's descriptors to its code."""

    def __init__(self, settings: Settings, codebook: Codebook) -> None:
        self._encoding = settings.encoding
        self._words = words = codebook.words
        self._pool = partial(
            pool,
            words=len(words),
            levels=settings.encoding.levels,
            overlap=settings.encoding.overlap,
            mirror=settings.codebook.mirror,
        )
        self._search = search_of(settings, codebook)

    def __call__(self, described: Described) -> np.ndarray:
        descriptors, places = described
        encoding, count = self._encoding, len(self._words)
        nearest = self._search.nearest(descriptors, min(encoding.neighbors, count))
        weights = llc_weights(descriptors, self._words, nearest, encoding.ridge)
        return quantise(self._pool(nearest, weights, places))
