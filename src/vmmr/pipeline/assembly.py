"""Putting a setting's artifacts together: its model, and what that answered."""

import functools
from pathlib import Path
from typing import Any

import numpy as np

from vmmr import store
from vmmr.classify.codes import blocks
from vmmr.classify.decision import Thresholds
from vmmr.classify.folds import near_copies
from vmmr.classify.held_out import EXTRA_COLUMNS, HeldOut
from vmmr.classify.mlp import Mlps, Outputs
from vmmr.config.reading import build
from vmmr.config.settings import Settings
from vmmr.data.audit import copies_across_splits
from vmmr.data.columns import Table
from vmmr.data.scenes import Scene
from vmmr.detect.dpm import Dpm
from vmmr.detect.labelling import boxed, main_vehicle
from vmmr.detect.matching import Detections
from vmmr.detect.network import Network
from vmmr.features.codebook import Codebook
from vmmr.methods.choice import method_of
from vmmr.methods.coarse_to_fine import Views
from vmmr.methods.embedding import Extractor
from vmmr.methods.scorer import Scorer
from vmmr.methods.subclasses import Subclasses
from vmmr.pipeline.artifacts import StoredCodes, opened, read
from vmmr.pipeline.found import read_detections
from vmmr.pipeline.plan import Job, artifact
from vmmr.recognizer.classifier import Classifier
from vmmr.recognizer.model_file import Model, Parts, fingerprints
from vmmr.recognizer.recognizer import Recognizer
from vmmr.report.frames import Survey
from vmmr.report.outcomes import Outcome, Trial
from vmmr.store import Record

Entry = dict[str, Any]  # what the planner noted of one model


class Assembler:
    def __init__(self, job: Job) -> None:
        self._plan, self._attachment = job.plan, functools.cache(job.plan.read)
        self._table = functools.cache(self._read_table)

    def __call__(self, entry: Entry) -> Outcome:
        paths = {stage: self._paths(stage, [key])[0] for stage, key in entry["keys"].items()}
        labelled, table, kept = self._table(entry["table"], tuple(entry["boxed_in"]))
        detector = _part(paths, "detector", Dpm) or _part(paths, "network", Network)
        settings = build(entry["settings"])
        types = self(entry["types"]) if entry["types"] else None
        stored = Model(
            settings=settings,
            classes=table.classes,
            makes=table.makes,
            trained_on=np.unique(fingerprints(table.photos[row] for row in table.train_rows)),
            parts=_parts(paths, entry["keys"], settings) if "scores" in paths else None,
            detector=detector,
            detector_key=entry["keys"].get("detector") or entry["keys"].get("network"),
            model_labelled=bool(labelled),
            types=types.model.stored if types else None,
        )
        model = Recognizer(stored)
        trial = (
            self._trial(entry, model.classifier, table, kept, paths) if model.classifier else None
        )
        survey = self._survey(entry, model, labelled) if detector else None
        return Outcome(model, table, trial, survey, types)

    def leaks(self, entry: Entry) -> list[int]:
        """The test rows that are copies or near copies of training rows."""
        _, table, kept = self._table(entry["table"], tuple(entry["boxed_in"]))
        pairs = copies_across_splits(table)
        if table.test_rows and (keys := entry["shards"].get("codes")):
            codes = StoredCodes(self._paths("codes", keys)).subset(kept)
            pairs += near_copies(codes, table.labels, table.tested)
        return sorted({row for row, _ in pairs})

    def _read_table(
        self, name: str, boxed_in: tuple[str, ...]
    ) -> tuple[dict[str, Detections], Table, np.ndarray]:
        labelled = read_detections(self._paths("detections", list(boxed_in)))
        return labelled, *_boxed(Table(**self._attachment(name)), labelled)

    def _trial(
        self,
        entry: Entry,
        classifier: Classifier,
        table: Table,
        kept: np.ndarray,
        paths: dict[str, Path],
    ) -> Trial:
        typed = None
        if classifier.types:
            codes = StoredCodes(self._paths("codes", entry["typed"]["codes"]))
            typed = _scored(
                classifier.types, codes.subset(kept[table.test_rows or table.train_rows])
            )
        with opened(paths["scores"]) as file:
            return Trial(
                model=classifier,
                table=table,
                held_out=store.get(file, "held_out", HeldOut),
                crossed=read(paths["mlps"], "crossed", Outputs),
                test_scores=store.optional(file, "test", np.ndarray),
                typed=typed,
                subclasses=store.optional(file, "subclasses", Subclasses),
                weight=store.optional(file, "weight", float),
                views=read(paths["regions"], "views", Views) if "regions" in paths else None,
            )

    def _survey(self, entry: Entry, model: Recognizer, labelled: dict[str, Detections]) -> Survey:
        found = read_detections(self._paths("detections", entry["shards"]["detections"]))
        given = list(map(Scene._make, self._attachment(entry["scenes"])))
        scores = (
            self._detected(entry, model.classifier, found, model.threshold)
            if model.classifier
            else {}
        )
        return Survey(
            model,
            [boxed(scene, labelled[scene.photo]) if scene.unboxed else scene for scene in given],
            [found[scene.photo] for scene in given],
            [scores[scene.photo] for scene in given] if scores else None,
            own_boxes="network" in entry["keys"] and any(scene.unboxed for scene in given),
        )

    def _detected(
        self, entry: Entry, classifier: Classifier, found: dict[str, Detections], least: float
    ) -> dict[str, np.ndarray]:
        """For each photo, what `Classifier.score` gives for its detections from `least` upwards."""
        stage = "detected_codes"
        if not (keys := entry["shards"][stage]):
            return {}
        scores = _scored(classifier, StoredCodes(self._paths(stage, keys)))
        if classifier.types:
            typed = StoredCodes(self._paths(stage, entry["typed"][stage]))
            scores = np.hstack([scores, _scored(classifier.types, typed)])
        shards = (self._attachment(str(self._plan.steps[stage, key].attachment)) for key in keys)
        photos = [photo for shard in shards for _, photo in shard]
        ends = np.cumsum([len(found[photo].above(least).boxes) for photo in photos])
        return dict(zip(photos, np.split(scores, ends[:-1]), strict=True))

    def _paths(self, stage: str, keys: list[str]) -> list[Path]:
        return [artifact(self._plan.cache, stage, key) for key in keys]


