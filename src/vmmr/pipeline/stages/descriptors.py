"""The dense SIFT descriptors of a shard's crops."""

from vmmr import store
from vmmr.pipeline.describing import map_descriptors
from vmmr.pipeline.plan import Job


def run(job: Job, threads: int) -> None:
    with store.writing(job.output) as file:
        descriptors, places = file.create_group("descriptors"), file.create_group("places")
        for key, described in map_descriptors(job, lambda *pair: pair, threads):
            if key not in places:
                descriptors[key], places[key] = described
