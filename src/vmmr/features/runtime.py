"""Running a network from its ONNX graph, so that a model needs no torch and no hub."""

import os

import cv2
import numpy as np

from vmmr.errors import ModelError
from vmmr.extras import require


class Session:
    """Computes on one thread. Several may call it at once."""

    def __init__(self, graph: np.ndarray) -> None:
        require("onnx", "A model with a network", "onnxruntime")
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 4
        # A graph may name other files for its weights. Under this, it finds none.
        options.add_session_config_entry(
            "session.model_external_initializers_file_folder_path", os.devnull
        )
        try:
            self._session = onnxruntime.InferenceSession(
                graph.tobytes(), options, ["CPUExecutionProvider"]
            )
        except Exception as error:  # onnxruntime's errors have no class in common
            raise ModelError(f"onnxruntime cannot load the model's network: {error}") from None

    def __call__(self, pixels: np.ndarray) -> list[np.ndarray]:
        return self._session.run(None, {"pixels": pixels})


def as_pixels(pictures: list[np.ndarray]) -> np.ndarray:
    """BGR or grey pictures of one size, as a network takes them: (n, 3, h, w) RGB in 0 to 1."""
    rgb = [
        cv2.cvtColor(each, cv2.COLOR_GRAY2RGB if each.ndim == 2 else cv2.COLOR_BGR2RGB)
        for each in pictures
    ]
    return np.stack(rgb).transpose(0, 3, 1, 2) / np.float32(255)
