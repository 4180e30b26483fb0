"""The files of a pretrained network."""

import numpy as np

from vmmr import store
from vmmr.neural.weights import files_of
from vmmr.pipeline.plan import Job


def run(job: Job, threads: int) -> None:
    with store.writing(job.output) as file:
        for path in files_of(str(job.settings.backbone.name)):
            file[f"files/{path.name}"] = np.fromfile(path, np.uint8)
