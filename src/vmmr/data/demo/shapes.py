"""Outlines, as (n, 2) arrays of x, y. The vehicle's centre line is x = 0, and y points up."""

import numpy as np
from numpy.typing import ArrayLike


def rounded(corners: ArrayLike, cut: float = 0.2) -> np.ndarray:
    """The polygon with its corners cut off twice, as in Chaikin's subdivision."""
    points = np.asarray(corners, float)
    for share in (cut, 0.25):
        step = share * (np.roll(points, -1, axis=0) - points)
        points = np.hstack([points + step, np.roll(points, -1, axis=0) - step]).reshape(-1, 2)
    return points


def box(left: float, bottom: float, right: float, top: float) -> np.ndarray:
    return np.array([(left, bottom), (right, bottom), (right, top), (left, top)])


def oval(x: float, y: float, x_radius: float, y_radius: float, corners: int = 12) -> np.ndarray:
    angles = np.linspace(0, 2 * np.pi, corners, endpoint=False)
    return np.column_stack([x + x_radius * np.sin(angles), y + y_radius * np.cos(angles)])


def mirrored(outline: ArrayLike) -> np.ndarray:
    return np.asarray(outline)[::-1] * (-1, 1)


def symmetric(*right_half: tuple[float, float]) -> np.ndarray:
    return np.vstack([right_half, mirrored(right_half)])
