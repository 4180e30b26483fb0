"""The network, fine-tuned on all training rows but those that are held out to calibrate it."""

import numpy as np

from vmmr.classify.folds import draw_folds, link_rows
from vmmr.config.settings import SKETCH
from vmmr.features.preprocess import WHOLE_VIEW
from vmmr.methods.hog_code import HogCoder
from vmmr.pipeline.artifacts import write
from vmmr.pipeline.networks import Lessons, as_bytes, pretrained
from vmmr.pipeline.plan import Job

_PARTS = 7  # of the photos, of which one is held out


def run(job: Job, threads: int) -> None:
    backbone, lessons = pretrained(job, threads), Lessons(job, threads)
    rows = np.flatnonzero(lessons.clear)
    targets = lessons.targets[rows]
    tags = [[job.attachment["groups"][r] for r in rows], [lessons.crops[r][0] for r in rows]]
    groups = link_rows(np.array(list(lessons.each(rows, HogCoder(SKETCH)))), targets, tags)
    folds = draw_folds(targets, groups, count=_PARTS, seed=job.settings.seed)
    # The first fold gets the largest groups. And a class that is all in one has to be learnt.
    held = (folds == folds.max()) & np.isin(targets, targets[folds != folds.max()])
    tuned = lessons.teach(backbone, rows[~held], WHOLE_VIEW)
    write(job.output, weights=as_bytes([tuned]), seen=rows[~held])
