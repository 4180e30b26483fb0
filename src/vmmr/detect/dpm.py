"""The deformable part model as a whole: from a frame to its vehicles (III-B1)."""

from dataclasses import dataclass

import numpy as np

from vmmr.classify.mlp import Mlp
from vmmr.detect.context import CUES, cues
from vmmr.detect.filters import MARGIN, Filters
from vmmr.detect.frames import zoom_for
from vmmr.detect.matching import Detections
from vmmr.detect.proposals import Proposer
from vmmr.detect.pyramid import FINEST, TOP, Pyramid, level_of
from vmmr.detect.regression import Regression
from vmmr.features.preprocess import as_grey, cleaned


@dataclass(frozen=True)
class Dpm:
    filters: Filters
    regression: Regression
    context: Mlp
    usual: float  # the side of a square as large as a typical training frame
    validated: float  # its average precision, cross-validated on those frames

    def is_consistent(self) -> bool:
        """The kernels check no index, so every shape that they rely on is checked here."""
        filters, regression = self.filters, self.regression
        count, parts, width = len(filters), filters.parts, filters.lengths.max()
        expected = [
            (filters.shapes, np.int64, (count, 3)),
            (filters.levels, np.int64, (count, 2)),
            (filters.anchors, np.int64, (count, parts, 2)),
            (filters.weights, np.float32, (count, width)),
            (filters.costs, np.float32, (count, parts, 4)),
            (filters.bias, np.float32, (count,)),
            (filters.gates, np.float32, (count, parts + 1)),
            (regression.weights, np.float32, (count, 4, width)),
            (regression.moves, np.float64, (count, parts, 2, 4)),
            (regression.bias, np.float64, (count, 4)),
        ]
        room = 2 * filters.shapes[:, None, :2] - filters.shapes[:, None, 2:]
        return bool(
            all(array.dtype == dtype and array.shape == shape for array, dtype, shape in expected)
            and (filters.shapes > (2 * MARGIN, 2 * MARGIN, 0)).all()
            and filters.shapes.max() < 64
            and ((filters.anchors >= 0) & (filters.anchors <= room)).all()
            and level_of(FINEST) <= filters.levels.min() <= filters.levels.max() <= TOP
            and len(self.context.inner) == CUES
            and 1 <= self.usual <= 20_000
        )


def prepared(frame: np.ndarray, *, clahe: bool, median: int) -> np.ndarray:
    return cleaned(as_grey(frame), clahe=clahe, median=median)


class DpmDetector:
    def __init__(self, dpm: Dpm, *, clahe: bool, median: int, cascade: bool) -> None:
        self._dpm, self._propose = dpm, Proposer(dpm.filters, dpm.regression)
        self._clahe, self._median, self._cascade = clahe, median, cascade

    def __call__(self, frame: np.ndarray) -> Detections:
        grey = prepared(frame, clahe=self._clahe, median=self._median)
        pyramid = Pyramid(grey, zoom_for(grey.size, self._dpm.usual))
        proposals = self._propose(pyramid, cascade=self._cascade)
        confidence = self._dpm.context(cues(proposals, pyramid.extent))[:, 0]
        return Detections.ranked(proposals.boxes / pyramid.zoom, confidence, *grey.shape)
