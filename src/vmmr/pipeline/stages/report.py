"""Scoring and timing every setting, selecting one, and packing all that a run publishes."""

import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from vmmr import store
from vmmr.classify.codes import Linear
from vmmr.classify.decision import Thresholds
from vmmr.classify.held_out import HeldOut
from vmmr.classify.mlp import Mlps, Outputs
from vmmr.config.reading import build
from vmmr.data.columns import Table
from vmmr.features.codebook import Codebook
from vmmr.pipeline.artifacts import opened, read
from vmmr.pipeline.plan import Job, artifact
from vmmr.recognizer.model_file import Model, Parts, fingerprints, write_model
from vmmr.recognizer.recognizer import Recognizer
from vmmr.report.notes import notes_on
from vmmr.report.page import render_page
from vmmr.report.results import Result, Trial, select
from vmmr.report.tables import predictions_writer, write_summary
from vmmr.report.text import describe_figures
from vmmr.report.timing import time_stages


def run(job: Job, threads: int) -> None:
    details = job.attachment
    tables = {name: Table(**job.plan.read(name)) for name in details["tables"]}
    with tempfile.TemporaryDirectory() as scratch:
        folder, results = Path(scratch), []
        swept = list(details["points"][0]["columns"])
        with predictions_writer(folder / "predictions.csv", swept) as write_predictions:
            for point in details["points"]:
                figures = []
                for entry in point["seeds"]:
                    trial = _load(job, entry, tables)
                    write_predictions(point["columns"], trial)
                    figures.append(trial.figures)
                    if len(figures) == 1:
                        timing = time_stages(trial.model, trial.table)
                results.append(Result(point["columns"], figures, timing))
        selected = select(results)
        trial = _load(job, details["points"][selected]["seeds"][0], tables)
        notes = notes_on(trial)
        write_model(folder / "model.h5", Model(trial.model.settings, trial.model.parts))
        write_summary(folder / "summary.csv", results, selected)
        (folder / "config.yaml").write_text(details["config"], "utf-8", "backslashreplace")
        page = render_page(details["name"], details["config"], results, selected, trial, notes)
        (folder / "report.html").write_text(page, "utf-8", "backslashreplace")
        with store.writing(job.output) as file:
            for path in sorted(folder.iterdir()):
                file[f"files/{path.name}"] = np.fromfile(path, np.uint8)
            store.put(file, closing=[trial.basis, *describe_figures(trial.figures.scored), *notes])


def _load(job: Job, entry: dict[str, Any], tables: dict[str, Table]) -> Trial:
    table = tables[entry["table"]]
    paths = {stage: artifact(job.plan.cache, stage, key) for stage, key in entry["keys"].items()}
    with opened(paths["scores"]) as scores, opened(paths["mlps"]) as mlps:
        parts = Parts(
            classes=table.classes,
            makes=table.makes,
            codebook=read(paths["codebook"], "codebook", Codebook),
            codebook_key=entry["keys"]["codebook"],
            svm=store.get(scores, "svm", Linear),
            mlps=store.get(mlps, "mlps", Mlps),
            thresholds=read(paths["thresholds"], "thresholds", Thresholds),
            trained_on=np.unique(fingerprints(table.photos[row] for row in table.train_rows)),
        )
        return Trial(
            model=Recognizer(Model(build(entry["settings"]), parts)),
            table=table,
            held_out=store.get(scores, "held_out", HeldOut),
            crossed=store.get(mlps, "crossed", Outputs),
            test_scores=store.get(scores, "test", np.ndarray) if "test" in scores else None,
        )
