"""What each stage asks a cluster for, from the size of its work.

The figures are those of benchmarks/scale.py.
"""

import functools
import math
import subprocess

from vmmr.config.settings import Settings
from vmmr.data.scenes import Scene, training_boxes
from vmmr.pipeline.plan import Needs

_BASE_MB = 800  # Python, the libraries, and compiling the kernels


def descriptors_per_crop(settings: Settings) -> float:
    sift = settings.descriptors
    return len(sift.sizes) * (settings.preprocess.size / sift.step) ** 2


def _needs(seconds: float, memory: float, threads: int, a_thread: float = 0) -> Needs:
    """`memory`, and what `a_thread` adds, are in bytes."""
    shared_mb, thread_mb = (math.ceil(1.5 * each / 2**20) for each in (memory, a_thread))
    light = a_thread > 0 or (seconds < 15 and memory < 3e8)
    return Needs(threads, _BASE_MB + shared_mb, math.ceil(seconds), 0, thread_mb, light)


def _views(settings: Settings) -> int:
    return 1 + settings.regions.count * settings.reads("regions.count")


def _features(settings: Settings) -> int:
    """With room for a wide backbone, since only its files tell."""
    if not settings.uses_backbone:
        return settings.features()
    fused = settings.features() + settings.fusion.patches**2 // 2 if settings.uses_words else 0
    return fused + 4096 * _views(settings)


def for_crops(settings: Settings, crops: int, pixels: int, *, encode: bool = True) -> Needs:
    """To describe, and perhaps encode, `crops` crops from photos of up to `pixels` pixels."""
    if settings.uses_backbone:
        area = _views(settings) * (settings.backbone.size / 224) ** 2
        memory = 1e9 + 2 * crops * _features(settings)
        return _needs(crops * (0.4 * area + 1e-8 * pixels), memory, 4, 8 * pixels + 2e8 * area)
    if not settings.uses_words:
        memory = 8 * crops * settings.features()
        return _needs(crops * (0.01 + 1e-8 * pixels), memory, 4, 8 * pixels)
    encoding = settings.encoding
    nanoseconds = 300 if settings.descriptors.engine == "native" else 3000  # a descriptor
    if encode:
        compared = settings.codebook.words if encoding.search == "exact" else encoding.comparisons
        nanoseconds += compared * (50 if encoding.search == "kdtree" else 2)
        nanoseconds += 5 * encoding.neighbors**2
    each = descriptors_per_crop(settings)
    working = 8 * pixels + 40 * 136 * each  # a frame, and the batches in flight
    kept = 2 * crops * settings.features() if encode else 256 * settings.codebook.sample
    return _needs(crops * (each * nanoseconds + 10 * pixels) / 1e9, kept, 4, working)


def for_codebook(settings: Settings) -> Needs:
    book = settings.codebook
    seconds = book.sample * book.iterations * 4e-7 + book.words * 6e-4
    return _needs(seconds, 450 * book.sample, threads=4)


def for_scores(settings: Settings, rows: int, classes: int) -> Needs:
    features, columns = _features(settings), classes + 3
    if in_memory := rows <= settings.svm.gram_rows:
        problems = columns * (6 + settings.svm.folds)
        seconds = rows**2 * (features * 1e-11 + problems * 1e-9)
        memory = rows * (4 * rows + features)
    else:
        problems = columns * 5
        seconds = rows * features * (problems + 200) * 7e-10
        memory = 16 * features * problems + 4096 * rows
    memory += 26 * rows * problems + features * (24 * columns + 2048)
    if settings.reads("fusion.weight"):
        seconds, memory = 2 * seconds, memory + 16 * rows * problems
    elif settings.reads("lda.windows"):
        ldas = max(min(classes * settings.lda.views, 256), classes) * settings.lda.windows**2
        values = 32 * settings.lda.window**2
        seconds += ldas * values * (5e-10 * values + 1e-9 * rows) + 1e-10 * ldas**2 * (rows + ldas)
        memory += 16 * values**2 + 64 * ldas * (rows + 2 * ldas + 2 * values)
    elif settings.reads("forest.trees"):
        seconds += 2e-4 * settings.forest.trees * rows
        memory += min(rows, settings.svm.gram_rows) * (2 * features + 200 * settings.forest.trees)
    return _needs(seconds, memory, threads=4 if in_memory else 8)


def for_held_out(rows: int, classes: int, threads: int) -> Needs:
    """For the stages that work on the held-out scores."""
    return _needs(min(rows, 12_000) * classes * 2e-5, 64 * rows * (classes + 40), threads)


def for_report(runs: int, rows: int, classes: int, *, neural: bool) -> Needs:
    memory = rows * (64 * classes + 3000 + 200 * runs) + 1.5e9 * neural
    return _needs(runs * (5 + 20 * neural + rows * 1e-4), memory, threads=1)


FOR_NETWORK = _needs(60, 2e9, threads=1)
FOR_EXTRACTOR = _needs(300, 4e9, threads=4)


def for_tuning(settings: Settings, crops: int, pixels: int, stage: str) -> Needs:
    """In the time of a few cores, since the job may get no GPU."""
    area = (settings.backbone.size / 224) ** 2
    passes = (settings.cnn.epochs or 25) * (settings.regions.count / 2 if stage == "regions" else 1)
    memory = 2e9 + area * (3e9 + 4e4 * crops) + 64 * pixels
    return _needs(0.02 * area * passes * crops, memory, threads=16)._replace(gpus=_gpus())


@functools.cache
def _gpus() -> int:
    """One, unless there is a Slurm that has none: it would refuse the job."""
    try:
        listed = subprocess.check_output(
            ["sinfo", "--noheader", "--format=%G"], stderr=subprocess.DEVNULL, timeout=5
        )
    except (OSError, subprocess.SubprocessError):
        return 1
    return int(b"gpu" in listed)


def _searched(scene: Scene) -> float:
    """About the pixels that a DPM looks at in a frame: the smaller its vehicles, the more."""
    pixels = math.prod(scene.size)
    least = min(((x2 - x1) * (y2 - y1) for x1, y1, x2, y2 in scene.boxes), default=pixels / 50)
    return pixels * min(4, 200**2 / least)


def for_detector(scenes: list[Scene]) -> Needs:
    searched, boxes = max(map(_searched, scenes)), training_boxes(scenes) + len(scenes)
    frames = sum(min(math.prod(scene.size), 4 * searched) for scene in scenes)
    seconds = 20 + searched * min(3 * len(scenes), 2000) * 2e-7 + boxes * 0.05
    return _needs(seconds, 3e8 + frames + boxes * 2e5 + 8 * 100 * searched, threads=8)


def for_detections(scenes: list[Scene], *, neural: bool) -> Needs:
    pixels = max(math.prod(scene.size) for scene in scenes)
    seconds, memory = (2, 1e9) if neural else (pixels * 3e-7, 300 * pixels)
    return _needs(len(scenes) * seconds, 5e8 * neural, 4, memory)
