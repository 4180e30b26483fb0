"""The make-and-model paper's code (Figure 3): nearest words, LLC, and a spatial pyramid."""

from typing import Any

import numpy as np

from vmmr.classify.codes import directions, quantise
from vmmr.config.settings import Settings
from vmmr.features.codebook import Codebook
from vmmr.features.kd_tree import KdTree
from vmmr.features.llc import llc_weights
from vmmr.features.pyramid import pool, trace
from vmmr.features.search import Cells, Exact, Search
from vmmr.methods.describer import Described
from vmmr.methods.method import Method


def search_of(settings: Settings, codebook: Codebook) -> Search:
    words, comparisons = codebook.words, settings.encoding.comparisons
    match settings.encoding.search:
        case "cells":
            return Cells(words, codebook.centres, codebook.ranking[:, :comparisons])
        case "kdtree":
            return KdTree(words, comparisons)
        case "exact":
            return Exact(words)


class Encoder:
    """From a crop's descriptors to its code."""

    def __init__(self, settings: Settings, codebook: Codebook) -> None:
        self._encoding = settings.encoding
        self._words = words = codebook.words
        self._pooling: dict[str, Any] = {
            "words": len(words),
            "levels": settings.encoding.levels,
            "overlap": settings.encoding.overlap,
            "mirror": settings.codebook.mirror,
        }
        self._search = search_of(settings, codebook)

    def __call__(self, described: Described) -> np.ndarray:
        return quantise(pool(*self._llc(described[0]), described[1], **self._pooling))

    def evidence(self, described: Described, weights: np.ndarray, grid: int = 20) -> np.ndarray:
        """What each square of the crop adds to the score of an SVM with these weights."""
        terms = weights * directions(self(described)[None])[0]
        return trace(terms, *self._llc(described[0]), described[1], grid=grid, **self._pooling)

    def _llc(self, descriptors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        encoding, count = self._encoding, len(self._words)
        nearest = self._search.nearest(descriptors, min(encoding.neighbors, count))
        return nearest, llc_weights(descriptors, self._words, nearest, encoding.ridge)


METHOD = Method(encoder=Encoder)
