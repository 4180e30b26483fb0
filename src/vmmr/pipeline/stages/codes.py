"""The code of each crop of a shard."""

import numpy as np

from vmmr.features.codebook import Codebook
from vmmr.methods.choice import coder_of, method_of
from vmmr.pipeline.artifacts import read_input, write
from vmmr.pipeline.describing import map_crops, map_descriptors
from vmmr.pipeline.plan import Job


def run(job: Job, threads: int) -> None:
    encoder, codebook = method_of(job.settings).encoder, read_input(job, "codebook", Codebook)
    if encoder and codebook:
        encode = encoder(job.settings, codebook)
        codes = map_descriptors(job, lambda key, described: encode(described), threads)
    else:
        codes = map_crops(job, coder_of(job.settings, None, None), threads)
    write(job.output, codes=np.array(list(codes)))
