"""Scoring and timing every setting, selecting one, and packing all that a run publishes."""

import tempfile
from pathlib import Path

import numpy as np

from vmmr import store
from vmmr.files import replacing
from vmmr.pipeline.assembly import Assembler
from vmmr.pipeline.costs import Costs
from vmmr.pipeline.plan import SHOWN, Job
from vmmr.recognizer.model_file import write_model
from vmmr.report.notes import notes_on
from vmmr.report.page import Run, render_page
from vmmr.report.results import Result, select
from vmmr.report.tables import predictions_writer, write_boxes, write_summary, write_suspects
from vmmr.report.text import describe
from vmmr.report.timing import time_stages


def run(job: Job, threads: int) -> None:
    details, assemble, costs = job.attachment, Assembler(job), Costs(job.plan)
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
                training = costs.cpu_seconds(entry["keys"].items())
                results.append(Result(point["columns"], figures, timing, training))
        selected = select(results)
        if (chosen := details["points"][selected]["seeds"][0]) is not entry:
            outcome = assemble(chosen)
        leaks = assemble.leaks(chosen)
        notes, suspects = notes_on(outcome, leaks), details["suspects"]
        write_model(folder / "model.h5", outcome.model.stored)
        write_summary(folder / "summary.csv", results, selected)
        write_suspects(folder / suspects, outcome)
        if outcome.model.stored.model_labelled:
            write_boxes(folder / "model-labelled.csv", outcome.table)
        (folder / "config.yaml").write_text(details["config"], "utf-8", "backslashreplace")
        stages, versions = costs.by_stage(), costs.versions()
        about = Run(details["name"], details["config"], notes, leaks, suspects, stages, versions)
        page = render_page(about, results, selected, outcome)
        (folder / "report.html").write_text(page, "utf-8", "backslashreplace")
        for name in SHOWN:
            with replacing(job.output.with_name(name)) as temporary:
                temporary.write_bytes((folder / name).read_bytes())
        with store.writing(job.output) as file:
            for path in sorted(folder.iterdir()):
                file[f"files/{path.name}"] = np.fromfile(path, np.uint8)
            store.put(file, closing=[*describe(outcome), *notes])
