"""`vmmr evaluate`: a model's figures on a dataset."""

import dataclasses
from pathlib import Path

import numpy as np

import vmmr
from vmmr.classify.metrics import measure
from vmmr.cli.against import compared
from vmmr.cli.batches import checked, in_batches, on_crops
from vmmr.data.boxes import cut
from vmmr.data.columns import Table
from vmmr.data.dataset import read_dataset
from vmmr.data.scan import Scan, load_frame
from vmmr.data.scenes import Scene, scenes_of
from vmmr.detect.labelling import main_vehicle
from vmmr.detect.matching import Detections
from vmmr.errors import DatasetError
from vmmr.recognizer.classifier import Classifier
from vmmr.recognizer.model_file import fingerprints
from vmmr.recognizer.recognizer import Recognizer
from vmmr.report.frames import Survey
from vmmr.report.notes import notes_on_rows
from vmmr.report.progress import warn_of_problems
from vmmr.report.text import describe_figures, describe_frames


def evaluate_on(path: Path, source: Path, *, frames: bool | None, against: Path | None) -> bool:
    """Whether every row could be scored. `frames` says whether photos without a box are frames."""
    model, dataset = vmmr.load(path), read_dataset(source)
    old = vmmr.load(against) if against else None
    tested = [row for row in dataset.rows if row.split == "test"]
    dataset = dataclasses.replace(dataset, rows=tested or dataset.rows)
    found = checked(dataset)
    table = Table.of(found, synthetic=False)
    if model.classifier and (model.stored.model_labelled if frames is None else frames):
        table = _boxed(model, table)
    warn_of_problems(table.problems)

    figures, said = _classified(model.classifier, table) if model.classifier else ([], [])
    lines = [
        f"Scored on {len(table.labels)} {'test ' if tested else ''}vehicles. "
        f"The model {_trained_on(model, table)}.",
        *figures,
        *(_detected(model, found) if model.detector else []),
        *notes_on_rows(model, table),
    ]
    if old:
        lines.append(f"\nAgainst {against}, which {_trained_on(old, table)}:")
        if said and old.classifier:
            before = _classified(old.classifier, table)[1]
            lines += compared(table.labels, said, before, {*model.classes, *old.classes})
        if old.detector and (found_by_old := _detected(old, found)):
            lines += [f"The old model. {found_by_old[0]}", *found_by_old[1:]]
    lines.append(f"Model:  {path}")
    if (report := path.with_name("report.html")).exists():
        lines.append(f"Report: {report} (of its training)")
    print("\n".join(lines))
    return not table.problems


def _trained_on(model: Recognizer, table: Table) -> str:
    seen = np.isin(fingerprints(table.photos), model.stored.trained_on).sum()
    return f"was trained on the photos of {seen} of them"


def _boxed(model: Recognizer, table: Table) -> Table:
    if not (detect := model.detector):
        raise DatasetError("--frames needs a model with a detector.")
    sources = [(table.paths[row], table.photos[row], None) for row in table.unboxed]
    boxes = on_crops("Finding vehicles", sources, lambda frame: main_vehicle(detect(frame)))
    table = table.reboxed(dict(zip(table.unboxed, boxes, strict=True)))
    if not table.paths:
        raise DatasetError("No photo has one clear vehicle. If they are crops, give --crops.")
    return table


def _classified(classifier: Classifier, table: Table) -> tuple[list[str], list[str]]:
    """The figures in words, and each vehicle's label."""
    sources = list(zip(table.paths, table.photos, table.boxes, strict=True))
    scores = on_crops("Scoring", sources, classifier.score)
    answers, outputs = classifier.answer(np.concatenate(scores))
    figures = measure(answers, outputs.first, classifier.targets(table.labels))
    return describe_figures(figures), [classifier.labels[label] for label in answers.label]


def _detected(model: Recognizer, found: Scan) -> list[str]:
    def search(scene: Scene) -> tuple[Detections, np.ndarray]:
        assert model.detector
        detections = model.detector(frame := load_frame(scene.path, scene.photo))
        boxes, classifier = detections.above(model.threshold).boxes, model.classifier
        return detections, np.array(
            [classifier.score(cut(frame, box))[0] for box in boxes] if classifier else []
        )

    if not (scenes := scenes_of(found)):
        if model.classifier:
            return []
        raise DatasetError("The model is a detector alone, so the dataset needs boxes.")
    searched = in_batches("Finding vehicles", scenes, lambda some: list(map(search, some)))
    detections, scores = zip(*searched, strict=True)
    return describe_frames(Survey(model, scenes, list(detections), list(scores)))
