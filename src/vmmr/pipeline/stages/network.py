"""A pretrained detector, as ONNX."""

from vmmr.detect.export import export_network
from vmmr.pipeline.artifacts import write
from vmmr.pipeline.plan import Job


def run(job: Job, threads: int) -> None:
    write(job.output, network=export_network(job.settings.detector.network))
