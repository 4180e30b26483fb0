"""`classify` and training at the ends of their ranges, on drawn crops that nothing was tuned on.

python -m benchmarks.ranges
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import faiss
import numpy as np
from threadpoolctl import threadpool_limits

import vmmr
from benchmarks.measure import amount, compile_kernels, ms, print_table, side_by_side, times, train
from benchmarks.scale import Size, draw_dataset
from benchmarks.vlfeat_stack import FaissLists, KdForest, Search, Stack, plain_words
from vmmr.config.settings import Settings
from vmmr.data.demo import design, draw_crop


class Case(NamedTuple):
    title: str
    settings: tuple[str, ...] = ()
    classes: int = 20
    width: int = 300  # of the crops that are classified


CASES = (
    Case("Defaults, 20 classes"),
    Case("Crops of 64 pixels", width=64),
    Case("Crops of 3,840 pixels", width=3840),
    Case("2 classes", classes=2),
    Case("281 classes", classes=281),
    Case("K = 1", ("encoding.neighbors=1",)),
    Case("K = 20", ("encoding.neighbors=20",)),
    Case("M = 256", ("codebook.words=256",)),
    Case("M = 16,384", ("codebook.words=16384",)),
    Case("`exact`; FAISS without lists", ("encoding.search=exact",)),
    Case("`kdtree` at 100; VLFeat's", ("encoding.search=kdtree", "encoding.comparisons=100")),
)


def peer_search(settings: Settings, words: np.ndarray) -> Search:
    match settings.encoding.search:
        case "exact":
            return lambda descriptors, k: faiss.knn(descriptors, words, k)[1]
        case "kdtree":
            return KdForest(words, settings.encoding.comparisons)
    return FaissLists(words)


def measure(scratch: Path) -> Iterator[tuple[str, ...]]:
    drawn = [draw_crop(design(n), np.random.default_rng([1, n])) for n in range(20)]
    runs = {}
    for number, case in enumerate(CASES):
        if not (dataset := scratch / f"{case.classes} classes" / "labels.csv").exists():
            draw_dataset(Size(1000, 100, case.classes), dataset.parent)
        if (name := (case.settings, case.classes)) not in runs:
            runs[name] = train(dataset, scratch / str(number), *case.settings)
        model, scales = vmmr.load(runs[name].model), (case.width / c.shape[1] for c in drawn)
        crops = [cv2.resize(c, None, fx=by, fy=by) for c, by in zip(drawn, scales, strict=True)]
        words = plain_words(drawn, model.settings.codebook.words)
        peer = Stack(model.settings, words, peer_search(model.settings, words))
        ours, theirs = side_by_side({"vmmr": model.classify, "peer": peer}, crops).values()
        yield (
            case.title,
            ms(ours),
            ms(theirs),
            times(ours, theirs),
            amount(runs[name].seconds, " s"),
        )


def main() -> None:
    cv2.setNumThreads(1)
    with tempfile.TemporaryDirectory() as name, threadpool_limits(1):
        compile_kernels(Path(name))
        print_table(["Case", "`classify`", "Peer", "Ratio", "Training"], measure(Path(name)))


if __name__ == "__main__":
    main()
