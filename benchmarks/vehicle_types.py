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
from benchmarks.measure import PHOTOS, compile_kernels, print_table, side_by_side, timed, train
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

EXAMPLE = Path(__file__).resolve().parents[1] / "examples" / "types.yaml"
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
        hogs = Hogs(dataset)
        rows = train(dataset, scratch, str(EXAMPLE), name="sweep").summary
        paper = train(
            dataset,
            scratch,
            "detector.kind=none",
            *(f"{k}={v}" for k, v in PAPERS.items()),
            name="paper",
        )
        rows.append(paper.summary[0] | {"method": "exemplar_lda, as in the paper"})
        header = [
            "method",
            "accuracy",
            "accuracy_low",
            "accuracy_high",
            "cv_accuracy",
            "ms_per_image",
        ]
        print_table(header, ([row[column] for column in header] for row in rows))
        print("A plain HOG and LinearSVC:", percent(hogs.plain_svm()))
        model = train(dataset, scratch / "cold", "detector.kind=none", "method=exemplar_lda")
        print(f"A cold run of exemplar_lda: {model.seconds:.0f} s, {model.peak_gb:.1f} GB")
        print_table(["Job; peer", "vmmr", "Peer", "Ratio"], speeds(model.model, hogs))
        figures = weighed_by_type(PHOTOS, scratch).figures
        print("Unknown vehicles refused:", percent(figures.refused))
        print("And weighed rightly by type:", percent(figures.unknown_accuracy))


def speeds(path: Path, hogs: Hogs) -> Rows:
    from cyvlfeat.hog import hog

    crops = hogs.crops[::6]
    squares = {id(c): np.float32(cv2.resize(c[..., 1], (224, 224))) for c in crops}
    rivals = {"vmmr": vmmr.load(path).classify, "peer": lambda crop: hog(squares[id(crop)], 8)}
    ours, theirs = side_by_side(rivals, crops).values()
    yield (
        "`classify`; VLFeat's HOG alone",
        f"{1e3 * ours:.2f} ms",
        f"{1e3 * theirs:.2f} ms",
        f"{theirs / ours:.1f}x",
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
    yield (
        "320 LDAs; a Cholesky solve for each",
        f"{ours:.2f} s",
        f"{theirs:.0f} s",
        f"{theirs / ours:.0f}x",
    )

    rows, test = np.flatnonzero(hogs.train), hogs.codes[~hogs.train]
    columns, options = (
        np.ascontiguousarray(hogs.codes.T),
        {"classes": hogs.targets.max() + 1, "seed": 0},
    )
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
    yield "100 trees; scikit-learn's", *cells, f"{theirs / ours:.1f}x"


if __name__ == "__main__":
    main()
