"""What the main process does before any job: check the settings, scan the dataset, and plan."""

import dataclasses
import shutil
import sys
from pathlib import Path

from vmmr.config.reading import as_values, build
from vmmr.config.settings import Settings
from vmmr.config.sweep import Point, expand
from vmmr.data.dataset import read_dataset
from vmmr.data.exclusion import without
from vmmr.data.listing import photos_under
from vmmr.data.rows import Dataset, Row
from vmmr.data.scan import Scan, scan
from vmmr.errors import SettingsError
from vmmr.files import unfinished
from vmmr.pipeline.keys import digest
from vmmr.pipeline.plan import write_plan
from vmmr.pipeline.planner import Planner, Source, source_of
from vmmr.report.progress import progress_bar, warn_of_problems
from vmmr.source import source_digest


def prepare(settings: Settings, *, threads: int) -> Path:
    """Write the run's plan, and return its path. The caller holds the results folder's lock."""
    cache = settings.cache_folder
    settings = _with_absolute_paths(settings)
    points = [
        dataclasses.replace(point, seeds=[_with_absolute_paths(seed) for seed in point.seeds])
        for point in expand(settings)
    ]
    points, reused = _reuse(cache, points)
    if reused and not settings.sweep:  # so that config.yaml shows what the codebook fixed
        settings = points[0].seeds[0]
    every = [point.seeds[0] for point in points]
    every += [each.for_types() for each in every if each.types.dataset]
    scans = {
        source: _scan(cache, source, threads) for source in dict.fromkeys(map(source_of, every))
    }
    folders = {each.lda.background for each in every if each.reads("lda.background")}
    planner = Planner(scans, {f: _scan_folder(cache, f, threads) for f in folders if f})
    planner.plan(settings, points, reused)
    return write_plan(cache, list(planner.steps.steps.values()), planner.steps.attachments, threads)


def _with_absolute_paths(settings: Settings) -> Settings:
    values = as_values(settings)
    keys = ["dataset.path", "dataset.exclude", "codebook.reuse", "types.dataset", "lda.background"]
    named = ("detector.network", "backbone.name")  # on a hub, or else folders
    keys += [key for key in named if values[key] and Path(values[key]).expanduser().is_dir()]
    for key in keys:
        values[key] = values[key] and str(Path(values[key]).expanduser().absolute())
    return build(values)


def _reuse(cache: Path, points: list[Point]) -> tuple[list[Point], dict[Settings, dict[str, str]]]:
    """The points with what their models fix, and for each setting the keys that it takes over."""
    paths = {path for point in points if (path := point.seeds[0].codebook.reuse)}
    if not paths:
        return points, {}
    # Here, because they bring in Numba and OpenCV.
    from vmmr.pipeline.reuse import Reusable
    from vmmr.recognizer.model_file import read_model

    models, reused = {path: Reusable(cache, read_model(path)) for path in paths}, {}

    def adopt(seed: Settings) -> Settings:
        if seed.codebook.reuse:
            seed, keys = models[seed.codebook.reuse].adopt(seed)
            reused[seed] = keys
        return seed

    return [Point(point.columns, list(map(adopt, point.seeds))) for point in points], reused


def _scan(cache: Path, source: Source, threads: int) -> Scan:
    path = Path(source.path) if source.path else _demo(cache)
    dataset = read_dataset(path, classes=source.classes, frames=source.frames)
    return _checked(cache, path, dataset, threads, source.exclude)


def _scan_folder(cache: Path, folder: str, threads: int) -> Scan:
    if not (photos := Path(folder).is_dir() and photos_under(Path(folder))):
        raise SettingsError(f"lda.background is {folder}, which is no folder of photos.")
    rows = [Row(photo, "background", "train") for photo in photos]
    return _checked(cache, Path(folder), Dataset(rows, 0, Path(folder)), threads)


def _checked(
    cache: Path, path: Path, dataset: Dataset, threads: int, exclude: str | None = None
) -> Scan:
    with progress_bar("Checking the photos") as progress:
        memo = cache / "scans" / f"{digest(str(path))}.json"
        found = scan(dataset, memo, threads=threads, progress=progress)
    found = without(found, Path(exclude)) if exclude else found
    warn_of_problems(found.problems)
    return found


def _demo(cache: Path) -> Path:
    folder = cache / "demo" / source_digest("vmmr.data.demo")
    if not (folder / "labels.csv").exists():
        from vmmr.data.demo import write_demo

        print("Drawing the synthetic demo set.", file=sys.stderr)
        shutil.rmtree(folder, ignore_errors=True)
        write_demo(staging := unfinished(folder))
        staging.rename(folder)
    return folder.absolute() / "labels.csv"
