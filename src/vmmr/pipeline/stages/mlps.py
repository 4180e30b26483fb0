"""The two MLPs, and their cross-validated outputs."""

from vmmr.classify.held_out import HeldOut
from vmmr.classify.mlp import fit_mlps
from vmmr.pipeline.artifacts import read, write
from vmmr.pipeline.plan import Job


def run(job: Job, threads: int) -> None:
    held_out = read(job.inputs("scores")[0], "held_out", HeldOut)
    settings = job.settings
    mlps, crossed = fit_mlps(
        held_out, **settings.mlp.model_dump(), seed=settings.seed, threads=threads
    )
    write(job.output, mlps=mlps, crossed=crossed)
