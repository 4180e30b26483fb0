"""Scoring and timing every setting, selecting one, and packing all that a run publishes."""

import tempfile
from pathlib import Path

import numpy as np

from vmmr import store
from vmmr.pipeline.assembly import Assembler
from vmmr.pipeline.plan import Job
from vmmr.recognizer.model_file import write_model
from vmmr.report.notes import notes_on
from vmmr.report.page import render_page
from vmmr.report.results import Result, select
from vmmr.report.tables import predictions_writer, write_boxes, write_summary
from vmmr.report.text import describe
from vmmr.report.timing import time_stages


def run(job: Job, threads: int) -> None:
    details, assemble = job.attachment, Assembler(job)
    with tempfile.TemporaryDirectory() as scratch:
        folder, results = Path(scratch), []
        swept = list(details["points"][0]["columns"])
        with predictions_writer(folder / "predictions.csv", swept) as write_predictions:
            for point in details["points"]:
                figures = []
                for entry in point["seeds"]:
                    outcome = assemble(entry)
                    write_predictions(point["columns"], outcome)
                    figures.append(outcome.figures)
                    if len(figures) == 1:
                        timing = time_stages(outcome.model, outcome.table)
                results.append(Result(point["columns"], figures, timing))
        selected = select(results)
        if (chosen := details["points"][selected]["seeds"][0]) is not entry:
            outcome = assemble(chosen)
        notes = notes_on(outcome)
        write_model(folder / "model.h5", outcome.model.stored)
        write_summary(folder / "summary.csv", results, selected)
        if outcome.model.stored.model_labelled:
            write_boxes(folder / "model-labelled.csv", outcome.table)
        (folder / "config.yaml").write_text(details["config"], "utf-8", "backslashreplace")
        page = render_page(details["name"], details["config"], results, selected, outcome, notes)
        (folder / "report.html").write_text(page, "utf-8", "backslashreplace")
        with store.writing(job.output) as file:
            for path in sorted(folder.iterdir()):
                file[f"files/{path.name}"] = np.fromfile(path, np.uint8)
            store.put(file, closing=[*describe(outcome), *notes])
