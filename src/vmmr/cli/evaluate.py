"""`vmmr evaluate`: a model's figures on a dataset."""

import dataclasses
from pathlib import Path

import numpy as np

import vmmr
from vmmr.classify.metrics import measure
from vmmr.data.dataset import read_dataset
from vmmr.data.scan import Crop, load_crops, scan
from vmmr.recognizer.model_file import fingerprints
from vmmr.recognizer.recognizer import Recognizer
from vmmr.report.notes import notes_on_rows
from vmmr.report.progress import progress_bar, warn_of_problems
from vmmr.report.text import describe_figures
from vmmr.threads import in_order, spans, usable_cores

_BATCH = 8


def evaluate_on(path: Path, source: Path) -> bool:
    """Whether every row could be scored."""
    model, dataset = vmmr.load(path), read_dataset(source)
    tested = [row for row in dataset.rows if row.split == "test"]
    dataset = dataclasses.replace(dataset, rows=tested or dataset.rows)
    with progress_bar("Checking the photos") as progress:
        found = scan(dataset, None, threads=usable_cores(), progress=progress)
    warn_of_problems(found.problems)

    labels = [crop.label for crop in found.crops]
    answers, outputs = model.answer(_scores(model, found.crops))
    seen = np.isin(fingerprints(crop.photo for crop in found.crops), model.parts.trained_on).sum()
    lines = [
        f"Scored on {len(labels)} {'test ' if tested else ''}vehicles. "
        f"The model was trained on the photos of {seen} of them.",
        *describe_figures(measure(answers, outputs.first, model.targets(labels))),
        *notes_on_rows(model, labels, found.problems, found.unlabelled),
        f"Model:  {path}",
    ]
    if (report := path.with_name("report.html")).exists():
        lines.append(f"Report: {report} (of its training)")
    print("\n".join(lines))
    return not found.problems


def _scores(model: Recognizer, crops: list[Crop]) -> np.ndarray:
    def score(span: slice) -> list[np.ndarray]:
        return list(map(model.score, load_crops(crop.source for crop in crops[span])))

    rows: list[np.ndarray] = []
    with progress_bar("Scoring") as progress:
        for batch in in_order(score, spans(len(crops), _BATCH), usable_cores()):
            rows += batch
            progress(len(rows), len(crops))
    return np.concatenate(rows)
