"""Overlaps between boxes, which are rows of x1, y1, x2, y2."""

import numpy as np

from vmmr.kernels import inlined, kernel


@inlined
def _overlap(a: np.ndarray, i: int, b: np.ndarray, j: int, own: bool) -> float:
    width = min(a[i, 2], b[j, 2]) - max(a[i, 0], b[j, 0])
    height = min(a[i, 3], b[j, 3]) - max(a[i, 1], b[j, 1])
    if width <= 0 or height <= 0:
        return 0.0
    area, shared = (a[i, 2] - a[i, 0]) * (a[i, 3] - a[i, 1]), width * height
    return shared / (area if own else area + (b[j, 2] - b[j, 0]) * (b[j, 3] - b[j, 1]) - shared)


@kernel
def _overlaps(a: np.ndarray, b: np.ndarray, own: bool) -> np.ndarray:
    out = np.empty((len(a), len(b)))
    for i in range(len(a)):
        for j in range(len(b)):
            out[i, j] = _overlap(a, i, b, j, own)
    return out


def as_boxes(boxes: object) -> np.ndarray:
    return np.ascontiguousarray(boxes, np.float64).reshape(-1, 4)


def iou(a: object, b: object) -> np.ndarray:
    """(n, m) intersections over unions."""
    return _overlaps(as_boxes(a), as_boxes(b), False)


def covered(a: object, b: object) -> np.ndarray:
    """(n, m) shares of each of `a` that lie in each of `b`."""
    return _overlaps(as_boxes(a), as_boxes(b), True)


def sides(boxes: np.ndarray) -> np.ndarray:
    """(n, 2) widths and heights."""
    return boxes[:, 2:] - boxes[:, :2]


def areas(boxes: np.ndarray) -> np.ndarray:
    return sides(boxes).prod(axis=1)


def centres(boxes: np.ndarray) -> np.ndarray:
    return (boxes[:, 2:] + boxes[:, :2]) / 2


def offsets(boxes: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """(n, 4) shifts across and down, in sides of `boxes`, and the two stretches' logarithms."""
    shifts = (centres(targets) - centres(boxes)) / sides(boxes)
    return np.concatenate([shifts, np.log(sides(targets) / sides(boxes))], axis=1)


def moved(boxes: np.ndarray, by: np.ndarray) -> np.ndarray:
    """The targets that have these `offsets`."""
    size = sides(boxes)
    middles, halves = centres(boxes) + size * by[:, :2], size * np.exp(by[:, 2:]) / 2
    return np.concatenate([middles - halves, middles + halves], axis=1)


@kernel
def suppress(boxes: np.ndarray, limit: float, most: int) -> np.ndarray:
    """Non-maximum suppression of boxes that come best first.

    For each box, the first kept one that overlaps it by more than `limit`: itself if it is kept,
    and -1 if `most` were kept before it.
    """
    leaders, kept, count = np.full(len(boxes), -1), np.empty(most, np.int64), 0
    for i in range(len(boxes)):
        for k in range(count):
            if _overlap(boxes, i, boxes, kept[k], False) > limit:
                leaders[i] = kept[k]
                break
        if leaders[i] < 0 and count < most:
            leaders[i] = kept[count] = i
            count += 1
    return leaders


def peaks(boxes: np.ndarray, limit: float, most: int) -> np.ndarray:
    """The indices of the boxes that `suppress` keeps."""
    return np.flatnonzero(suppress(boxes, limit, most) == np.arange(len(boxes)))


@kernel
def outdone(boxes: np.ndarray, scores: np.ndarray, leaders: np.ndarray, gap: float) -> np.ndarray:
    """Which boxes lie on one of the `leaders`, which come best first, and score `gap` less."""
    beaten, led = np.zeros(len(boxes), np.bool_), np.zeros(len(boxes), np.bool_)
    for k in leaders:
        if not led[k]:
            for i in range(len(boxes)):
                if _overlap(boxes, i, boxes, k, False) > 0.4:
                    led[i] = True
                    beaten[i] |= scores[i] < scores[k] - gap
    return beaten
