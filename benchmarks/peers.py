"""`make bench`: the default method and its parts, each beside a peer.

python -m benchmarks.peers [DATASET]
"""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import cv2
import faiss
import numpy as np
from sklearn.svm import LinearSVC
from threadpoolctl import threadpool_limits

import vmmr
from benchmarks.measure import (
    PHOTOS,
    Run,
    amount,
    compile_kernels,
    ms,
    print_table,
    side_by_side,
    timed,
    times,
    train,
)
from benchmarks.vlfeat_stack import FaissLists, KdForest, Stack, plain_words
from vmmr.classify import svm
from vmmr.classify.codes import directions
from vmmr.classify.first_stage import usual_cost
from vmmr.data.dataset import read_dataset
from vmmr.data.demo import write_demo
from vmmr.data.scan import Crop, load_crops, scan
from vmmr.features.codebook import learn_codebook
from vmmr.features.dense_sift import DenseSift
from vmmr.features.preprocess import preprocess
from vmmr.features.search import Cells, Exact
from vmmr.methods.describer import Describer
from vmmr.methods.llc import Encoder
from vmmr.pipeline.artifacts import read
from vmmr.recognizer.recognizer import Recognizer
from vmmr.threads import in_order

Rows = Iterator[tuple[str, str, str, str]]

TIMED_CROPS = 100


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        dataset = Path(sys.argv[1]) if sys.argv[1:] else PHOTOS / "cars49"
        if not (sys.argv[1:] or dataset.exists()):
            print("On the synthetic demo set. `make bench DATASET=...` measures on your photos.")
            dataset = write_demo(Path(scratch, "demo"))
        print_table(["Job; peer", "vmmr", "Peer", "Ratio"], measure(dataset, Path(scratch)))


