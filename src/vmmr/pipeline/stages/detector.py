"""The deformable part model, from the training frames' boxes or from a network's."""

import math
import statistics

import numpy as np

from vmmr.data.scan import load_frame
from vmmr.data.scenes import FEWEST, Scene
from vmmr.detect.design import design
from vmmr.detect.dpm import prepared
from vmmr.detect.frames import TINY, Frame, in_units, zoom_for
from vmmr.detect.labelling import boxed
from vmmr.detect.training import train_dpm
from vmmr.errors import DatasetError
from vmmr.pipeline.artifacts import write
from vmmr.pipeline.found import read_detections
from vmmr.pipeline.plan import Job
from vmmr.report.progress import progress_bar
from vmmr.threads import in_order


def run(job: Job, threads: int) -> None:
    settings, found = job.settings.detector, read_detections(job.inputs("detections"))
    given = map(Scene._make, job.attachment)
    scenes = [boxed(scene, found[scene.photo]) if scene.unboxed else scene for scene in given]
    usual = statistics.median(math.sqrt(math.prod(scene.size)) for scene in scenes)
    zooms = [zoom_for(math.prod(scene.size), usual) for scene in scenes]
    regions = [in_units(s.boxes, s.ignored, zoom) for s, zoom in zip(scenes, zooms, strict=True)]
    boxes = np.concatenate([vehicles for vehicles, _ in regions])
    if len(boxes) < FEWEST:
        raise DatasetError(
            f"A detector needs {FEWEST} boxes of {TINY} pixels or more, and the training frames "
            f"have {len(boxes)}. Add boxes, or set detector.kind to none."
        )
    designs = design(boxes, components=settings.components, smallest=settings.smallest)

    def load(number: int) -> Frame:
        scene = scenes[number]
        grey = prepared(
            load_frame(scene.path, scene.photo), clahe=settings.clahe, median=settings.median
        )
        frame = Frame(grey, zooms[number], *regions[number])
        return frame.reduced(min(each.levels[0] for each in designs))

    with progress_bar("Training the detector", animate=False) as progress:
        detector = train_dpm(
            list(in_order(load, range(len(scenes)), threads)),
            [scene.group for scene in scenes],
            designs,
            usual=usual,
            parts=settings.parts,
            cost=settings.cost,
            seed=job.settings.seed,
            threads=threads,
            progress=progress,
        )
    write(job.output, detector=detector)
