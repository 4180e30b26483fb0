"""Vehicle make and model recognition that says "unknown" instead of guessing.

>>> model = vmmr.load("results/gate/model.h5")
>>> model.classify("car.jpg").label
"""

import os
from typing import TYPE_CHECKING

from vmmr.errors import ImageError, ModelError, VmmrError
from vmmr.vehicle import Candidate, Vehicle, Verdict

if TYPE_CHECKING:
    from vmmr.recognizer.recognizer import Recognizer

__all__ = ["Candidate", "ImageError", "ModelError", "Vehicle", "Verdict", "VmmrError", "load"]


def load(path: str | os.PathLike[str]) -> "Recognizer":
    """Open a model.h5. It may be called from several threads at once."""
    # Here, so that the command and the workflow's small jobs start without Numba and OpenCV.
    from vmmr.recognizer.model_file import read_model
    from vmmr.recognizer.recognizer import Recognizer

    return Recognizer(read_model(path))
