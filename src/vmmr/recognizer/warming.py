"""Loading or compiling a model's kernels before the first picture that is waited for."""

import dataclasses

import numpy as np

from vmmr.data.demo import design, draw_frame
from vmmr.detect.detector import detector_of
from vmmr.detect.dpm import Dpm
from vmmr.recognizer.recognizer import Recognizer


def warm_up(model: Recognizer) -> None:
    frame, box = draw_frame(design(0), np.random.default_rng(0))
    model.as_json([*model.search(frame), model.look(frame, box)])
    if isinstance(dpm := model.stored.detector, Dpm):
        # Some kernels run only where there is a vehicle, and this one sees them everywhere.
        eager = dataclasses.replace(dpm.filters, bias=dpm.filters.bias + 10)
        detector_of(dataclasses.replace(dpm, filters=eager), model.settings.detector)(frame)
