"""The CSV files of a run. docs/formats.md lists their columns."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from vmmr.data.columns import Table
from vmmr.data.layouts.table import CORNERS
from vmmr.report.cells import csv_file
from vmmr.report.frames import Sighting
from vmmr.report.outcomes import Outcome, Trial
from vmmr.report.results import Result

_FIGURES = ["accuracy", "mean_class_accuracy", "accuracy_s2", "open_accuracy", "auroc", "ece"]
_FIGURES += ["frame_accuracy", "average_precision", "recall", "precision"]
_VEHICLE = ["path", *CORNERS, "true_label"]
_ANSWER = ["label", "known", "confidence", "right", "best_class", "best_class_s2"]
_FROM_FRAME = [*(f"found_{name}" for name in CORNERS), "overlap", "box_confidence", "frame_label"]


def summary_row(result: Result, selected: Result) -> dict[str, Any]:
    """Figures are means over the seeds. Intervals and the difference are the first seed's."""
    row: dict[str, Any] = {name: float(result.values(name).mean()) for name in _FIGURES}
    first = result.seeds[0]
    accuracy = first.scored.accuracy
    low, high = accuracy.interval if accuracy.total else (math.nan, math.nan)
    difference, difference_low, difference_high = result.against(selected)
    row |= {
        "ms_per_image": result.timing.classify,
        "ms_per_image_s1": result.timing.first_stage,
        "ms_per_detection": result.timing.detect,
        "training_cpu_seconds": float(result.training),
        "accuracy_low": low,
        "accuracy_high": high,
        "known_vehicles": accuracy.total,
        "unknown_vehicles": first.scored.refused.total,
        "scored_on": "test" if first.tested else "cross-validation",
        "cv_accuracy": float(result.values("accuracy", validated=True).mean()),
        "cv_average_precision": float(result.values("cv_average_precision").mean()),
        "difference": difference,
        "difference_low": difference_low,
        "difference_high": difference_high,
    }
    if len(result.seeds) > 1:
        row |= {f"{name}_sd": float(result.values(name).std(ddof=1)) for name in _FIGURES}
    return row


def write_summary(path: Path, results: list[Result], selected: int) -> None:
    with csv_file(path) as writer:
        for index, result in enumerate(results):
            row = summary_row(result, results[selected])
            writer.write(result.columns | row | {"selected": index == selected})


@contextmanager
def predictions_writer(
    path: Path, swept: list[str]
) -> Iterator[Callable[[dict[str, Any], Outcome], None]]:
    """A function that adds the answers of a model, given its values of the `swept` columns."""

    def write(columns: dict[str, Any], outcome: Outcome) -> None:
        table, trial = outcome.table, outcome.trial
        setting = columns | {"seed": outcome.model.settings.seed}
        sightings = outcome.survey.sightings if outcome.survey else []
        seen = {(each.scene.path, *each.box): _from_frame(each) for each in sightings}
        for row, answer in _answers(trial) if trial else ((row, {}) for row in table.test_rows):
            vehicle = dict(zip(_VEHICLE, _vehicle(table, row), strict=True))
            from_frame = seen.get((table.paths[row], *table.boxes[row]), {})
            writer.write(setting | vehicle | answer | from_frame)

    header = dict.fromkeys([*swept, "seed", *_VEHICLE, *_ANSWER, *_FROM_FRAME])
    with csv_file(path, list(header)) as writer:
        yield write


def _vehicle(table: Table, row: int) -> tuple[Any, ...]:
    return table.shown(table.paths[row]), *table.boxes[row], table.labels[row]


def _answers(trial: Trial) -> Iterator[tuple[int, dict[str, Any]]]:
    labels, said, classes = trial.model.labels, trial.said, len(trial.model.classes)
    second_stage = trial.scored.outputs.first.argmax(axis=1)
    for i, row in enumerate(trial.rows):
        label, confidence = said.label[i], float(said.confidence[i])
        best = labels[said.best[i]], labels[second_stage[i]]
        values = labels[label], label < classes, confidence, trial.right[i], *best
        yield row, dict(zip(_ANSWER, values, strict=True))


def _from_frame(each: Sighting) -> dict[str, Any]:
    values = (*(each.found or [None] * 4), each.overlap, each.confidence, each.answer)
    return dict(zip(_FROM_FRAME, values, strict=True))


def write_boxes(path: Path, table: Table) -> None:
    """The table as a dataset, without the rows whose vehicle is the whole picture."""
    makes, whole = dict(zip(table.classes, table.makes, strict=True)), set(table.unboxed)
    header = ["path", "label", "make", "split", *CORNERS]
    with csv_file(path, header) as writer:
        for row, label in enumerate(table.labels):
            if row not in whole:
                split = "test" if table.tested[row] else "train"
                cells = table.paths[row], label, makes.get(label), split, *table.boxes[row]
                writer.write(dict(zip(header, cells, strict=True)))


def write_suspects(path: Path, outcome: Outcome) -> None:
    """In the form that `dataset.exclude` takes."""
    table, header = outcome.table, ["path", *CORNERS, "label", "looks_like", "confidence"]
    with csv_file(path, header) as writer:
        for row, *likeness in outcome.trial.suspects if outcome.trial else []:
            cells = *_vehicle(table, row), *likeness
            writer.write(dict(zip(header, cells, strict=True)))
