"""The type paper's first baseline: a bag of words. Each descriptor counts for its nearest word."""

import numpy as np

from vmmr.classify.codes import quantise
from vmmr.config.settings import Settings
from vmmr.features.codebook import Codebook
from vmmr.methods.describer import Described
from vmmr.methods.llc import search_of
from vmmr.methods.method import Method


class WordCounter:
    """From a crop's descriptors to the square roots of its counts: Hellinger's kernel."""

    def __init__(self, settings: Settings, codebook: Codebook) -> None:
        self._search = search_of(settings, codebook)
        self._length = settings.features(len(codebook.words))

    def __call__(self, described: Described) -> np.ndarray:
        # With mirrored pairs the code is half as long, and a word counts with its mirror image.
        words = self._search.nearest(described[0], 1)[:, 0] % self._length
        return quantise(np.sqrt(np.bincount(words, minlength=self._length), dtype=np.float32))


METHOD = Method(encoder=WordCounter)
