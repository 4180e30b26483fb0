"""Judging detections against true boxes, by the rules of PASCAL VOC."""

import math
from typing import NamedTuple

import numpy as np

from vmmr.detect.overlap import covered, iou

FOUND = 0.5  # the overlap at which a detection counts as a vehicle's
FALSE, NEITHER = -1, -2


class Detections(NamedTuple):
    """Those of one frame, the surest first."""

    boxes: np.ndarray  # (n, 4) int64, in pixels
    confidence: np.ndarray  # (n,) the probability of being a vehicle

    def above(self, threshold: float) -> "Detections":
        count = np.count_nonzero(self.confidence >= threshold)
        return Detections(self.boxes[:count], self.confidence[:count])

    @classmethod
    def ranked(
        cls, boxes: np.ndarray, confidence: np.ndarray, height: int, width: int
    ) -> "Detections":
        """Rounded to the pixels of a frame, without those that then hold none."""
        whole = np.clip(np.rint(boxes), 0, (width, height, width, height)).astype(np.int64)
        order = np.argsort(-confidence, kind="stable")
        order = order[(whole[order, 2:] > whole[order, :2]).all(axis=1)]
        return cls(whole[order], confidence[order].astype(np.float64))


def match(boxes: np.ndarray, truth: object, ignored: object, overlap: float = FOUND) -> np.ndarray:
    """For each of `boxes`, best first, the true box that it finds, or FALSE, or NEITHER.

    A vehicle is found once. What lies mostly in an `ignored` region and finds none is NEITHER.
    """
    overlaps = iou(boxes, truth)
    excused = covered(boxes, ignored).max(axis=1, initial=0) >= 0.5
    matches = np.where(excused, NEITHER, FALSE)
    for row in np.flatnonzero(overlaps.max(axis=1, initial=0) >= overlap):
        if (nearest := overlaps[row].argmax()) not in matches:
            matches[row] = nearest
    return matches


def precision_recall(confidence: np.ndarray, matches: np.ndarray, vehicles: int) -> np.ndarray:
    """(n, 2) recall and precision, as each detection of all frames is added in order."""
    order = np.argsort(-confidence, kind="stable")
    hits = np.cumsum(matches[order][matches[order] != NEITHER] >= 0)
    return np.column_stack([hits / max(vehicles, 1), hits / np.arange(1, len(hits) + 1)])


def average_precision(confidence: np.ndarray, matches: np.ndarray, vehicles: int) -> float:
    """The area under the best precision at each recall or beyond, over all points (VOC 2010)."""
    recall, precision = precision_recall(confidence, matches, vehicles).T
    best = np.maximum.accumulate(precision[::-1])[::-1]
    return float(np.diff(recall, prepend=0) @ best) if vehicles else math.nan