def measure(dataset: Path, scratch: Path) -> Rows:
    compile_kernels(scratch)
    run = train(dataset, scratch / "cold", "detector.kind=none")
    model, rows = vmmr.load(run.model), scan(read_dataset(dataset), None, threads=2).crops
    crops = [crop.copy() for crop in _pixels(rows[:: max(len(rows) // TIMED_CROPS, 1)])]
    cv2.setNumThreads(1)
    with threadpool_limits(1):
        yield from _classify(model, crops, run, len(rows))
        yield from _descriptors(model, crops)
        yield from _recall(model, crops)
        yield from _svm(model, rows)
    yield from _kmeans(run, model)


def _pixels(rows: list[Crop]) -> Iterator[np.ndarray]:
    return load_crops(row.source for row in rows)


def _row(job: str, ours: float, theirs: float, unit: str, *remarks: str) -> tuple[str, ...]:
    cells = (ms(seconds) if unit == "ms" else amount(seconds, " s") for seconds in (ours, theirs))
    noted = map(", ".join, zip(cells, remarks, strict=True)) if remarks else cells
    return (job, *noted, times(ours, theirs))


def _classify(model: Recognizer, crops: list[np.ndarray], run: Run, photos: int) -> Rows:
    words = plain_words(crops, model.settings.codebook.words)
    scores = model.classifier.score(crops[0])
    rivals = {
        "vmmr": model.classify,
        "kd-tree": Stack(model.settings, words, KdForest(words, 100)),
        "faiss": Stack(model.settings, words, FaissLists(words)),
        "later": lambda crop: model.classifier.vehicle(scores, crop.shape),
    }
    seconds = side_by_side(rivals, crops)
    ours = seconds["vmmr"]
    yield _row(
        "`classify`; VLFeat's dsift, kd-tree at 100, NumPy LLC", ours, seconds["kd-tree"], "ms"
    )
    yield _row("`classify`; that stack with FAISS IVF", ours, seconds["faiss"], "ms")
    share = seconds["later"] / ours
    yield "All that follows the SVMs, as a share of `classify`", f"{share:.1%}", "", ""
    job = (
        f"`vmmr train`, cold, two cores; the VLFeat stack's encoding of {photos:,} crops, one core"
    )
    yield _row(job, run.seconds, photos * seconds["kd-tree"], "s")
    yield "Its peak memory, all processes together", f"{run.peak_gb:.1f} GB", "", ""


def _descriptors(model: Recognizer, crops: list[np.ndarray]) -> Rows:
    settings = model.settings.descriptors.model_dump()
    engines = {name: DenseSift(**settings | {"engine": name}) for name in ("native", "vlfeat")}
    greys = [preprocess(c, shortest=20, **model.settings.preprocess.model_dump()) for c in crops]
    seconds = side_by_side({name: sift.describe for name, sift in engines.items()}, greys)
    ours, theirs = (
        np.concatenate([sift.describe(grey) for grey in greys[:20]]).astype(np.float32)
        for sift in engines.values()
    )
    lengths = np.linalg.norm(ours, axis=1) * np.linalg.norm(theirs, axis=1)
    used = ours.any(axis=1) | theirs.any(axis=1)
    cosine = ((ours * theirs).sum(axis=1) / np.maximum(lengths, 1))[used].mean()
    yield _row("Dense SIFT; the `vlfeat` engine", seconds["native"], seconds["vlfeat"], "ms")
    yield "Mean cosine between their descriptors", f"{cosine:.4f}", "", ""


def _recall(model: Recognizer, crops: list[np.ndarray]) -> Rows:
    book, describe = model.stored.parts.codebook, Describer(model.settings)
    described = [describe(crop)[0] for crop in crops[::10]]
    everything = np.concatenate(described)
    truth = Exact(book.words).nearest(everything, 5)
    for limit in (100, 256, 500):
        cells = Cells(book.words, book.centres, book.ranking[:, :limit])
        searches = {"cells": cells.nearest, "kd-tree": KdForest(book.words, limit)}
        rivals = {name: lambda x, search=search: search(x, 5) for name, search in searches.items()}
        recalls = (
            (rival(everything)[:, :, None] == truth[:, None]).any(axis=1).mean()
            for rival in rivals.values()
        )
        job = f"Five nearest words at {limit} comparisons; VLFeat's kd-tree"
        seconds = side_by_side(rivals, described).values()
        yield _row(job, *seconds, "ms", *(f"recall {recall:.2f}" for recall in recalls))


def _svm(model: Recognizer, rows: list[Crop]) -> Rows:
    rows = [row for row in rows if row.label in model.classes]
    describe, encode = (
        Describer(model.settings),
        Encoder(model.settings, model.stored.parts.codebook),
    )
    codes = np.array(list(in_order(lambda crop: encode(describe(crop)), _pixels(rows), 2)))
    targets = model.classifier.targets(row.label for row in rows)
    test = np.array([row.split == "test" for row in rows])
    test = test if test.any() else np.arange(len(rows)) % 4 == 0
    known, taught = codes[~test], targets[~test]
    signs = np.where(taught[:, None] == np.arange(len(model.classes)), 1, -1).astype(np.int8)
    cost = usual_cost(*known.shape)

    def accuracy(found: np.ndarray) -> str:
        return f"accuracy {(found == targets[test]).mean():.1%}"

    features = directions(known).astype(float)
    theirs, peer = timed(lambda: LinearSVC(C=cost, random_state=0).fit(features, taught))
    their_accuracy = accuracy(peer.predict(directions(codes[test])))
    for loss in ("hinge", "least_squares"):

        def fit(hinge: bool = loss == "hinge") -> svm.Linear:
            solution = svm.solve(known, signs, cost=cost, hinge=hinge, streamed=False, seed=0)
            return solution.linear(known, slice(None))

        fit()
        ours, linear = timed(fit)
        found = accuracy(linear(codes[test]).argmax(axis=1))
        yield _row(f"SVM training, `{loss}`; `LinearSVC`", ours, theirs, "s", found, their_accuracy)


def _kmeans(run: Run, model: Recognizer) -> Rows:
    sample = read(next(run.cache.glob("sample/*/sample.h5")), "sample", np.ndarray)
    points, book = sample.astype(np.float32), model.settings.codebook

    def error(words: np.ndarray) -> float:
        return float(faiss.knn(points[::5].copy(), words.astype(np.float32), 1)[0].mean())

    faiss.omp_set_num_threads(2)
    peer = faiss.Kmeans(128, book.words, niter=book.iterations, max_points_per_centroid=10**5)
    theirs, _ = timed(lambda: peer.train(points))
    for mirror in (False, True):
        options = {"words": book.words, "iterations": book.iterations, "mirror": mirror}
        with threadpool_limits(1):
            ours, found = timed(lambda o=options: learn_codebook(sample, **o, seed=0, threads=2))
        excess = error(found.words) / error(peer.centroids) - 1
        job = f"k-means, {len(sample):,} descriptors{', mirrored' * mirror}, two cores; FAISS"
        yield _row(job, ours, theirs, "s", f"error {excess:+.1%}", f"{book.iterations} rounds")


if __name__ == "__main__":
    main()
