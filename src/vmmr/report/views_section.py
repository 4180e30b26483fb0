"""The mean picture of each view that the dual-layer classifier tells apart."""

from typing import Any

import cv2
import numpy as np

from vmmr.data.columns import Table
from vmmr.data.scan import load_crops
from vmmr.methods.subclasses import Subclasses
from vmmr.report.drawing import as_uri
from vmmr.threads import evenly

_SHOWN, _AVERAGED, _SIDE = 60, 32, 112


def views_section(subclasses: Subclasses, table: Table) -> list[dict[str, Any]]:
    views = []
    for number, target in enumerate(subclasses.classes[:_SHOWN]):
        members = np.flatnonzero(subclasses.of_row == number)
        some = members[evenly(len(members), _AVERAGED)]
        rows = [table.train_rows[member] for member in some]
        crops = load_crops(map(table.source, rows))
        squares = [cv2.resize(crop, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA) for crop in crops]
        facing = zip(squares, subclasses.facing[some], strict=True)
        mean = np.mean(
            [square[:, ::-1] if flipped else square for square, flipped in facing], axis=0
        )
        picture = cv2.normalize(mean, None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)
        name = f"{table.classes[target]} {subclasses.views[number]}".strip()
        views.append({"uri": as_uri(picture), "name": name, "photos": len(members)})
    return views
