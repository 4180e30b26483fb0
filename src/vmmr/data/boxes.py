"""Boxes: x1, y1, x2, y2 in pixels of the upright image, 0-based, right and bottom edge excluded."""

import math
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from vmmr.errors import ImageError, SettingsError

Box = tuple[int, int, int, int]


def from_inclusive(edges: Iterable[Any]) -> Box:
    """From MATLAB's convention: the first pixel is 1, and the right and bottom edge are inside."""
    x1, y1, x2, y2 = (round(float(edge)) for edge in edges)
    return x1 - 1, y1 - 1, x2, y2


def clip(box: Box, width: int, height: int) -> Box:
    """The part of `box` that lies in a picture of this size."""
    x1, y1, x2, y2 = max(box[0], 0), max(box[1], 0), min(box[2], width), min(box[3], height)
    if x1 >= x2 or y1 >= y2:
        raise ImageError(
            f"the box {box} covers no pixel of the {width} x {height} picture. "
            "Give x1, y1, x2, y2 in pixels of the upright picture."
        )
    return x1, y1, x2, y2


def cut(image: np.ndarray, box: Box | None) -> np.ndarray:
    """A view of the pixels in `box`, or of all of them if there is no box."""
    if box is None:
        return image
    x1, y1, x2, y2 = clip(box, image.shape[1], image.shape[0])
    return image[y1:y2, x1:x2]


class Region(NamedTuple):
    """The part of a frame that is searched: in pixels, or in fractions if none is above 1."""

    edges: tuple[float, ...]

    @classmethod
    def parse(cls, text: str) -> "Region":
        try:
            x1, y1, x2, y2 = edges = tuple(map(float, re.split(r"[\s,;]+", text.strip("[]() "))))
            if 0 <= x1 < x2 < math.inf and 0 <= y1 < y2 < math.inf:
                return cls(edges)
        except ValueError:
            pass
        raise SettingsError(
            f"The region is {text}. Give its corners as x1,y1,x2,y2, in pixels or from 0 to 1."
        )

    def box(self, size: tuple[int, ...], measured_on: tuple[int, ...] | None = None) -> Box:
        """In a frame of this width and height. Pixels follow a frame that has changed its size."""
        scale = size if max(self.edges) <= 1 else np.divide(size, measured_on or size)
        x1, y1, x2, y2 = map(round, np.tile(scale, 2) * self.edges)
        return clip((x1, y1, x2, y2), *size)
