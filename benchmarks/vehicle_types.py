"""The type paper's classifier on real photos, beside its baselines and their peers.

python -m benchmarks.vehicle_types
"""

import csv
import tempfile
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import scipy.linalg
from sklearn.ensemble import RandomForestClassifier
from sklearn.svm import LinearSVC
from threadpoolctl import threadpool_limits

import vmmr
from benchmarks.measure import (
    EXAMPLES,
    PHOTOS,
    accuracy_of,
    amount,
    compile_kernels,
    ms,
    print_table,
    side_by_side,
    timed,
    times,
    train,
)
from benchmarks.unknowns import Trained
from vmmr.classify.codes import directions
from vmmr.classify.forest import fit_forest
from vmmr.classify.metrics import Share
from vmmr.config.reading import build
from vmmr.data.dataset import read_dataset
from vmmr.data.labels import UNKNOWN_LABELS
from vmmr.data.scan import load_crops, scan
from vmmr.features.background import Whitener, estimate_background
from vmmr.features.exemplar_lda import Exemplars
from vmmr.features.hog import SCALE
from vmmr.methods.exemplar_lda import windows_of
from vmmr.methods.hog_code import HogCoder, pictures
from vmmr.report.text import percent

Rows = Iterator[tuple[object, ...]]

EXAMPLE = EXAMPLES / "types.yaml"
PAPERS = {"lda.pool": 1, "lda.window": 10, "lda.ridge": 0.05}  # its cells, and a window to suit
PAPERS |= {"method": "exemplar_lda", "lda.views": 5, "lda.shift": 0, "lda.vote": "best"}
_SOLVED = 8  # of the 320 LDAs, to time the solving of each alone


class Hogs:
    """The crops of a dataset, and their HOG codes."""

    def __init__(self, dataset: Path) -> None:
        rows = scan(read_dataset(dataset), None, threads=2).crops
        self.crops = [crop.copy() for crop in load_crops(row.source for row in rows)]
        self.codes = np.array(list(map(HogCoder(build(PAPERS)), self.crops)))
        self.targets = np.unique([row.label for row in rows], return_inverse=True)[1]
        self.train = np.array([row.split == "train" for row in rows])

    def accuracy(self, found: np.ndarray) -> Share:
        return Share.of(found == self.targets[~self.train])

    def plain_svm(self) -> Share:
        """On codes of unit length, with C = 3."""
        x = directions(self.codes)
        svm = LinearSVC(C=3, random_state=0).fit(x[self.train], self.targets[self.train])
        return self.accuracy(svm.predict(x[~self.train]))


def weighed_by_type(photos: Path, results: Path) -> Trained:
    """The open set without its unknown examples, and with the type classifier."""
    with (photos / "frontal/open-set.csv").open(encoding="utf-8") as file:
        rows = [
            row | {"path": str(photos / "frontal" / row["path"])} for row in csv.DictReader(file)
        ]
    with (results / "untaught.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(
            r for r in rows if r["split"] == "test" or r["label"] not in UNKNOWN_LABELS
        )
    return Trained(
        results / "untaught.csv", results, "typed", f"types.dataset={photos}/street/types.csv"
    )


def main() -> None:
    dataset = PHOTOS / "street/types.csv"
    cv2.setNumThreads(1)
    with tempfile.TemporaryDirectory() as name, threadpool_limits(1):
        compile_kernels(scratch := Path(name))
        hogs, crops = Hogs(dataset), "detector.kind=none"
        print_table(
            ["Method", "Accuracy", "Cross-validated", "`classify`"],
            accuracies(dataset, scratch, hogs),
        )
        cold = train(dataset, scratch / "cold", crops, "method=exemplar_lda")
        print_table(["Job; peer", "vmmr", "Peer", "Ratio"], speeds(cold.model, hogs))
        figures = weighed_by_type(PHOTOS, scratch).figures
    checks = {
        "A cold run of `exemplar_lda`": f"{cold.seconds:.0f} s, {cold.peak_gb:.1f} GB",
        "Unknown vehicles of `open-set.csv` refused, with types and no examples": percent(
            figures.refused
        ),
        "Those that also get the right weight": percent(figures.unknown_accuracy),
    }
    print_table(["Check", "Result"], checks.items())


def accuracies(dataset: Path, results: Path, hogs: Hogs) -> Rows:
    rows = {f"`{row['method']}`": row for row in train(dataset, results, str(EXAMPLE)).summary}
    values = (f"{key}={value}" for key, value in PAPERS.items())
    (rows["`exemplar_lda`, with the paper's values"],) = train(
        dataset, results, "detector.kind=none", *values
    ).summary
    for name, row in rows.items():
        yield (
            name,
            accuracy_of(row),
            f"{float(row['cv_accuracy']):.1%}",
            amount(float(row["ms_per_image"]), " ms"),
        )
    yield "Plain HOG and `LinearSVC`", f"{hogs.plain_svm().value:.1%}", "", ""


def speeds(path: Path, hogs: Hogs) -> Rows:
    from cyvlfeat.hog import hog

    crops = hogs.crops[::6]
    squares = {id(c): np.float32(cv2.resize(c[..., 1], (224, 224))) for c in crops}
    rivals = {"vmmr": vmmr.load(path).classify, "peer": lambda crop: hog(squares[id(crop)], 8)}
    ours, theirs = side_by_side(rivals, crops).values()
    yield (
        "`classify` by `exemplar_lda`; VLFeat's HOG alone",
        ms(ours),
        ms(theirs),
        times(ours, theirs),
    )

    windows, cells = windows_of(build(PAPERS)), pictures(hogs.codes, build(PAPERS).cells)
    background, ridge = estimate_background(2 * cells[::9], windows.size), build(PAPERS).lda.ridge
    means = np.array([cells[view::20].mean(axis=0) for view in range(20)], np.float32)
    ours, _ = timed(
        lambda: Exemplars.of(
            means, windows, Whitener(background, windows.size, windows.size, ridge)
        )
    )
    covariance = background.covariance(windows.size, windows.size)
    covariance[np.diag_indices_from(covariance)] += ridge
    parts = 2 * windows.cut(means)[0, :_SOLVED] / np.float32(SCALE)
    each, _ = timed(lambda: [scipy.linalg.solve(covariance, x, assume_a="pos") for x in parts])
    theirs = each * 320 / _SOLVED
    job = f"320 LDAs; a Cholesky solve for each, timed on {_SOLVED}"
    yield job, amount(ours, " s"), amount(theirs, " s"), times(ours, theirs)

    rows, test = np.flatnonzero(hogs.train), hogs.codes[~hogs.train]
    columns = np.ascontiguousarray(hogs.codes.T)
    options = {"classes": hogs.targets.max() + 1, "seed": 0}
    fit_forest(columns, hogs.targets, rows, trees=1, **options)
    ours, forest = timed(lambda: fit_forest(columns, hogs.targets, rows, trees=100, **options))
    theirs, peer = timed(
        lambda: RandomForestClassifier(random_state=0).fit(hogs.codes[rows], hogs.targets[rows])
    )
    right = (
        hogs.accuracy(found).value for found in (forest(test).argmax(axis=1), peer.predict(test))
    )
    cells = (
        f"{seconds:.2f} s, {share:.1%}"
        for seconds, share in zip((ours, theirs), right, strict=True)
    )
    yield "100 trees; scikit-learn's", *cells, times(ours, theirs)


if __name__ == "__main__":
    main()
