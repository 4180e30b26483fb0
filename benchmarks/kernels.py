"""Each kernel's share of `classify`, and how near it comes to what this processor can do at all.

python -m benchmarks.kernels
"""

import cProfile
import math
import pstats
import tempfile
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

import vmmr
from benchmarks import limits
from benchmarks.measure import PHOTOS, amount, find_images, ms, print_table, timed, train
from vmmr.data.images import read_image
from vmmr.features.codebook import CELLS
from vmmr.features.dense_sift import DIMENSIONS, MAGNIFICATION
from vmmr.methods.describer import Describer
from vmmr.recognizer.recognizer import Recognizer
from vmmr.simd import LANES

# The vector operations that `dense_sift._describe` needs for a pixel, and for a descriptor.
_A_PIXEL, _A_DESCRIPTOR = 16, 312


def least_work(model: Recognizer, crops: list[np.ndarray]) -> Iterator[tuple]:
    """A kernel's title and name, what it must do for a crop, and the most of that in a second."""
    settings, describe = model.settings, Describer(model.settings)
    sift, pixels, k = settings.descriptors, settings.preprocess.size**2, settings.encoding.neighbors
    count = np.mean([len(describe(crop)[0]) for crop in crops])
    products = "byte products", limits.byte_products()
    vectors = "vector operations", limits.vector_operations()
    taps = sum(2 * math.ceil(4 * size / MAGNIFICATION) + 1 for size in sift.sizes)
    yield "Smoothing, by OpenCV", "<GaussianBlur>", 2 * taps * pixels / LANES, *vectors
    work = len(sift.sizes) * pixels * _A_PIXEL + count * _A_DESCRIPTOR
    yield "Dense SIFT", "_describe", work, *vectors
    work = count * (CELLS + settings.encoding.comparisons) * DIMENSIONS
    yield "Nearest words", "_nearest", work, *products
    work = count * (1 + k + k * (k - 1) / 2) * DIMENSIONS
    yield "LLC weights", "llc_weights", work, *products
    rate = limits.scattered_updates(4 * settings.codebook.words)
    yield "Pooling", "_raise_to_maxima", count * k * 4, "scattered updates", rate
    size = model.stored.parts.scorer.svm.levels.nbytes
    yield "SVM scores", "products", size, "bytes read", limits.bytes_read(size)


def shares(model: Recognizer, crops: list[np.ndarray]) -> Iterator[tuple[str, ...]]:
    """Times are the least of a few passes, as the limits are."""

    def profiled() -> dict[str, float]:
        with cProfile.Profile() as profile:
            list(map(model.classify, crops))
        return {name: own[2] for (_, _, name), own in pstats.Stats(profile).stats.items()}

    passes = [(timed(lambda: list(map(model.classify, crops)))[0], profiled()) for _ in range(8)]
    rest = whole = min(seconds for seconds, _ in passes) / len(crops)
    for title, name, work, unit, rate in least_work(model, crops):
        seconds = min(found[name] for _, found in passes) / len(crops)
        rest -= seconds
        needed, limit = f"{amount(work / 1e6, '')} million {unit}", amount(rate / 1e9, " billion")
        yield (
            title,
            ms(seconds),
            f"{seconds / whole:.0%}",
            needed,
            limit,
            f"{work / rate / seconds:.0%}",
        )
    yield "Scaling, the MLPs, thresholds and Python", ms(rest), f"{rest / whole:.0%}", "", "", ""


def main() -> None:
    cv2.setNumThreads(1)
    with tempfile.TemporaryDirectory() as scratch:
        model = vmmr.load(train(PHOTOS / "cars49", Path(scratch)).model)
    crops = list(map(read_image, find_images(PHOTOS / "cars49/test")[::20]))
    header = ["Kernel", "Time", "Share", "It needs", "The limit, in a second", "Of the limit"]
    print_table(header, shares(model, crops))


if __name__ == "__main__":
    main()
