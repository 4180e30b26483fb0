"""From settings and scanned datasets to the steps of a run, and what its report needs to know."""

import functools
from dataclasses import fields
from pathlib import Path
from typing import Any, NamedTuple

from vmmr.config.reading import as_values
from vmmr.config.settings import Settings
from vmmr.config.sweep import Point
from vmmr.config.writing import as_yaml
from vmmr.data.columns import Table
from vmmr.data.labels import UNKNOWN_LABELS, is_among
from vmmr.data.scan import Scan
from vmmr.errors import DatasetError, SettingsError
from vmmr.pipeline import needs
from vmmr.pipeline.classifier_planner import ClassifierPlanner
from vmmr.pipeline.crop_lists import CropLists
from vmmr.pipeline.detector_planner import DetectorPlanner
from vmmr.pipeline.steps import Steps


class Source(NamedTuple):
    """The settings that decide a dataset's rows."""

    path: str | None
    classes: tuple[str, ...] | None
    exclude: str | None
    frames: bool  # whether photos without a class will do


def source_of(settings: Settings) -> Source:
    dataset = settings.dataset
    frames = settings.detector.kind in ("dpm", "neural")
    return Source(dataset.path, dataset.classes, dataset.exclude, frames)


class Planner:
    def __init__(self, scans: dict[Source, Scan], backgrounds: dict[str, Scan]) -> None:
        """`backgrounds` has the photos of each folder that `lda.background` names."""
        self.steps, self._scans, self._backgrounds = Steps(), scans, backgrounds
        self._tables = {each: Table.of(scans[each], synthetic=not each.path) for each in scans}
        self._detectors = {each: DetectorPlanner(self.steps, scans[each]) for each in scans}
        self._classifiers: dict[tuple[Source, str], ClassifierPlanner] = {}
        self._stored: dict[str, float] = {}
        self._table = functools.cache(self._attach_table)

    def plan(
        self, settings: Settings, points: list[Point], reused: dict[Settings, dict[str, str]]
    ) -> None:
        """`reused` has, by stage, the keys of what a setting takes from `codebook.reuse`."""
        entries: list[dict[str, Any]] = [
            {
                "columns": point.columns,
                "seeds": [self._model(s, reused.get(s, {})) for s in point.seeds],
            }
            for point in points
        ]
        runs = [entry for point in entries for entry in point["seeds"]]
        details = {
            "name": settings.name,
            "config": as_yaml(settings),
            "points": entries,
            "suspects": _suspects_file(settings, points),
        }
        inputs: dict[str, list[str]] = {}
        for run in [*runs, *(run["types"] for run in runs if run["types"])]:
            named = [
                *((stage, [key]) for stage, key in run["keys"].items()),
                *run["shards"].items(),
                *run["typed"].items(),
            ]
            for stage, keys in [*named, ("detections", run["boxed_in"])]:
                inputs[stage] = sorted({*inputs.get(stage, []), *keys})
        rows = max(len(table.paths) for table in self._tables.values())
        classes = max(len(table.classes) for table in self._tables.values())
        name, task = self.steps.attach(details), "Scoring, timing and reporting"
        neural = "network" in inputs or "extractor" in inputs
        asked = needs.for_report(len(runs), rows, classes, neural=neural)
        self.steps.add("report", settings, name, inputs, name, task, asked)

    def _model(self, settings: Settings, reused: dict[str, str]) -> dict[str, Any]:
        """Plan one model."""
        source, settings = source_of(settings), settings.with_backbone()
        table = self._tables[source]
        own = {stage: key for stage, key in reused.items() if stage in ("detector", "network")}
        detecting = self._detectors[source].plan(settings, own)
        keys, shards = dict(detecting.keys), {"detections": list(detecting.shards)}
        types, typed = self._types(settings) if settings.types.dataset else None, {}
        if _needs_a_classifier(table, has_detector=bool(keys)):
            if (name := (source, detecting.boxed_by)) not in self._classifiers:
                lists = CropLists(self.steps, self._scans[source].crops, detecting)
                self._classifiers[name] = ClassifierPlanner(self.steps, lists, table, self._stored)
            planner, folder = (
                self._classifiers[name],
                self._backgrounds.get(settings.lda.background or ""),
            )
            keys |= planner.plan(settings, reused, folder.crops if folder else None)
            shards["detected_codes"] = planner.plan_detected(settings, keys, detecting)
            shards["codes"] = self.steps.steps["scores", keys["scores"]].inputs["codes"]
            if types:  # what is scored needs its types too, since they weigh the unknown vehicles
                theirs = settings.for_types().model_copy(update={"detector": settings.detector})
                typed["codes"] = planner.plan_codes(theirs, {}, {})
                typed["detected_codes"] = planner.plan_detected(theirs, {}, detecting)
        return {
            "settings": as_values(settings.recipe()),
            "table": self._table(source),
            "scenes": detecting.scored,
            "keys": keys,
            "shards": shards,
            "types": types,
            "typed": typed,
            "boxed_in": sorted(set(detecting.boxed_in.values())),
        }

    def _types(self, settings: Settings) -> dict[str, Any]:
        own, heavy = settings.for_types(), settings.types.heavy
        classes = self._tables[source_of(own)].classes
        absent = [name for name in heavy if not any(is_among(classes, [name]))]
        # The default need only be met in part: many a set has trucks and no buses.
        if absent and (heavy != Settings().types.heavy or len(absent) == len(heavy)):
            raise SettingsError(
                f"types.heavy has {absent[0]}, but the types are {', '.join(classes)}. "
                "List the heavy ones among those, or none as []."
            )
        return self._model(own, {})

    def _attach_table(self, source: Source) -> str:
        table = self._tables[source]
        return self.steps.attach(
            {field.name: getattr(table, field.name) for field in fields(table)}
        )


def _suspects_file(settings: Settings, points: list[Point]) -> str:
    """Another name, where the usual one would replace the very file of `dataset.exclude`."""
    folder, name = settings.cache_folder.parent / str(settings.name), "suspects.csv"
    given = {Path(path).resolve() for p in points if (path := p.seeds[0].dataset.exclude)}
    return "more-suspects.csv" if (folder / name).resolve() in given else name


def _needs_a_classifier(table: Table, *, has_detector: bool) -> bool:
    """One class gives a detector alone. Beside unknown vehicles it would be given to those too."""
    if len(table.classes) > 1:
        return True
    strangers = any(table.labels[row] in UNKNOWN_LABELS for row in table.train_rows)
    if table.classes and has_detector and not strangers:
        return False
    found = f"only {table.classes[0]}" if table.classes else "none"
    hint = (
        " With boxes, one class gives a detector alone." if table.classes and not strangers else ""
    )
    raise DatasetError(
        f"Training needs photos of two classes or more, and {table.root} has {found} among its "
        f"usable training rows.{hint}"
    )
