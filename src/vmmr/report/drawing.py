"""Pictures for people: frames with their boxes, and a detector's filters."""

import base64
from collections.abc import Iterable, Sequence
from typing import Any

import cv2
import numpy as np

from vmmr.data.boxes import Box
from vmmr.detect.filters import Filters

Colour = tuple[int, int, int]  # BGR
GREEN, ORANGE, BLUE = (70, 170, 30), (0, 120, 235), (255, 180, 80)

_GLYPH = 10  # pixels for a part's cell
_CLOSE_UP = (240, 180)


def with_vehicles(frame: np.ndarray, vehicles: Sequence[dict[str, Any]]) -> np.ndarray:
    """A copy of a BGR frame, with the vehicles of `as_json`: known in green, unknown in orange."""
    picture, font = frame.copy(), cv2.FontFace("sans")
    size = max(round(min(frame.shape[:2]) / 28), 11)
    for vehicle in reversed(vehicles):  # the surest on top
        box, colour = vehicle["box"], GREEN if vehicle["known"] else ORANGE
        text = f"{vehicle['label']} {vehicle['confidence']:.0%}"
        outline(picture, box, colour, max(size // 8, 2))
        width = cv2.getTextSize((0, 0), text, (0, size), font, size)[2] + size // 2
        x, y = max(min(box[0], frame.shape[1] - width), 0), max(box[1], 3 * size // 2)
        cv2.rectangle(picture, (x, y - 3 * size // 2), (x + width, y), colour, cv2.FILLED)
        cv2.putText(picture, text, (x + size // 4, y - size // 3), (255, 255, 255), font, size)
    return picture


def close_up(frame: np.ndarray, box: Box, others: Iterable[tuple[Box, Colour]]) -> np.ndarray:
    """A box and its surroundings, with `others` drawn."""
    size, corners = np.array(_CLOSE_UP), np.reshape(box, (2, 2))
    scale = min(size / (corners[1] - corners[0])) / 1.6
    shift = size / 2 - scale * corners.mean(axis=0)
    source = cv2.blur(frame, (round(1 / scale),) * 2) if scale < 0.6 else frame
    picture = cv2.warpAffine(source, np.column_stack([scale * np.eye(2), shift]), _CLOSE_UP)
    for other, colour in others:
        moved = np.reshape(other, (2, 2)) * scale + shift
        outline(picture, tuple(moved.flat), colour, 2)
    return picture


def filter_picture(filters: Filters, component: int) -> np.ndarray:
    """The root, and beside it the parts at their anchors. A stroke is an edge that scores."""
    root, parts = filters.windows(component, filters.weights[component])
    left = cv2.cvtColor(_glyphs(root[None], 2 * _GLYPH)[0], cv2.COLOR_GRAY2BGR)
    if not len(parts):
        return left
    right, side = np.zeros_like(left), _GLYPH * parts.shape[1]
    anchors = _GLYPH * filters.anchors[component]
    for (y, x), part in zip(anchors, _glyphs(parts, _GLYPH), strict=True):
        window = right[y : y + side, x : x + side]
        window[:] = np.maximum(window, part[..., None])
        outline(right, (x, y, x + side, y + side), BLUE, 1)
    return np.hstack([left, np.full_like(left[:, :4], 255), right])


def with_heat(picture: np.ndarray, heat: np.ndarray) -> np.ndarray:
    """A BGR picture in grey, under a coarse map that glows where it is positive."""
    smooth = cv2.resize(
        heat.astype(np.float32), picture.shape[1::-1], interpolation=cv2.INTER_CUBIC
    )
    levels = cv2.convertScaleAbs(np.maximum(smooth, 0), alpha=255 / max(smooth.max(), 1e-12))
    grey = cv2.cvtColor(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
    return cv2.addWeighted(grey, 0.5, cv2.applyColorMap(levels, cv2.COLORMAP_INFERNO), 0.6, 0)


def thumbnail(crop: np.ndarray, size: tuple[int, int] = _CLOSE_UP) -> np.ndarray:
    """As large as fits this width and height."""
    scale = min(np.divide(size, crop.shape[1::-1]))
    width, height = (max(int(side * scale), 1) for side in crop.shape[1::-1])
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
    return cv2.resize(crop, (width, height), interpolation=method)


def as_uri(picture: np.ndarray, kind: str = "jpeg") -> str:
    options = [cv2.IMWRITE_JPEG_QUALITY, 85] if kind == "jpeg" else []
    content = cv2.imencode(f".{kind}", picture, options)[1]
    return f"data:image/{kind};base64,{base64.b64encode(content.tobytes()).decode()}"


def outline(picture: np.ndarray, box: tuple[int, ...], colour: Colour, width: int) -> None:
    x1, y1, x2, y2 = map(int, box)
    cv2.rectangle(picture, (x1, y1), (x2 - 1, y2 - 1), colour, width)


def _glyphs(weights: np.ndarray, cell: int) -> np.ndarray:
    """(n, rows, columns, 32) to n grey pictures."""
    y, x = np.mgrid[:cell, :cell] - (cell - 1) / 2
    angles = np.radians(20 * np.arange(9))[:, None, None]
    disc = np.hypot(x, y) < cell / 2
    strokes = np.clip(1 - np.abs(x * np.cos(angles) + y * np.sin(angles)), 0, 1) * disc
    strength = np.maximum(weights[..., :9] + weights[..., 9:18] + 2 * weights[..., 18:27], 0)
    cells = (strength[..., None, None] * strokes).max(axis=3).swapaxes(2, 3)
    pictures = cells.reshape(len(weights), weights.shape[1] * cell, -1)
    levels = np.clip(pictures / max(np.quantile(strength, 0.98), 1e-9), 0, 1)
    return (255 * levels).astype(np.uint8)
