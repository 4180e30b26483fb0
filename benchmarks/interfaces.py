"""Each way of calling vmmr: how soon it answers, what a photo costs, and what a second core gives.

python -m benchmarks.interfaces
"""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import cv2

import vmmr
from benchmarks.measure import (
    PHOTOS,
    VMMR,
    amount,
    find_images,
    ms,
    on_cores,
    print_table,
    timed,
    times,
    train,
)
from benchmarks.readers import seconds_per_row
from benchmarks.scale import Size, draw_dataset
from benchmarks.service import call_all, serving
from vmmr.data.demo import write_demo

Rows = Iterator[tuple[str, ...]]

SIZES = {"64 x 48": (64, 48), "640 x 480": (640, 480), "3840 x 2160": (3840, 2160)}
SWEEP = {
    "codebook.words": [1200, 3600],
    "encoding.neighbors": [2, 3, 4, 5, 6],
    "svm.cost": [1, 3, 10, 30, 100],
}
_PHOTOS = 100


def command(*arguments: object, **options: object) -> float:
    line = [*VMMR, *map(str, arguments)]
    return timed(lambda: subprocess.run(line, check=True, capture_output=True, **options))[0]


def starts(demo: Path, model: Path, scratch: Path) -> Rows:
    photo, empty = demo.parent / "images/0000.jpg", {"NUMBA_CACHE_DIR": str(scratch / "kernels")}
    seconds = {
        "`vmmr --help`": min(command("--help") for _ in range(5)),
        "`vmmr predict`, one frame": min(command("predict", model, photo) for _ in range(5)),
        "The same for the first time, compiling": command(
            "predict", model, photo, env=os.environ | empty
        ),
        "`vmmr inspect`, the demo's 310 frames": min(command("inspect", demo) for _ in range(2)),
        "`vmmr evaluate`, its 110 test frames": command("evaluate", model, demo),
        "`vmmr train` on it, cold": train(demo, scratch / "cold").seconds,
        "Again, with nothing to do": train(demo, scratch / "cold").seconds,
    }
    sweep = train(demo, scratch / "cold", f"sweep={SWEEP}", "detector.kind=none")
    seconds["A sweep of 50 points on it: M, K and C"] = sweep.seconds
    seconds["Of that, the report"] = max(job["seconds"] for job in sweep.costs("report"))
    return ((job, amount(taken, " s")) for job, taken in seconds.items())


def a_photo(demo: Path, path: Path, scratch: Path) -> Rows:
    """On one core. The start of a command is taken off, by timing it on a single photo too."""
    model, one_core = vmmr.load(path), {"preexec_fn": on_cores(1)}
    for title, size in SIZES.items():
        (folder := scratch / title).mkdir()
        for photo in find_images(demo.parent)[:_PHOTOS]:
            cv2.imwrite(str(folder / photo.name), cv2.resize(cv2.imread(str(photo)), size))
        photos = find_images(folder)
        seconds = [
            min(
                timed(lambda f=read, p=photos: [f(str(each)) is None for each in p])[0]
                for _ in range(2)
            )
            for read in (cv2.imread, model.predict)
        ]
        whole, start = (
            min(command("predict", path, each, **one_core) for _ in range(2))
            for each in (folder, photos[0])
        )
        with serving(path, **one_core) as (port, _):
            bodies = [photo.read_bytes() for photo in photos]
            served = min(timed(lambda p=port, b=bodies: call_all(p, b))[0] for _ in range(2))
        yield title, *(ms(each / _PHOTOS) for each in (*seconds, whole - start, served))


def a_second_core(scratch: Path) -> Rows:
    """From Snakemake's start to its end, less a run with nothing to do."""
    crops, frames = draw_dataset(Size(6000, 100, 20), scratch / "crops"), PHOTOS / "street"
    stages = {
        "descriptors": (crops, "", "cache.descriptors_gb=10"),
        "codes": (crops, "codebook", "cache.descriptors_gb=0"),
        "detections": (frames, "detector", "cache.shard_size=64"),
    }
    for stage, (dataset, before, setting) in stages.items():
        results, seconds = scratch / stage, {1: [], 2: []}
        train(dataset, results, setting, until=before or stage)
        for cores in (1, 2, 2, 1):
            shutil.rmtree(results / "cache" / stage, ignore_errors=True)
            whole, idle = (
                train(dataset, results, setting, cores=cores, until=stage) for _ in range(2)
            )
            seconds[cores].append(whole.seconds - idle.seconds)
        one, two = map(min, seconds.values())
        yield f"`{stage}`", amount(one, " s"), amount(two, " s"), times(two, one)
        shutil.rmtree(results)


def main() -> None:
    cv2.setNumThreads(1)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        demo = write_demo(scratch / "demo")
        model = train(demo, scratch / "warm").model
        print_table(["Call", "Time"], starts(demo, model, scratch))
        header = ["A JPEG frame", "OpenCV's decoding alone", "Python", "`vmmr predict`", "HTTP"]
        print_table(header, a_photo(demo, model, scratch))
        print_table(["Stage", "One core", "Two cores", "Ratio"], a_second_core(scratch))
        small, large = (seconds_per_row(scratch, rows) for rows in (2000, 20_000))
        rows = (
            [name, *(f"{1e6 * each[name]:.0f} µs" for each in (small, large))] for name in small
        )
        print_table(["Reading a row of", "Among 2,000", "Among 20,000"], rows)


if __name__ == "__main__":
    main()
