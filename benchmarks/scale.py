"""The whole workflow at the paper's scale, on drawn crops, and what small changes cost.

python -m benchmarks.scale
"""

import csv
import shutil
import tempfile
from collections.abc import Iterator
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from benchmarks.measure import (
    PHOTOS,
    compile_kernels,
    find_images,
    ms,
    print_table,
    timed,
    train,
)
from vmmr.data.dataset import read_dataset
from vmmr.data.demo import design, draw_crop
from vmmr.data.scan import scan


class Size(NamedTuple):
    train: int
    test: int
    classes: int


SIZES = {
    "A tenth": Size(8_154, 1_035, 50),
    "The paper's size": Size(81_539, 10_352, 50),
    "CompCars' size": Size(31_148, 4_000, 281),  # its surveillance set's training part
}
UNTAUGHT = range(300, 400)  # designs, of which a tenth of the test crops are


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder, columns = Path(scratch), {}
        compile_kernels(folder)
        for title, size in SIZES.items():
            columns[title] = at_size(size, folder / "drawn")
            shutil.rmtree(folder / "drawn")
        rows = ([row, *(own[row] for own in columns.values())] for row in columns[title])
        print_table(["", *columns], rows)
        print_table(["On `cars49`", "Measured"], small_changes(folder / "changes"))


def draw_dataset(size: Size, folder: Path) -> Path:
    """Each crop has its own pose, paint, light and road. The classes' sizes follow Zipf's law."""
    rng, shares = np.random.default_rng(0), 1 / (np.arange(size.classes) + 3)
    numbers = rng.choice(size.classes, size.train + size.test, p=shares / shares.sum())
    numbers[: size.test // 10] = rng.choice(UNTAUGHT, size.test // 10)
    numbers[-2 * size.classes :] = np.arange(2 * size.classes) // 2  # so that none is missing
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


def at_size(size: Size, folder: Path) -> dict[str, str]:
    dataset = draw_dataset(size, folder / "photos")
    run, again = (train(dataset, folder / "results") for _ in range(2))
    checking, found = timed(lambda: scan(read_dataset(dataset), None, threads=2))

    def cost(*stages: str, kind: str = "cpu_seconds") -> str:
        return f"{sum(job[kind] for stage in stages for job in run.costs(stage)):.0f} s"

    return {
        "Training and test crops": f"{size.train:,} and {size.test:,}",
        "Classes": str(size.classes),
        "A cold run": f"{run.seconds:.0f} s",
        "A run with nothing to do": f"{again.seconds:.1f} s",
        "Memory of all processes together": f"{run.peak_gb:.1f} GB",
        "Cache": f"{run.cache_gb:.2f} GB",
        "Checking a photo, the first time": ms(checking / len(found.crops)),
        "`sample` and `codebook`, CPU": cost("sample", "codebook"),
        "`codes`, CPU": cost("codes"),
        "`scores`, CPU and elapsed": f"{cost('scores')} and {cost('scores', kind='seconds')}",
        "`mlps` and `thresholds`, CPU": cost("mlps", "thresholds"),
        "`report`, CPU": cost("report"),
        "All labelled rightly": f"{float(run.summary[0]['open_accuracy']):.1%}",
    }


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
