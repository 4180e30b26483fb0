"""Turning a network into ONNX, with 8-bit weights where they leave its features as they were."""

import io
import logging
import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnxruntime import quantization

from vmmr.errors import SettingsError
from vmmr.features.runtime import Session

CHECKED = 12  # pictures on which the two graphs are compared
_FAITHFUL = 0.9  # the least correlation of the features, about their mean over the pictures


def to_onnx(network: torch.nn.Module, shape: Sequence[int], **options: Any) -> np.ndarray:
    graph = io.BytesIO()
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        try:
            torch.onnx.export(
                network,
                (torch.zeros(*shape),),
                graph,
                input_names=["pixels"],
                dynamo=False,
                **options,
            )
        except RuntimeError as error:
            raise SettingsError(
                f"torch cannot turn this network into ONNX. Choose another.\n  {error!s:.300}"
            ) from None
    return np.frombuffer(graph.getbuffer(), np.uint8)


def quantised(graph: np.ndarray, samples: list[np.ndarray], *, real: bool) -> np.ndarray | None:
    """The graph with 8-bit weights, or None if it has none to narrow or would answer otherwise.

    Matrix products scale their inputs as they run. Convolutions are quick only with ranges that
    are fixed beforehand, so they stay floats unless the `samples` are `real` crops.
    """
    logging.getLogger().setLevel(logging.ERROR)  # the quantiser gives its advice to the root
    with tempfile.TemporaryDirectory() as scratch:
        wide, folded, narrow = (Path(scratch, name) for name in ("wide", "folded", "narrow"))
        graph.tofile(wide)
        quantization.quant_pre_process(wide, folded, skip_symbolic_shape=True)
        nodes = onnx.load(folded).graph.node
        own = [node for node in nodes if not node.name.startswith("/pairs")]
        kinds = [node.op_type for node in own]
        excluded = [node.name for node in nodes if node not in own]
        # Weights of 7 bits, because without VNNI the processor's sums of 8-bit ones saturate.
        options = {"per_channel": True, "reduce_range": True, "nodes_to_exclude": excluded}
        if kinds.count("MatMul") > kinds.count("Conv"):
            quantization.quantize_dynamic(folded, narrow, ["MatMul"], **options)
        elif real:
            quantization.quantize_static(
                folded,
                narrow,
                _Reader(samples),
                op_types_to_quantize=["Conv", "Gemm", "Relu", "Add", "MaxPool"],
                activation_type=quantization.QuantType.QUInt8,
                **options,
            )
        else:
            return None
        found = np.fromfile(narrow, np.uint8)
    return found if agreement(graph, found, samples[:CHECKED]) >= _FAITHFUL else None


def agreement(graph: np.ndarray, other: np.ndarray, samples: list[np.ndarray]) -> float:
    def centred(session: Session) -> np.ndarray:
        features = np.array([np.concatenate(session(sample)) for sample in samples])
        return (features - features.mean(axis=0)).ravel()

    a, b = centred(Session(graph)), centred(Session(other))
    return float(a @ b / max(np.linalg.norm(a) * np.linalg.norm(b), 1e-12))


class _Reader(quantization.CalibrationDataReader):
    def __init__(self, samples: list[np.ndarray]) -> None:
        self._inputs = ({"pixels": sample} for sample in samples)

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(self._inputs, None)
