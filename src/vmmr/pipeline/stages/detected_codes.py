"""The code of each vehicle that the detector finds in the frames of a shard, in order."""

import numpy as np

from vmmr.data.scan import load_crops
from vmmr.features.codebook import Codebook
from vmmr.methods.llc import Describer, Encoder, code_length
from vmmr.pipeline.artifacts import read, write
from vmmr.pipeline.found import read_detections
from vmmr.pipeline.plan import Job


def run(job: Job, threads: int) -> None:
    settings, codebook = job.settings, read(job.inputs("codebook")[0], "codebook", Codebook)
    describe, encode = Describer(settings), Encoder(settings, codebook)
    found, least = read_detections(job.inputs("detections")), settings.detector.threshold or 0
    crops = [
        (path, photo, box)
        for path, photo in job.attachment
        for box in found[photo].above(least).boxes
    ]
    codes = np.empty((len(crops), code_length(settings, len(codebook.words))), np.uint8)
    for code, pixels in zip(codes, load_crops(crops), strict=True):
        code[:] = encode(describe(pixels))
    write(job.output, codes=codes)
