"""The SVMs, their held-out scores of the training rows, and their scores of the test rows."""

import sys
import time

import numpy as np

from vmmr.classify.codes import blocks
from vmmr.classify.first_stage import fit_first_stage, usual_cost
from vmmr.classify.folds import link_rows
from vmmr.errors import DatasetError
from vmmr.pipeline.artifacts import StoredCodes, write
from vmmr.pipeline.found import main_vehicles
from vmmr.pipeline.plan import Job


def run(job: Job, threads: int) -> None:
    settings, rows = job.settings.svm, job.attachment
    tested, clear = np.array(rows["tested"]), np.ones(len(rows["tested"]), bool)
    found = main_vehicles(job.inputs("detections"))
    for row, photo in rows["unboxed"]:
        clear[row] = not isinstance(found[photo], str)
    kept = np.flatnonzero(clear[~tested])
    targets, taught = _renumbered(np.array(rows["targets"])[kept], rows["classes"])
    everything = StoredCodes(job.inputs("codes"))  # the dataset's rows, and then the clutter
    clutter = np.arange(len(tested), len(everything))
    codes = everything.subset(np.concatenate([np.flatnonzero(~tested & clear), clutter]))
    start = time.monotonic()

    def progress(done: int, most: int) -> None:
        if time.monotonic() - start > 10:
            print(f"Fitting the SVMs: pass {done} of at most {most}", file=sys.stderr)

    svm, held_out = fit_first_stage(
        codes,
        targets,
        link_rows(codes, targets, [[rows[tag][row] for row in kept] for tag in ("groups", "keys")]),
        classes=len(taught),
        cost=settings.cost or usual_cost(len(targets), codes.width),
        hinge=settings.loss == "hinge",
        negatives=settings.negatives,
        balance=settings.balance,
        folds=settings.folds,
        gram_rows=settings.gram_rows,
        seed=job.settings.seed,
        threads=threads,
        progress=progress,
    )
    scored = [svm(block) for _, block in blocks(everything, np.flatnonzero(tested & clear))]
    test = np.concatenate(scored) if scored else None
    write(job.output, svm=svm, held_out=held_out, test=test, taught=taught)


def _renumbered(targets: np.ndarray, classes: int) -> tuple[np.ndarray, np.ndarray]:
    """The targets without the gaps of classes that have no clear frame, and those that remain."""
    taught = np.unique(targets[targets < classes])
    if len(taught) < 2:
        raise DatasetError(
            "The network finds one clear vehicle in the frames of fewer than two classes. Give "
            "boxes or, if the photos are crops, set detector.kind to none."
        )
    known = np.searchsorted(taught, targets)
    return np.where(targets < classes, known, targets - classes + len(taught)), taught
