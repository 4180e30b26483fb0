"""The values of the report's section on finding vehicles."""

from typing import Any

import numpy as np

from vmmr.data.boxes import Box
from vmmr.data.columns import Table
from vmmr.data.scan import load_frame
from vmmr.data.scenes import Scene
from vmmr.detect.dpm import Dpm
from vmmr.detect.frames import sizes_of
from vmmr.detect.pyramid import cell_size
from vmmr.report.drawing import GREEN, ORANGE, as_uri, close_up, filter_picture
from vmmr.report.frames import Survey
from vmmr.report.text import frame_headline

_SHOWN = 8
_CURVE_POINTS = 200


def detection_section(survey: Survey, table: Table) -> dict[str, Any]:
    figures, detector = survey.figures, survey.model.stored.detector
    judged = bool(figures.recall.total)
    missed = [
        each for each in survey.sightings if judged and each.confidence < survey.model.threshold
    ]
    # Large vehicles first: a detector has no excuse for those, and they are the ones to be named.
    sizes = sizes_of(np.array([each.box for each in missed]).reshape(-1, 4))
    worst = [missed[i] for i in np.argsort(-sizes, kind="stable")[:_SHOWN]]
    curve = survey.curve if judged else np.empty((0, 2))

    def shown(scene: Scene, box: Box, found: Box | None, confidence: float) -> dict[str, Any]:
        boxes = [*((true, GREEN) for true in scene.boxes), *([(found, ORANGE)] if found else [])]
        picture = close_up(load_frame(scene.path, scene.photo), box, boxes)
        return {"uri": as_uri(picture), "path": table.shown(scene.path), "confidence": confidence}

    return {
        "figures": figures,
        "headline": frame_headline(figures),
        "frames": len(survey.scenes),
        "threshold": survey.model.threshold,
        "curve": curve[:: max(len(curve) // _CURVE_POINTS, 1)].tolist(),
        "misses": [shown(each.scene, each.box, each.found, each.confidence) for each in worst],
        "alarms": [
            shown(s, box, box, odds) for s, box, odds in survey.false_alarms[: _SHOWN * judged]
        ],
        "filters": _filters(detector) if isinstance(detector, Dpm) else [],
    }


def _filters(dpm: Dpm) -> list[dict[str, Any]]:
    sizes = np.sqrt(dpm.filters.inner.prod(axis=1))[:, None] * cell_size(dpm.filters.levels)
    return [
        {
            "uri": as_uri(filter_picture(dpm.filters, c)),
            "from": round(least),
            "to": round(most) if most < 1e4 else None,
        }
        for c, (least, most) in enumerate(sizes.tolist())
    ]
