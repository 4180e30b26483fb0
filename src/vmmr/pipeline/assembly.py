"""Putting a setting's artifacts together: its model, and what that answered."""

import functools
from pathlib import Path
from typing import Any

import numpy as np

from vmmr import store
from vmmr.classify.codes import Linear, blocks
from vmmr.classify.decision import Thresholds
from vmmr.classify.held_out import HeldOut
from vmmr.classify.mlp import Mlps, Outputs
from vmmr.config.reading import build
from vmmr.data.columns import Table
from vmmr.data.scenes import Scene
from vmmr.detect.dpm import Dpm
from vmmr.detect.labelling import boxed, main_vehicle
from vmmr.detect.matching import Detections
from vmmr.detect.network import Network
from vmmr.features.codebook import Codebook
from vmmr.pipeline.artifacts import StoredCodes, opened, read
from vmmr.pipeline.found import read_detections
from vmmr.pipeline.plan import Job, artifact
from vmmr.recognizer.classifier import Classifier
from vmmr.recognizer.model_file import Model, Parts, fingerprints
from vmmr.recognizer.recognizer import Recognizer
from vmmr.report.frames import Survey
from vmmr.report.results import Outcome, Trial

Entry = dict[str, Any]  # what the planner noted of one model


class Assembler:
    def __init__(self, job: Job) -> None:
        self._plan, self._attachment = job.plan, functools.cache(job.plan.read)

    def __call__(self, entry: Entry) -> Outcome:
        paths = {stage: self._paths(stage, [key])[0] for stage, key in entry["keys"].items()}
        labelled = read_detections(self._paths("detections", entry["boxed_in"]))
        table = _boxed(Table(**self._attachment(entry["table"])), labelled)
        detector: Dpm | Network | None = None
        for stage, kind in (("detector", Dpm), ("network", Network)):
            detector = read(paths[stage], stage, kind) if stage in paths else detector  # type: ignore[assignment]
        stored = Model(
            settings=build(entry["settings"]),
            classes=table.classes,
            makes=table.makes,
            trained_on=np.unique(fingerprints(table.photos[row] for row in table.train_rows)),
            parts=_parts(paths, entry["keys"]["codebook"]) if "scores" in paths else None,
            detector=detector,
            detector_key=entry["keys"].get("detector") or entry["keys"].get("network"),
            model_labelled=bool(labelled),
        )
        model = Recognizer(stored)
        trial = _trial(model.classifier, table, paths) if model.classifier else None
        return Outcome(
            model, table, trial, self._survey(entry, model, labelled) if detector else None
        )

    def _survey(self, entry: Entry, model: Recognizer, labelled: dict[str, Detections]) -> Survey:
        shards = entry["shards"]
        found = read_detections(self._paths("detections", shards["detections"]))
        given = list(map(Scene._make, self._attachment(entry["scenes"])))
        scores: dict[str, np.ndarray] = {}
        for key in shards.get("detected_codes", []):
            assert model.classifier
            photos = [
                photo
                for _, photo in self._plan.read(
                    str(self._plan.steps["detected_codes", key].attachment)
                )
            ]
            ends = np.cumsum([len(found[photo].above(model.threshold).boxes) for photo in photos])
            codes, svm = (
                StoredCodes(self._paths("detected_codes", [key])),
                model.classifier.parts.svm,
            )
            rows = [np.empty((0, len(svm.bias))), *(svm(block) for _, block in blocks(codes))]
            scores |= zip(photos, np.split(np.concatenate(rows), ends[:-1]), strict=True)
        return Survey(
            model,
            [boxed(scene, labelled[scene.photo]) if scene.unboxed else scene for scene in given],
            [found[scene.photo] for scene in given],
            [scores[scene.photo] for scene in given] if scores else None,
            own_boxes="network" in entry["keys"] and any(scene.unboxed for scene in given),
        )

    def _paths(self, stage: str, keys: list[str]) -> list[Path]:
        return [artifact(self._plan.cache, stage, key) for key in keys]


def _boxed(table: Table, labelled: dict[str, Detections]) -> Table:
    """With the network's boxes. With one class, no frame is unclear about its label."""
    rows = (row for row in table.unboxed if table.photos[row] in labelled)
    found = {row: main_vehicle(labelled[table.photos[row]]) for row in rows}
    if len(table.classes) == 1:
        found = {row: box for row, box in found.items() if not isinstance(box, str)}
    return table.reboxed(found) if found else table


def _parts(paths: dict[str, Path], codebook_key: str) -> Parts:
    return Parts(
        codebook=read(paths["codebook"], "codebook", Codebook),
        codebook_key=codebook_key,
        svm=read(paths["scores"], "svm", Linear),
        mlps=read(paths["mlps"], "mlps", Mlps),
        thresholds=read(paths["thresholds"], "thresholds", Thresholds),
    )


def _trial(classifier: Classifier, table: Table, paths: dict[str, Path]) -> Trial:
    with opened(paths["scores"]) as scores:
        return Trial(
            model=classifier,
            table=table,
            held_out=store.get(scores, "held_out", HeldOut),
            crossed=read(paths["mlps"], "crossed", Outputs),
            test_scores=store.get(scores, "test", np.ndarray) if "test" in scores else None,
        )
