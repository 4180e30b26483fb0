"""The thresholds of all rules for unknown vehicles, and the curves that calibrate confidence."""

import numpy as np

from vmmr.classify.decision import number_makes
from vmmr.classify.held_out import HeldOut
from vmmr.classify.mlp import Mlps, Outputs
from vmmr.classify.thresholds import fit_thresholds
from vmmr.pipeline.artifacts import read, write
from vmmr.pipeline.plan import Job


def run(job: Job, threads: int) -> None:
    (scores,), (mlps,) = job.inputs("scores"), job.inputs("mlps")
    thresholds = fit_thresholds(
        read(scores, "held_out", HeldOut),
        read(mlps, "mlps", Mlps),
        read(mlps, "crossed", Outputs),
        number_makes([job.attachment[c] for c in read(scores, "taught", np.ndarray)])[1],
        **job.settings.unknown.model_dump(exclude={"rule"}),
    )
    write(job.output, thresholds=thresholds)
