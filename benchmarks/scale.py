"""The whole workflow at the paper's scale, on drawn crops, and what small changes cost.

python -m benchmarks.scale [PART...]

The parts are tenth, paper, classes and changes. All four take about 25 minutes on two cores.
"""

import csv
import shutil
import sys
import tempfile
from collections.abc import Iterator
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from benchmarks.measure import PHOTOS, Run, compile_kernels, find_images, print_table, timed, train
from vmmr.data.dataset import read_dataset
from vmmr.data.demo import design, draw_crop
from vmmr.data.scan import scan
from vmmr.pipeline.plan import STAGES


class Size(NamedTuple):
    train: int
    test: int
    classes: int


SIZES = {
    "tenth": Size(8_154, 1_035, 50),
    "paper": Size(81_539, 10_352, 50),
    "classes": Size(31_148, 4_000, 281),  # the training part of CompCars' surveillance set
}
UNTAUGHT = range(300, 400)  # designs, of which a tenth of the test crops are


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        compile_kernels(folder)
        for part in sys.argv[1:] or [*SIZES, "changes"]:
            if part == "changes":
                print_table(["On `cars49`", "Measured"], small_changes(folder / part))
            else:
                at_size(SIZES[part], folder / part)
            shutil.rmtree(folder / part)


def draw_dataset(size: Size, folder: Path) -> Path:
    """Each crop has its own pose, paint, light and road. The classes' sizes follow Zipf's law."""
    rng, shares = np.random.default_rng(0), 1 / (np.arange(size.classes) + 3)
    numbers = rng.choice(size.classes, size.train + size.test, p=shares / shares.sum())
    numbers[: size.test // 10] = rng.choice(UNTAUGHT, size.test // 10)
    paths = [folder / f"{number}" / f"{i}.jpg" for i, number in enumerate(numbers)]
    with get_context("spawn").Pool() as pool:
        pool.map(_draw, paths, chunksize=256)
    with (folder / "labels.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["path", "label", "split"])
        for i, (path, number) in enumerate(zip(paths, numbers, strict=True)):
            label = "unknown" if number in UNTAUGHT else number
            writer.writerow([path, label, "test" if i < size.test else "train"])
    return folder / "labels.csv"


def _draw(path: Path) -> None:
    cv2.setNumThreads(1)
    path.parent.mkdir(parents=True, exist_ok=True)
    crop = draw_crop(design(int(path.parent.name)), np.random.default_rng(int(path.stem)))
    cv2.imwrite(str(path), crop, [cv2.IMWRITE_JPEG_QUALITY, 90])


def at_size(size: Size, folder: Path) -> None:
    dataset = draw_dataset(size, folder / "photos")
    run = train(dataset, folder / "results")
    again = train(dataset, folder / "results")
    print(f"\n{size}: {run.seconds:.0f} s, and {again.seconds:.1f} s with nothing to do.")
    print(f"Memory of all processes together {run.peak_gb:.1f} GB; cache {run.cache_gb:.2f} GB.")
    print(run.screen[run.screen.rindex("\n\n") :].strip(), run.summary[0], sep="\n")
    seconds, found = timed(lambda: scan(read_dataset(dataset), None, threads=2))
    print(f"Checking {len(found.crops)} photos, before the first job: {seconds:.1f} s.")
    header = ["Stage", "Jobs", "Seconds", "CPU seconds", "Largest job, MB"]
    print_table(header, _stage_costs(run))


def _stage_costs(run: Run) -> Iterator[list[object]]:
    for stage in STAGES:
        if costs := run.costs(stage):
            sums = (round(sum(cost[key] for cost in costs)) for key in ("seconds", "cpu_seconds"))
            yield [stage, len(costs), *sums, max(cost["peak_mb"] for cost in costs)]


def small_changes(folder: Path) -> Iterator[tuple[str, str]]:
    photos, results = shutil.copytree(PHOTOS / "cars49", folder / "photos"), folder / "results"
    cold = train(photos, results)
    shards = len(cold.costs("codes"))
    yield "A cold run", f"{cold.seconds:.1f} s, {shards} shards"
    yield "A run with nothing to do", f"{train(photos, results).seconds:.1f} s"

    new = photos / "train" / "New class"
    new.mkdir()
    for i, path in enumerate(find_images(PHOTOS / "frontal" / "images")[:20]):
        shutil.copy(path, new / f"{i}.jpg")
    grown = train(photos, results, f"codebook.reuse={cold.model}")
    encoded, share = len(grown.costs("codes")) - shards, grown.seconds / cold.seconds
    measured = f"{grown.seconds:.1f} s ({share:.0%}), {encoded} encoded"
    yield "A class of 20 photos more, with `codebook.reuse`", measured

    shutil.rmtree(new)
    sweep = "sweep={svm.loss: [least_squares, hinge], svm.gram_rows: [12000, 0]}"
    for row in train(photos, results, sweep, name="solvers").summary:
        way = "in memory" if int(row["svm.gram_rows"]) else "streamed"
        yield f"Accuracy, `{row['svm.loss']}`, {way}", f"{float(row['accuracy']):.1%}"


if __name__ == "__main__":
    main()
