"""A group's vehicles on one picture, so that a person can name them at a glance."""

from collections.abc import Iterable

import cv2
import numpy as np

from vmmr.report.drawing import thumbnail

SHOWN = 48
_COLUMNS, _CELL, _LINE = 6, (240, 180), 22


def contact_sheet(title: str, crops: Iterable[np.ndarray], captions: list[str]) -> bytes:
    """As a JPEG file."""
    (width, height), font = _CELL, cv2.FontFace("sans")
    rows, top = -(-len(captions) // _COLUMNS), 2 * _LINE
    sheet = np.full((top + rows * (height + _LINE), _COLUMNS * width, 3), 255, np.uint8)
    cv2.putText(sheet, title, (6, top - 14), (0, 0, 0), font, 24)
    for number, (crop, caption) in enumerate(zip(crops, captions, strict=True)):
        y, x = top + number // _COLUMNS * (height + _LINE), number % _COLUMNS * width + 3
        small = thumbnail(crop, (width - 6, height))
        sheet[y + height - len(small) : y + height, x : x + small.shape[1]] = small
        cv2.putText(sheet, caption, (x, y + height + 15), (60, 60, 60), font, 13)
    return cv2.imencode(".jpg", sheet)[1].tobytes()
