"""Either kind of detector, ready to be called."""

from collections.abc import Callable

import numpy as np

from vmmr.config.settings import Detector
from vmmr.detect.dpm import Dpm, DpmDetector
from vmmr.detect.matching import Detections
from vmmr.detect.network import Network, NetworkDetector


def detector_of(stored: Dpm | Network, settings: Detector) -> Callable[[np.ndarray], Detections]:
    """A function from a frame to all its detections, down to the least likely."""
    if isinstance(stored, Network):
        return NetworkDetector(stored)
    return DpmDetector(
        stored, clahe=settings.clahe, median=settings.median, cascade=settings.cascade
    )
