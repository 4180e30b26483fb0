"""The words, with the index by which the nearest ones are found."""

import numpy as np

from vmmr.features.codebook import learn_codebook
from vmmr.pipeline.artifacts import read, write
from vmmr.pipeline.plan import Job


def run(job: Job, threads: int) -> None:
    settings = job.settings.codebook
    codebook = learn_codebook(
        read(job.inputs("sample")[0], "sample", np.ndarray),
        words=settings.words,
        mirror=settings.mirror,
        iterations=settings.iterations,
        seed=job.settings.seed,
        threads=threads,
    )
    write(job.output, codebook=codebook)
