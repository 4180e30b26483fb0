"""Fine-tuning a backbone on the classes (section IV-B), on a GPU if there is one."""

import copy
import math
from collections.abc import Callable, Sequence
from functools import partial

import cv2
import numpy as np
import torch
from torch import nn

from vmmr.errors import SettingsError
from vmmr.features.preprocess import WHOLE_VIEW, square_view
from vmmr.features.runtime import as_pixels
from vmmr.neural.backbone import Backbone
from vmmr.threads import in_order, spans

_BATCH = 32
_HEAD_RATE, _PLAIN_RATE = 0.003, 0.0001  # batch norm lets the body learn as fast as the head
_COARSE, _COARSE_STEPS = 5 / 7, 0.6  # pictures of this size, at half the cost, for these steps


def packed(crop: np.ndarray, box: np.ndarray, size: int) -> np.ndarray:
    """A view of a crop as JPEG, in which a large dataset fits in memory."""
    return cv2.imencode(".jpg", square_view(crop, box, size), [cv2.IMWRITE_JPEG_QUALITY, 95])[1]


def usual_epochs(rows: int) -> int:
    return min(max(6000 // rows, 10), 25)


def fine_tune(
    start: Backbone,
    pictures: Sequence[np.ndarray],
    targets: np.ndarray,
    *,
    size: int,
    epochs: float,
    rate: float | None,
    jitter: float,
    seed: int,
    threads: int,
    progress: Callable[[int, int], None] = lambda done, steps: None,
) -> Backbone:
    """A copy of `start` that has learnt to tell the `packed` pictures' targets.

    The last layer that it learnt with is dropped: the SVMs take its place.
    """
    torch.manual_seed(seed)
    rng, device, backbone = np.random.default_rng(seed), _device(), copy.deepcopy(start)
    with torch.no_grad():
        head = nn.Linear(backbone(torch.zeros(1, 3, size, size))[0].shape[1], targets.max() + 1)
    nn.ModuleList([backbone, head]).to(device, memory_format=torch.channels_last).train()
    steps = math.ceil(epochs * len(pictures) / _BATCH)
    rates = [rate or (_HEAD_RATE if backbone.has_batch_norm else _PLAIN_RATE), _HEAD_RATE]
    groups = [
        {"params": part.parameters(), "lr": r}
        for part, r in zip((backbone, head), rates, strict=True)
    ]
    optimiser = torch.optim.AdamW(groups, weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, partial(_rise_and_fall, steps=steps))
    passes = [rng.permutation(len(pictures)) for _ in range(steps * _BATCH // len(pictures) + 1)]
    order, coarse = np.concatenate(passes), _COARSE_STEPS * steps * _takes_coarse(start, size)

    def batch(step: int) -> tuple[np.ndarray, np.ndarray]:
        rows, own = order[step * _BATCH :][:_BATCH], np.random.default_rng([seed, step])
        side = round(_COARSE * size) if step < coarse else size
        return as_pixels([_varied(pictures[r], side, jitter, own) for r in rows]), targets[rows]

    loaders = threads if device == "cuda" else 1
    for step, (pixels, wanted) in enumerate(in_order(batch, range(steps), loaders), 1):
        with _halved_precision(device):
            logits = head(backbone(torch.from_numpy(pixels).to(device))[0])
            truth = torch.from_numpy(wanted).to(device)
            loss = nn.functional.cross_entropy(logits, truth, label_smoothing=0.1)
        if not loss.isfinite():
            raise SettingsError(f"Fine-tuning diverged. Set cnn.rate below {rates[0]}.")
        loss.backward()
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
        progress(step, steps)
    return backbone.to("cpu", memory_format=torch.contiguous_format).eval()


def mean_heat(backbone: Backbone, pictures: Sequence[np.ndarray]) -> np.ndarray:
    """(rows, columns): how strongly the last layer responds at each place, on average."""
    maps = []
    with torch.no_grad(), _halved_precision("cpu"):
        for span in spans(len(pictures), _BATCH):
            pixels = as_pixels([_unpacked(picture) for picture in pictures[span]])
            maps.append(backbone(torch.from_numpy(pixels))[1].float().abs().mean(dim=3))
    return torch.cat(maps).mean(dim=0).numpy()


def _device() -> str:
    return "cuda" if torch.cuda.is_available() else "cpu"


def _halved_precision(device: str) -> torch.autocast:
    """bfloat16 is three times as fast where the hardware has it, and far slower where not."""
    if device == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = torch.cpu.get_capabilities().get("avx512_bf16", False)
    return torch.autocast(device, torch.bfloat16 if native else None, enabled=native)


def _rise_and_fall(step: int, steps: int) -> float:
    done = (step + 0.5) / max(steps, 1)
    return min(done / 0.15, 0.5 + 0.5 * math.cos(math.pi * max(done - 0.15, 0) / 0.85))


def _takes_coarse(backbone: Backbone, size: int) -> bool:
    """Whether it is all convolutions, which fit a picture of any size."""
    fixed = getattr(backbone.body, "pretrained_cfg", {}).get("fixed_input_size")
    return backbone.has_batch_norm and not fixed and size >= 160


def _unpacked(picture: np.ndarray) -> np.ndarray:
    return np.asarray(cv2.imdecode(picture, cv2.IMREAD_COLOR))


def _varied(picture: np.ndarray, side: int, jitter: float, rng: np.random.Generator) -> np.ndarray:
    cut = rng.uniform(0, jitter, 2)
    before = cut * rng.random(2)
    view = square_view(_unpacked(picture), WHOLE_VIEW + np.append(before, before - cut), side)
    return view[:, ::-1] if rng.random() < 0.5 else view
