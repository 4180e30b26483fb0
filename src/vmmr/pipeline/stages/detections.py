"""All that a detector finds in the frames of a shard."""

from vmmr.data.scan import load_frame
from vmmr.detect.detector import detector_of
from vmmr.detect.dpm import Dpm
from vmmr.detect.network import Network
from vmmr.pipeline.artifacts import read
from vmmr.pipeline.found import write_detections
from vmmr.pipeline.plan import Job
from vmmr.threads import in_order


def run(job: Job, threads: int) -> None:
    stage = "network" if job.inputs("network") else "detector"
    stored = read(job.inputs(stage)[0], stage, Network if stage == "network" else Dpm)
    detect = detector_of(stored, job.settings.detector)  # type: ignore[arg-type]
    found = in_order(lambda source: detect(load_frame(*source)), job.attachment, threads)
    write_detections(job.output, [photo for _, photo in job.attachment], list(found))
