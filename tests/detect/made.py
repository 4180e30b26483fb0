"""Filters and frames for the detector's tests."""

import dataclasses

import cv2
import numpy as np

from vmmr.data.demo import design, draw_frame
from vmmr.detect.filters import Filters
from vmmr.detect.scoring import NEVER


def random_filters(rng):
    """Two components of two parts, with weights that 8 bits hold exactly. No root is sure."""
    shapes = np.array([[5, 7, 4], [6, 4, 3]])
    room = 2 * shapes[:, None, :2] - shapes[:, None, 2:]
    filters = Filters(
        shapes=shapes,
        levels=np.array([[15, 80], [15, 22]]),
        anchors=rng.integers(room + 1, size=(2, 2, 2)),
        weights=np.empty((2, 0), np.float32),
        costs=np.float32(rng.uniform((-0.02, -0.02, 0.005, 0.005), 0.04, (2, 2, 4))),
        bias=np.float32(rng.normal(-20, 1, 2)),
        gates=np.full((2, 3), NEVER),
    )
    levels = rng.integers(-127, 128, (2, filters.lengths.max()))
    levels[:, 0] = 127
    levels *= np.arange(levels.shape[1]) < filters.lengths[:, None]
    return dataclasses.replace(filters, weights=np.float32(levels / 1024))


def car_park(rng, cars):
    """A grey frame with that many drawn vehicles side by side, and their boxes."""
    frames, boxes = [], []
    for place in range(cars):
        frame, box = draw_frame(design(int(rng.integers(100)), heavy=False), rng)
        frames.append(cv2.resize(frame[..., 1], None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
        boxes.append(np.divide(box, 2) + np.tile((320 * place, 0), 2))
    return np.hstack(frames), np.array(boxes)
