"""The telling regions of F-G-VMMR (Fang and others, 2017), as section IV-D describes them.

A network that was tuned on some view of the crops responds most where the classes differ. The
warm parts of its mean heat map are the views of the next level, until no new one is found.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import cv2
import numpy as np

from vmmr.features.preprocess import WHOLE_VIEW
from vmmr.methods.method import Method

METHOD = Method()

Net = TypeVar("Net")

_GRID = 64
_WARM = 0.6  # of the way from a map's coldest to its warmest value
_SHORTEST = 0.4  # share of its parent's side: a smaller region would be all blur
_NOT_NEW = 0.75  # share of its parent's area


@dataclass(frozen=True)
class Views:
    """The whole crop and then its regions, level by level."""

    boxes: np.ndarray  # (views, 4) as shares of the crop's sides
    parents: np.ndarray  # (views,) the view in which each was found; -1 for the whole
    heat: np.ndarray  # (views, rows, columns) the mean heat map of each view's own network


def find_views(
    whole: Net,
    heat_of: Callable[[Net, np.ndarray], np.ndarray],
    tuned_on: Callable[[Net, np.ndarray], Net],
    most: int,
) -> tuple[Views, list[Net]]:
    """At most `most` regions, and each view's network, which starts from its parent's."""
    boxes, parents, nets, heat = [WHOLE_VIEW], [-1], [whole], []
    for parent, box in enumerate(boxes):  # which grows
        heat.append(heat_of(nets[parent], box))
        corner, sides = np.tile(box[:2], 2), np.tile(box[2:] - box[:2], 2)
        for region in warm_regions(heat[-1])[: most + 1 - len(boxes)]:
            boxes.append(np.minimum(corner + region * sides, 1))
            parents.append(parent)
            nets.append(tuned_on(nets[parent], boxes[-1]))
    return Views(np.array(boxes), np.array(parents), np.array(heat)), nets


def warm_regions(heat: np.ndarray) -> list[np.ndarray]:
    """The box of each warm patch, the largest first, as shares of the map's sides."""
    smooth = cv2.resize(heat.astype(np.float32), (_GRID, _GRID), interpolation=cv2.INTER_CUBIC)
    warm = smooth >= smooth.min() + _WARM * np.ptp(smooth)
    patches = cv2.connectedComponentsWithStats(warm.astype(np.uint8))[2][1:]
    regions: list[np.ndarray] = []
    for patch in patches[np.argsort(-patches[:, cv2.CC_STAT_AREA], kind="stable")] / _GRID:
        middle, sides = patch[:2] + patch[2:4] / 2, np.maximum(patch[2:4], _SHORTEST)
        covered = any(((box[:2] < middle) & (middle < box[2:])).all() for box in regions)
        if sides.prod() < _NOT_NEW and not covered:
            corner = np.clip(middle - sides / 2, 0, 1 - sides)
            regions.append(np.concatenate([corner, corner + sides]))
    return regions
