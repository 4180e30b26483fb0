"""The descriptors that the codebook is learnt from: as many from each chosen training crop."""

import math

import numpy as np

from vmmr.errors import DatasetError
from vmmr.methods.describer import Described
from vmmr.pipeline.artifacts import write
from vmmr.pipeline.describing import map_descriptors
from vmmr.pipeline.plan import Job


def run(job: Job, threads: int) -> None:
    seed, quota = job.settings.seed, math.ceil(job.settings.codebook.sample / len(job.attachment))

    def draw(key: str, described: Described) -> np.ndarray:
        order = np.random.default_rng([seed, int(key, 16)]).permutation(len(described[0]))
        return described[0][order[:quota]]

    sample = np.concatenate(list(map_descriptors(job, draw, threads)))
    if not len(sample):
        raise DatasetError(
            "The training photos are blank: no patch has the contrast that descriptors.contrast "
            "asks for. Check the photos and their boxes."
        )
    write(job.output, sample=sample)
