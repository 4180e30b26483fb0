"""The code of each vehicle that the detector finds in the frames of a shard, in order."""

import numpy as np

from vmmr.data.scan import load_crops
from vmmr.features.codebook import Codebook
from vmmr.methods.choice import code_widths, coder_of
from vmmr.methods.embedding import Extractor
from vmmr.pipeline.artifacts import read, write
from vmmr.pipeline.found import read_detections
from vmmr.pipeline.plan import Job


def run(job: Job, threads: int) -> None:
    settings, paths = job.settings, job.inputs("codebook")
    codebook = read(paths[0], "codebook", Codebook) if paths else None
    paths = job.inputs("extractor")
    extractor = read(paths[0], "extractor", Extractor) if paths else None
    encode = coder_of(settings, codebook, extractor)
    found, least = read_detections(job.inputs("detections")), settings.detector.threshold or 0
    crops = [
        (path, photo, box)
        for path, photo in job.attachment
        for box in found[photo].above(least).boxes
    ]
    codes = np.empty((len(crops), sum(code_widths(settings, codebook, extractor))), np.uint8)
    for code, pixels in zip(codes, load_crops(crops), strict=True):
        code[:] = encode(pixels)
    write(job.output, codes=codes)
