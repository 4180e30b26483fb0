"""How likely a proposal is a vehicle, given its score and the proposals that it touches.

A small MLP does what section 7.3 of the DPM paper does with an SVM. It learns, say, that what
lies inside a surer box is a window or a wheel. It is told nothing of where in the frame a box is,
or of how many there are, so one vehicle to a training frame does not make a second one suspect.
"""

import math
from collections.abc import Sequence

import numpy as np

from vmmr.classify.mlp import Mlp, fit_mlp
from vmmr.detect.overlap import covered, iou
from vmmr.detect.proposals import Proposals
from vmmr.simd import kernel

CUES = 13
_SHARP = 150.0  # units: a larger vehicle shows the filters no more than one of this size


def cues(proposals: Proposals, extent: np.ndarray) -> np.ndarray:
    """(n, CUES), scaled like the SVM scores that an `Mlp` takes. The score is the first."""
    boxes, scores, support = proposals
    return _cues(boxes, scores, support, covered(boxes, boxes), iou(boxes, boxes), extent) / 4 - 1


@kernel
def _cues(
    boxes: np.ndarray,
    scores: np.ndarray,
    support: np.ndarray,
    inside: np.ndarray,
    overlaps: np.ndarray,
    extent: np.ndarray,
) -> np.ndarray:
    out = np.zeros((len(boxes), CUES))
    for i in range(len(boxes)):
        x1, y1, x2, y2 = boxes[i, 0], boxes[i, 1], boxes[i, 2], boxes[i, 3]
        area = (x2 - x1) * (y2 - y1)
        within = wholly = holds = touches = beside = row = 0.0
        for j in range(len(boxes)):
            if j == i:
                continue
            strength = max(scores[j] + 1.0, 0.0)
            within, wholly = max(within, inside[i, j] * strength), max(wholly, inside[i, j] ** 4 * strength)
            holds, touches = max(holds, inside[j, i] * strength), max(touches, overlaps[i, j] * strength)
            # Vehicles of one size stand at one height.
            stretch = math.log((boxes[j, 2] - boxes[j, 0]) * (boxes[j, 3] - boxes[j, 1]) / area)
            rise = (boxes[j, 1] + boxes[j, 3] - y1 - y2) ** 2 / area
            likeness = math.exp(-(rise + stretch**2) / 2) * (1 - inside[i, j])
            beside, row = max(beside, likeness * strength), row + likeness * strength**2
        out[i, 0], out[i, 1] = 4 * scores[i], support[i]
        out[i, 2] = min(math.log(area / _SHARP**2), 0.0) + 2
        out[i, 3] = 2 * math.log((x2 - x1) / (y2 - y1))
        out[i, 4], out[i, 5], out[i, 6], out[i, 7] = 2 * within, 2 * wholly, 2 * holds, 5 * touches
        out[i, 8], out[i, 9] = 3 * beside, 3 * math.log1p(row)
        out[i, 10], out[i, 11], out[i, 12] = x1 < 2 or x2 > extent[0] - 2, y1 < 2, y2 > extent[1] - 2
    return out


def fit_context(found: Sequence[np.ndarray], right: Sequence[np.ndarray], seed: int) -> Mlp:
    """From the `cues` of proposals in frames that the filters had not seen, and which were right."""
    x, y = np.concatenate(found), np.concatenate(right)
    # Each right one again, with a score on the SVM's margin. Where the filters never err, that is
    # all there is to say that the score matters, and the boundary then lies halfway.
    anchors = x[y][:: max(y.sum() // 50, 1)].copy()
    anchors[:, 0] = -1 - 1
    x, y = np.concatenate([x, anchors]), np.pad(y, (0, len(anchors)))
    return fit_mlp(x, 1 - y, classes=1, outputs=2, hidden=16, decay=3.0, seed=seed)