def _boxed(table: Table, labelled: dict[str, Detections]) -> tuple[Table, np.ndarray]:
    """With the network's boxes, and the rows that remain. With one class, no label is unclear."""
    rows = (row for row in table.unboxed if table.photos[row] in labelled)
    found = {row: main_vehicle(labelled[table.photos[row]]) for row in rows}
    if len(table.classes) == 1:
        found = {row: box for row, box in found.items() if not isinstance(box, str)}
    kept = np.flatnonzero([not isinstance(found.get(row), str) for row in range(len(table.paths))])
    return table.reboxed(found) if found else table, kept


def _part(paths: dict[str, Path], stage: str, kind: type[Record]) -> Record | None:
    return read(paths[stage], stage, kind) if stage in paths else None


def _parts(paths: dict[str, Path], keys: dict[str, str], settings: Settings) -> Parts:
    with opened(paths["scores"]) as file:
        scorer = Scorer.stored_in(file, method_of(settings))
    return Parts(
        codebook=_part(paths, "codebook", Codebook),
        codebook_key=keys.get("codebook"),
        extractor=_part(paths, "extractor", Extractor),
        extractor_key=keys.get("extractor"),
        scorer=scorer,
        mlps=read(paths["mlps"], "mlps", Mlps),
        thresholds=read(paths["thresholds"], "thresholds", Thresholds),
    )


def _scored(classifier: Classifier, codes: StoredCodes) -> np.ndarray:
    nothing = np.empty((0, len(classifier.classes) + EXTRA_COLUMNS))
    return np.concatenate(
        [nothing, *(classifier.parts.scorer(block) for _, block in blocks(codes))]
    )
