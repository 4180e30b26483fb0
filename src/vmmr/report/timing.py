"""The time that a model takes for a crop, as in the paper's Table II."""

import statistics
import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from vmmr.data.columns import Table
from vmmr.data.scan import load_crops
from vmmr.recognizer.recognizer import Recognizer

_CROPS = 12


class Timing(NamedTuple):
    """Median milliseconds, on one thread."""

    first_stage: float  # up to the SVM scores
    classify: float


def time_stages(model: Recognizer, table: Table) -> Timing:
    rows = np.unique(np.linspace(0, len(table.paths) - 1, _CROPS).astype(int))
    sources = [(table.paths[row], table.photos[row], table.boxes[row]) for row in rows]
    crops = [crop.copy() for crop in load_crops(sources)]
    scores = model.score(crops[0])  # which also loads the kernels
    whole = _median_ms(model.classify, crops)
    return Timing(whole - _median_ms(model.answer, [scores] * len(crops)), whole)


def _median_ms(function: Callable[[np.ndarray], object], inputs: list[np.ndarray]) -> float:
    times = []
    for each in inputs:
        start = time.perf_counter()
        function(each)
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times)
