"""The heat maps and the regions of `coarse_to_fine`, like the paper's Figure 10."""

from typing import Any

import cv2
import numpy as np

from vmmr.data.columns import Table
from vmmr.data.scan import load_crops
from vmmr.features.preprocess import square_view
from vmmr.methods.coarse_to_fine import Views
from vmmr.report.drawing import as_uri, outline, with_heat
from vmmr.threads import evenly

_AVERAGED, _SIDE, _WHITE = 64, 224, (255, 255, 255)


def regions_section(views: Views, table: Table) -> list[dict[str, Any]]:
    """For each view: a crop's part, and the heat on the mean of many with the regions found."""
    rows = table.train_rows[evenly(len(table.train_rows), _AVERAGED)]
    crops = load_crops(map(table.source, rows))
    seen = np.array([[square_view(crop, box, _SIDE) for box in views.boxes] for crop in crops])
    shown, levels = [], [0]
    for number, (box, heat) in enumerate(zip(views.boxes, views.heat, strict=True)):
        mean = cv2.normalize(seen[:, number].mean(axis=0), None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)
        picture = with_heat(mean, heat - heat.min())
        for child in views.boxes[views.parents == number]:
            inside = (child - np.tile(box[:2], 2)) / np.tile(box[2:] - box[:2], 2)
            outline(picture, tuple(inside * _SIDE), _WHITE, 2)
            levels.append(levels[number] + 1)
        name = f"Region {number}, of level {levels[number]}" if number else "The whole crop"
        shown.append({"name": name, "uri": as_uri(np.hstack([seen[0, number], picture]))})
    return shown
