"""How likely a proposal is a vehicle, given its score and the proposals that it touches.

A small MLP does what section 7.3 of the DPM paper does with an SVM. It learns, say, that what
lies inside a surer box is a window or a wheel. It is told nothing of where in the frame a box is,
or of how many there are, so one vehicle to a training frame does not make a second one suspect.
"""

import math
from collections.abc import Sequence

import numpy as np

from vmmr.classify.mlp import Mlp, fit_mlp
from vmmr.detect.filters import LOWEST
from vmmr.detect.matching import NEITHER
from vmmr.detect.overlap import covered, iou
from vmmr.detect.proposals import Proposals
from vmmr.kernels import kernel

CUES = 13
_NO_CHANCE = 0.03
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
            within = max(within, inside[i, j] * strength)
            wholly = max(wholly, inside[i, j] ** 4 * strength)
            holds = max(holds, inside[j, i] * strength)
            touches = max(touches, overlaps[i, j] * strength)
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
        out[i, 10] = x1 < 2 or x2 > extent[0] - 2
        out[i, 11], out[i, 12] = y1 < 2, y2 > extent[1] - 2
    return out


def fit_context(found: Sequence[np.ndarray], matches: Sequence[np.ndarray], seed: int) -> Mlp:
    """From the `cues` of proposals in frames new to the filters, and what those matched."""
    # Far down a frame's list, nearly all are wrong and teach nothing.
    tops = [np.flatnonzero(m != NEITHER)[: 10 + 3 * np.count_nonzero(m >= 0)] for m in matches]
    x = np.concatenate([seen[top] for seen, top in zip(found, tops, strict=True)])
    right = np.concatenate([m[top] >= 0 for m, top in zip(matches, tops, strict=True)])
    # Some right ones again, as wrong ones with a score beyond the margin. Where the filters never
    # err, nothing else says that the score matters.
    anchors = x[right][:: max(right.sum() // 50, 1)].copy()
    anchors[:, 0] = LOWEST - 1
    x, right = np.concatenate([x, anchors]), np.pad(right, (0, len(anchors)))
    return fit_mlp(x, 1 - right, classes=1, outputs=2, hidden=16, decay=3.0, seed=seed)


def hopeless(context: Mlp, right: np.ndarray) -> float:
    """The score below which even the `right` proposals' other cues leave next to no chance."""
    lowest, tried = LOWEST, right.copy()
    for score in np.arange(LOWEST, 0, 0.05):
        tried[:, 0] = score - 1
        if not len(right) or context(tried)[:, 0].mean() > _NO_CHANCE:
            break
        lowest = float(score)
    return lowest
