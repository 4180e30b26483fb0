"""Model-labelled boxes: what a network's detections say of a frame that came with none."""

import numpy as np

from vmmr.data.boxes import Box
from vmmr.data.scenes import Scene
from vmmr.detect.matching import Detections
from vmmr.detect.overlap import areas

SURE, POSSIBLE = 0.8, 0.2  # confidences
RIVAL = 0.5  # of the largest vehicle's area: the label could be that of a second one as large
MINOR = 0.1  # of that area: a smaller vehicle is in the background
_LEGIBLE = 48  # pixels


def main_vehicle(found: Detections) -> Box | str:
    """The box that the frame's label goes to, or why there is none."""
    boxes = found.above(SURE).boxes
    sizes = areas(boxes)
    if not len(boxes):
        return "the detector finds no vehicle in it. Give its box, or remove it."
    if np.count_nonzero(sizes > RIVAL * sizes.max()) > 1:
        return "two of its vehicles are of much the same size. Give the box of the labelled one."
    return tuple(boxes[sizes.argmax()].tolist())


def prominent(found: Detections) -> list[Box]:
    """The largest vehicle and its rivals, if they are large enough to be named."""
    sizes = areas(found.boxes)
    kept = sizes >= max(RIVAL * sizes.max(initial=0), _LEGIBLE**2)
    return list(map(tuple, found.boxes[kept].tolist()))


def boxed(scene: Scene, found: Detections) -> Scene:
    """An unboxed scene with the vehicles that stand out in it. Only the main one has a label.

    Doubtful and distant vehicles, and those that the frame's side cuts, count neither way. Nor
    does a frame in which none is found, since its label says that there is one.
    """
    boxes, confidence = found.above(POSSIBLE)
    sizes, sure = areas(boxes), confidence >= SURE
    largest = sizes[sure].max(initial=0)
    cut = (boxes[:, 0] < 0.01 * scene.size[0]) | (boxes[:, 2] > 0.99 * scene.size[0])
    clear = sure & (sizes >= np.where(cut, RIVAL, MINOR) * largest)
    kept, main = list(map(tuple, boxes[clear].tolist())), main_vehicle(found)
    return scene._replace(
        boxes=kept,
        labels=[scene.labels[0] if box == main else "" for box in kept],
        ignored=list(map(tuple, boxes[~clear].tolist())) if kept else [(0, 0, *scene.size)],
    )
