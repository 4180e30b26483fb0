"""AlexNet, and the networks of timm and of transformers, behind one interface."""

import inspect
import json
import math
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from vmmr.errors import SettingsError
from vmmr.neural.weights import ALEXNET

_IMAGENET = ((0.485, 0.456, 0.406), (0.229, 0.224, 0.225))


class Backbone(nn.Module):
    """From (n, 3, h, w) RGB in 0 to 1, to (n, d) summaries and (n, rows, columns, c) patches."""

    def __init__(self, body: nn.Module, mean: Any, spread: Any) -> None:
        super().__init__()
        self.body = body
        self.register_buffer("mean", torch.tensor(mean).view(-1, 1, 1))
        self.register_buffer("spread", torch.tensor(spread).view(-1, 1, 1))

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        return self.features((pixels - self.mean) / self.spread)

    def features(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        raise NotImplementedError

    @property
    def has_batch_norm(self) -> bool:
        return any(isinstance(module, nn.BatchNorm2d) for module in self.modules())


class _AlexNet(Backbone):
    def features(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        maps = self.body.features[:-1](pixels)
        # Its own adaptive pooling, which ONNX can express only at the usual size.
        pooled = nn.functional.interpolate(self.body.features[-1](maps), (6, 6), mode="bilinear")
        return self.body.classifier[:-1](pooled.flatten(1)), maps.permute(0, 2, 3, 1)


class _Timm(Backbone):
    def features(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        maps = self.body.forward_features(pixels)
        summary = self.body.forward_head(maps, pre_logits=True)
        if maps.ndim == 3:
            return summary, _as_grid(maps)
        channels_last = getattr(self.body, "output_fmt", "") == "NHWC"
        return summary, maps if channels_last else maps.permute(0, 2, 3, 1)


class _Transformers(Backbone):
    def features(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        option, known = "interpolate_pos_encoding", inspect.signature(self.body.forward).parameters
        any_size = {option: True} if option in known else {}
        found = self.body(pixel_values=pixels, output_hidden_states=True, **any_size)
        last = found.last_hidden_state
        if last.ndim == 4:
            return last.mean(dim=(2, 3)), last.permute(0, 2, 3, 1)
        # The last layer serves the class token. The one before it tells more of each patch.
        before = getattr(self.body, "layernorm", nn.Identity())(found.hidden_states[-2])
        patches = _as_grid(before)
        return torch.cat([last[:, 0], before[:, 0], patches.mean(dim=(1, 2))], dim=1), patches


def _as_grid(tokens: Tensor) -> Tensor:
    """The patches' tokens, without the few that come before them."""
    side = math.isqrt(int(tokens.shape[1]))
    return tokens[:, -side * side :].reshape(-1, side, side, int(tokens.shape[2]))


def load_backbone(folder: Path, size: int) -> Backbone:
    """The network whose files are in `folder`, for pictures of this side. It runs none of them."""
    try:
        backbone = _load(folder, size).eval()
        with torch.no_grad():
            backbone(torch.zeros(1, 3, size, size))
    except Exception as error:  # three libraries, with no class of errors in common
        raise SettingsError(
            f"backbone.name is no network for pictures of {size} pixels that torchvision, timm "
            f"or transformers can load. Check it and backbone.size.\n  {error!r:.300}"
        ) from None
    return backbone


def _load(folder: Path, size: int) -> Backbone:
    for path in folder.glob(ALEXNET):
        from torchvision.models import alexnet

        (body := alexnet()).load_state_dict(torch.load(path, "cpu", weights_only=True))
        return _AlexNet(body, *_IMAGENET)
    config = json.loads((folder / "config.json").read_bytes())
    if "pretrained_cfg" in config:
        import timm

        sized = {"img_size": size} if config["pretrained_cfg"].get("fixed_input_size") else {}
        body = timm.create_model(f"local-dir:{folder}", pretrained=True, num_classes=0, **sized)
        if getattr(body, "dynamic_img_size", False):  # or it resamples in a way that ONNX lacks
            body.set_input_size((size, size))
        return _Timm(body, body.pretrained_cfg["mean"], body.pretrained_cfg["std"])
    body = quiet_transformers().AutoModel.from_pretrained(
        folder, dtype=torch.float32, trust_remote_code=False
    )
    path = folder / "preprocessor_config.json"
    given = json.loads(path.read_bytes()) if path.exists() else {}
    mean, spread = given.get("image_mean", _IMAGENET[0]), given.get("image_std", _IMAGENET[1])
    return _Transformers(getattr(body, "vision_model", body), mean, spread)


def quiet_transformers() -> Any:
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    return transformers
