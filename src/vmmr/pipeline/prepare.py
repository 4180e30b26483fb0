"""What the main process does before any job: check the settings, scan the dataset, and plan."""

import dataclasses
import shutil
import sys
from pathlib import Path

from vmmr.config.reading import as_values, build
from vmmr.config.settings import Settings
from vmmr.config.sweep import Point, expand
from vmmr.data.dataset import read_dataset
from vmmr.data.scan import Scan, scan
from vmmr.files import unfinished
from vmmr.pipeline.keys import digest, source_digest
from vmmr.pipeline.plan import write_plan
from vmmr.pipeline.planner import Planner
from vmmr.report.progress import progress_bar, warn_of_problems


def prepare(settings: Settings, *, threads: int) -> Path:
    """Write the run's plan, and return its path. The caller holds the results folder's lock."""
    cache = settings.cache_folder
    settings = _with_absolute_paths(settings)
    points = [
        dataclasses.replace(point, seeds=[_with_absolute_paths(seed) for seed in point.seeds])
        for point in expand(settings)
    ]
    points, reused = _reuse_codebooks(cache, points)
    if reused and not settings.sweep:  # so that config.yaml shows what the codebook fixed
        settings = points[0].seeds[0]
    paths = dict.fromkeys(point.seeds[0].dataset.path for point in points)
    planner = Planner(cache, {path: _scan(cache, path, threads) for path in paths})
    planner.plan(settings, points, reused)
    return write_plan(cache, list(planner.steps.values()), planner.attachments)


def _with_absolute_paths(settings: Settings) -> Settings:
    values = as_values(settings)
    for key in ("dataset.path", "codebook.reuse"):
        values[key] = values[key] and str(Path(values[key]).expanduser().absolute())
    return build(values)


def _reuse_codebooks(cache: Path, points: list[Point]) -> tuple[list[Point], dict[str, str]]:
    paths = {path for point in points if (path := point.seeds[0].codebook.reuse)}
    if not paths:
        return points, {}
    # Here, because they bring in Numba and OpenCV.
    from vmmr.pipeline.reuse import adopt_settings, seed_cache
    from vmmr.recognizer.model_file import read_model

    models = {path: read_model(path) for path in paths}

    def adopt(seed: Settings) -> Settings:
        return adopt_settings(seed, models[seed.codebook.reuse]) if seed.codebook.reuse else seed

    points = [Point(point.columns, list(map(adopt, point.seeds))) for point in points]
    return points, {path: seed_cache(cache, model) for path, model in models.items()}


def _scan(cache: Path, path: str | None, threads: int) -> Scan:
    source = Path(path) if path else _demo(cache)
    dataset, memo = read_dataset(source), cache / "scans" / f"{digest(str(source))}.json"
    with progress_bar("Checking the photos") as progress:
        found = scan(dataset, memo, threads=threads, progress=progress)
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
