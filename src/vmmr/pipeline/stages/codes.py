"""The pooled LLC code of each crop of a shard."""

import numpy as np

from vmmr.features.codebook import Codebook
from vmmr.methods.llc import Encoder
from vmmr.pipeline.artifacts import read, write
from vmmr.pipeline.describing import map_descriptors
from vmmr.pipeline.plan import Job


def run(job: Job, threads: int) -> None:
    encode = Encoder(job.settings, read(job.inputs("codebook")[0], "codebook", Codebook))
    codes = map_descriptors(job, lambda key, described: encode(described), threads)
    write(job.output, codes=np.array(list(codes)))
