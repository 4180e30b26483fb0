"""The time that a model takes for a crop, as in the paper's Table II, and for a frame."""

import math
import statistics
import time
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from vmmr.data.columns import Table
from vmmr.data.scan import load_crops
from vmmr.recognizer.recognizer import Recognizer

_PICTURES = 12
_ENOUGH = 1.5  # seconds


class Timing(NamedTuple):
    """Median milliseconds, on one thread."""

    first_stage: float = math.nan  # up to the SVM scores
    classify: float = math.nan
    detect: float = math.nan


def time_stages(model: Recognizer, table: Table) -> Timing:
    rows = np.unique(np.linspace(0, len(table.paths) - 1, _PICTURES).astype(int))
    timing = Timing()
    if classifier := model.classifier:
        crops = [crop.copy() for crop in load_crops(map(table.source, rows))]
        whole = _median_ms(model.classify, crops)
        later = _median_ms(classifier.answer, [classifier.score(crops[0])] * len(crops))
        timing = Timing(whole - later, whole)
    if model.detector:
        frames = load_crops((table.paths[row], table.photos[row], None) for row in rows)
        timing = timing._replace(detect=_median_ms(model.detector, frames))
    return timing


def _median_ms(function: Callable[[np.ndarray], object], inputs: Iterable[np.ndarray]) -> float:
    times: list[float] = []
    for each in inputs:
        if not times:
            function(each)  # which loads the kernels
        start = time.perf_counter()
        function(each)
        times.append(time.perf_counter() - start)
        if sum(times) > _ENOUGH:
            break
    return 1000 * statistics.median(times)
