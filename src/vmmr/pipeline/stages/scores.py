"""The SVMs, their held-out scores of the training rows, and their scores of the test rows."""

import sys
import time

import numpy as np

from vmmr.classify.codes import blocks
from vmmr.classify.first_stage import fit_first_stage, usual_cost
from vmmr.classify.folds import link_rows
from vmmr.pipeline.artifacts import StoredCodes, write
from vmmr.pipeline.plan import Job


def run(job: Job, threads: int) -> None:
    settings, rows = job.settings.svm, job.attachment
    targets, tested = np.array(rows["targets"]), np.array(rows["tested"])
    everything = StoredCodes(job.inputs("codes"))  # the dataset's rows, and then the clutter
    clutter = np.arange(len(tested), len(everything))
    codes = everything.subset(np.concatenate([np.flatnonzero(~tested), clutter]))
    start = time.monotonic()

    def progress(done: int, most: int) -> None:
        if time.monotonic() - start > 10:
            print(f"Fitting the SVMs: pass {done} of at most {most}", file=sys.stderr)

    svm, held_out = fit_first_stage(
        codes,
        targets,
        link_rows(codes, targets, [rows["groups"], rows["keys"]]),
        classes=rows["classes"],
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
    test = [svm(block) for _, block in blocks(everything, np.flatnonzero(tested))]
    write(job.output, svm=svm, held_out=held_out, test=np.concatenate(test) if test else None)
