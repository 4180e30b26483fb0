"""The mean and the covariance of HOG cells, from training crops or from the user's own folder."""

import numpy as np

from vmmr.features.background import estimate_background
from vmmr.methods.hog_code import HogCoder, pictures
from vmmr.pipeline.artifacts import write
from vmmr.pipeline.describing import map_crops
from vmmr.pipeline.plan import Job


def run(job: Job, threads: int) -> None:
    settings = job.settings
    codes = np.array(list(map_crops(job, HogCoder(settings), threads)))
    cells = 2 * pictures(codes, settings.cells)
    write(job.output, background=estimate_background(cells, settings.lda.window))
