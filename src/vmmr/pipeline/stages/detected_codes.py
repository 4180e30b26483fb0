"""The code of each vehicle that the detector finds in the frames of a shard, in order."""

import numpy as np

from vmmr.features.codebook import Codebook
from vmmr.methods.choice import code_widths, coder_of
from vmmr.methods.embedding import Extractor
from vmmr.pipeline.artifacts import read_input, write
from vmmr.pipeline.describing import map_crops
from vmmr.pipeline.found import read_detections
from vmmr.pipeline.plan import Job


def run(job: Job, threads: int) -> None:
    parts = read_input(job, "codebook", Codebook), read_input(job, "extractor", Extractor)
    found, least = read_detections(job.inputs("detections")), job.settings.detector.threshold or 0
    crops = [
        ("", (path, photo, box))
        for path, photo in job.attachment
        for box in found[photo].above(least).boxes.tolist()
    ]
    codes = list(map_crops(job, coder_of(job.settings, *parts), threads, crops))
    width = sum(code_widths(job.settings, *parts))
    write(job.output, codes=np.array(codes, np.uint8).reshape(-1, width))
