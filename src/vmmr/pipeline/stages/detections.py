"""All that a detector finds in the frames of a shard."""

from vmmr.data.scan import load_frame
from vmmr.detect.detector import detector_of
from vmmr.detect.dpm import Dpm
from vmmr.detect.network import Network
from vmmr.pipeline.artifacts import read_input
from vmmr.pipeline.found import write_detections
from vmmr.pipeline.plan import Job
from vmmr.threads import in_order


def run(job: Job, threads: int) -> None:
    stored = read_input(job, "network", Network) or read_input(job, "detector", Dpm)
    assert stored
    detect = detector_of(stored, job.settings.detector)
    found = in_order(lambda source: detect(load_frame(*source)), job.attachment, threads)
    write_detections(job.output, [photo for _, photo in job.attachment], list(found))
