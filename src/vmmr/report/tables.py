"""summary.csv and predictions.csv. docs/formats.md lists their columns."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from vmmr.classify.metrics import is_right
from vmmr.report.cells import CsvWriter
from vmmr.report.results import Result, Trial

_FIGURES = ("accuracy", "mean_class_accuracy", "accuracy_s2", "open_accuracy", "auroc", "ece")
_PREDICTIONS = "path x1 y1 x2 y2 true_label label known confidence right best_class best_class_s2"


def summary_row(result: Result) -> dict[str, Any]:
    """Figures are means over the seeds. The interval is that of the first seed's accuracy."""
    row: dict[str, Any] = {name: float(result.values(name).mean()) for name in _FIGURES}
    first = result.seeds[0]
    accuracy = first.scored.accuracy
    low, high = accuracy.interval if accuracy.total else (math.nan, math.nan)
    row |= {
        "frame_accuracy": None,
        "ms_per_image": result.timing.classify,
        "ms_per_image_s1": result.timing.first_stage,
        "accuracy_low": low,
        "accuracy_high": high,
        "known_vehicles": accuracy.total,
        "unknown_vehicles": first.scored.refused.total,
        "scored_on": "test" if first.tested else "cross-validation",
        "cv_accuracy": float(result.values("accuracy", validated=True).mean()),
    }
    if len(result.seeds) > 1:
        row |= {f"{name}_sd": float(result.values(name).std(ddof=1)) for name in _FIGURES}
    return row


def write_summary(path: Path, results: list[Result], selected: int) -> None:
    with _opened(path) as stream:
        writer = CsvWriter(stream)
        for index, result in enumerate(results):
            writer.write(result.columns | summary_row(result) | {"selected": index == selected})


@contextmanager
def predictions_writer(
    path: Path, swept: list[str]
) -> Iterator[Callable[[dict[str, Any], Trial], None]]:
    """A function that adds the answers of a trial, given its values of the `swept` columns."""

    def write(columns: dict[str, Any], trial: Trial) -> None:
        table, labels, scored = trial.table, trial.model.labels, trial.scored
        answers, classes = trial.answers(scored), len(trial.model.classes)
        setting = columns | {"seed": trial.model.settings.seed}
        right = is_right(answers.label, scored.targets, classes)
        second_stage = scored.outputs.first.argmax(axis=1)
        for i, row in enumerate(trial.rows):
            values = (
                table.shown(table.paths[row]),
                *table.boxes[row],
                table.labels[row],
                labels[answers.label[i]],
                answers.label[i] < classes,
                float(answers.confidence[i]),
                right[i],
                labels[answers.best[i]],
                labels[second_stage[i]],
            )
            writer.write(setting | dict(zip(names, values, strict=True)))

    names = _PREDICTIONS.split()
    with _opened(path) as stream:
        writer = CsvWriter(stream, list(dict.fromkeys([*swept, "seed", *names])))
        yield write


def _opened(path: Path) -> IO[str]:
    return path.open("w", encoding="utf-8", errors="backslashreplace", newline="")
