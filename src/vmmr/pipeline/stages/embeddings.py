"""A network's code of each crop of a shard."""

import numpy as np

from vmmr.methods.embedding import Embedder, Extractor
from vmmr.pipeline.artifacts import read, write
from vmmr.pipeline.describing import map_crops
from vmmr.pipeline.plan import Job


def run(job: Job, threads: int) -> None:
    extractor = read(job.inputs("extractor")[0], "extractor", Extractor)
    codes = np.array(list(map_crops(job, Embedder(extractor), threads)))
    write(job.output, codes=codes, widths=extractor.widths)
