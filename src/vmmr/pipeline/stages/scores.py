"""The method's classifier, its held-out scores of the training rows, and those of the test rows."""

import sys
import time
from typing import Any

import numpy as np

from vmmr.classify.codes import BLOCK
from vmmr.classify.first_stage import Fits, Half, fit_first_stage, usual_cost
from vmmr.classify.folds import link_rows
from vmmr.errors import DatasetError
from vmmr.features.background import Background
from vmmr.methods.choice import Scorer
from vmmr.methods.exemplar_lda import fit_dual_layers
from vmmr.methods.hog_forest import fit_forests
from vmmr.methods.subclasses import split_classes
from vmmr.pipeline.artifacts import StoredCodes, read, write
from vmmr.pipeline.found import main_vehicles
from vmmr.pipeline.plan import Job
from vmmr.threads import spans


def run(job: Job, threads: int) -> None:
    settings, method, rows = job.settings.svm, job.settings.method, job.attachment
    tested, clear = np.array(rows["tested"]), np.ones(len(rows["tested"]), bool)
    found = main_vehicles(job.inputs("detections"))
    for row, photo in rows["unboxed"]:
        clear[row] = not isinstance(found[photo], str)
    kept = np.flatnonzero(clear[~tested])
    targets, taught = _renumbered(np.array(rows["targets"])[kept], rows["classes"])
    everything = StoredCodes(job.inputs("codes"))  # the dataset's rows, and then the clutter
    training = np.append(np.flatnonzero(~tested & clear), np.arange(len(tested), len(everything)))
    codes, halves = everything.subset(training), _halves(job, everything)
    tuning = job.inputs("tuning")
    start = time.monotonic()

    def progress(done: int, most: int) -> None:
        if time.monotonic() - start > 10:
            print(f"Fitting the SVMs: pass {done} of at most {most}", file=sys.stderr)

    subclasses = None

    def fit_own(fits: Fits) -> tuple[Any, np.ndarray]:
        nonlocal subclasses
        if method == "hog_forest":
            return fit_forests(codes, fits, job.settings, threads)
        subclasses = split_classes(
            codes,
            np.where(fits.known, fits.targets, -1),
            [rows["views"][row] for row in kept],
            side=job.settings.cells,
            views=job.settings.lda.views,
            seed=job.settings.seed,
        )
        background = read(job.inputs("background")[0], "background", Background)
        return fit_dual_layers(codes, fits, subclasses, background, job.settings, threads)

    first = fit_first_stage(
        [
            Half(
                half.subset(training), settings.cost or usual_cost(len(targets), half.width), signed
            )
            for half, signed in halves
        ],
        targets,
        link_rows(codes, targets, [[rows[tag][row] for row in kept] for tag in ("groups", "keys")]),
        classes=len(taught),
        hinge=settings.loss == "hinge",
        **settings.model_dump(exclude={"loss", "cost"}),
        seed=job.settings.seed,
        weight=job.settings.fusion.weight,
        unseen=~np.isin(kept, read(tuning[0], "seen", np.ndarray)) if tuning else None,
        fit_own=fit_own if job.settings.uses_hog else None,
        threads=threads,
        progress=progress,
    )
    svm, second, *_ = *first.svms, None
    lda, forest = (first.own, None) if subclasses else (None, first.own)
    scorer, testing = Scorer(svm, second, lda, forest, first.gains), np.flatnonzero(tested & clear)
    blocks = (testing[span] for span in spans(len(testing), BLOCK))
    scored = [scorer(np.hstack([half[block] for half, _ in halves])) for block in blocks]
    write(
        job.output,
        scorer=scorer,
        held_out=first.held_out,
        test=np.concatenate(scored) if scored else None,
        taught=taught,
        subclasses=subclasses,
        weight=first.weight if second else None,
    )


def _halves(job: Job, codes: StoredCodes) -> list[tuple[StoredCodes, bool]]:
    """What has SVMs of its own, and whether it is signed. A sketch has none."""
    halves = [(codes, False)] if job.settings.uses_words or job.settings.uses_hog else []
    if paths := job.inputs("embeddings"):
        halves += [
            (each, True) for each in StoredCodes(paths).split(read(paths[0], "widths", list))
        ]
    return halves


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
