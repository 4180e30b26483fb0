"""The paper's stack from stock parts: VLFeat's dsift, VLFeat's kd-tree or FAISS, and NumPy."""

import ctypes
import ctypes.util
from collections.abc import Callable

import cv2
import faiss
import numpy as np

from vmmr.config.reading import build
from vmmr.config.settings import Settings
from vmmr.features.codebook import learn_codebook
from vmmr.features.dense_sift import DenseSift, smooth
from vmmr.methods.describer import Describer

Search = Callable[[np.ndarray, int], np.ndarray]

_FLOAT, _L2 = 1, 1  # VL_TYPE_FLOAT and VlDistanceL2
_POINTER, _SIZE = ctypes.c_void_p, ctypes.c_ulonglong


def plain_words(crops: list[np.ndarray], count: int) -> np.ndarray:
    """Words of the peer's own kind: plain SIFT, at VLFeat's scale."""
    plain = Describer(build({"descriptors.root": False, "preprocess.gamma": 1}))
    sample = np.concatenate([plain(crop)[0] for crop in crops])
    words = learn_codebook(sample, words=count, mirror=False, iterations=8, seed=0).words
    return words * np.float32(512 / 240)


class KdForest:
    """One tree, as in the paper. cyvlfeat does not wrap it."""

    def __init__(self, words: np.ndarray, comparisons: int) -> None:
        self._words = np.ascontiguousarray(words, np.float32)  # the tree points into it
        self._vl = vl = ctypes.CDLL(ctypes.util.find_library("vl"))
        vl.vl_set_num_threads(_SIZE(1))
        vl.vl_kdforest_new.restype = _POINTER
        self._tree = _POINTER(vl.vl_kdforest_new(_FLOAT, _SIZE(words.shape[1]), _SIZE(1), _L2))
        vl.vl_kdforest_build(self._tree, _SIZE(len(words)), self._words.ctypes)
        vl.vl_kdforest_set_max_num_comparisons(self._tree, _SIZE(comparisons))

    def __call__(self, descriptors: np.ndarray, k: int) -> np.ndarray:
        queries = np.ascontiguousarray(descriptors, np.float32)
        found = np.empty((len(queries), k), np.uint32)
        self._vl.vl_kdforest_query_with_array(
            self._tree, found.ctypes, _SIZE(k), _SIZE(len(queries)), None, queries.ctypes
        )
        return found


class FaissLists:
    """An inverted file of 64 lists, of which two are searched: about 100 words at M = 3600."""

    def __init__(self, words: np.ndarray) -> None:
        self._index = faiss.index_factory(words.shape[1], "IVF64,Flat")
        self._index.train(words.astype(np.float32))
        self._index.add(words.astype(np.float32))
        self._index.nprobe = 2

    def __call__(self, descriptors: np.ndarray, k: int) -> np.ndarray:
        return self._index.search(descriptors.astype(np.float32, copy=False), k)[1]


class Stack:
    """From a crop to its LLC weights. Pooling and the classifiers are left out, in its favour."""

    def __init__(self, settings: Settings, words: np.ndarray, search: Search) -> None:
        self._settings, self._words, self._search = settings, words.astype(np.float32), search
        self._sift = DenseSift(**settings.descriptors.model_dump())

    def __call__(self, crop: np.ndarray) -> np.ndarray:
        descriptors, k = self._describe(crop), self._settings.encoding.neighbors
        shifted = self._words[self._search(descriptors, k)] - descriptors[:, None]
        gram = shifted @ shifted.transpose(0, 2, 1)
        gram += 1e-4 * (np.einsum("nii->n", gram)[:, None, None] + 1) * np.eye(k, dtype=np.float32)
        weights = np.linalg.solve(gram, np.ones((len(gram), k, 1), np.float32))[..., 0]
        return weights / weights.sum(axis=1, keepdims=True)

    def _describe(self, crop: np.ndarray) -> np.ndarray:
        sift, grey = self._sift, cv2.cvtColor(crop, cv2.COLOR_BGR2GRAY)
        scale = self._settings.preprocess.size / np.sqrt(grey.size)
        image = cv2.resize(grey, None, fx=scale, fy=scale).astype(np.float32) / 255
        parts = []
        for size in sift.sizes:
            frames, found = sift.dsift(smooth(image, size), size)
            parts.append(found[frames[:, 2] > sift.contrast])
        return np.concatenate(parts)
