"""The code of each crop of a shard."""

import numpy as np

from vmmr.features.codebook import Codebook
from vmmr.methods.choice import coder_of, encoder_of
from vmmr.pipeline.artifacts import read, write
from vmmr.pipeline.describing import map_crops, map_descriptors
from vmmr.pipeline.plan import Job


def run(job: Job, threads: int) -> None:
    if paths := job.inputs("codebook"):
        encode = encoder_of(job.settings, read(paths[0], "codebook", Codebook))
        codes = map_descriptors(job, lambda key, described: encode(described), threads)
    else:
        codes = map_crops(job, coder_of(job.settings, None, None), threads)
    write(job.output, codes=np.array(list(codes)))
