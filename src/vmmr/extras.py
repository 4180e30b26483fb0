"""Saying what to install, where a feature needs more than the default packages."""

from importlib.util import find_spec

from vmmr.errors import SettingsError

NEURAL = ("torch", "timm", "transformers", "onnx", "onnxruntime")  # to turn a network into ONNX


def require(extra: str, feature: str, *modules: str) -> None:
    if missing := [module for module in modules if not find_spec(module)]:
        raise SettingsError(
            f"{feature} needs {', '.join(missing)}. Install vmmr's extra {extra}: "
            f"in its folder, pip install '.[{extra}]'"
        )
