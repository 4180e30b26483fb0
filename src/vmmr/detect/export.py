"""Turning an object detector of the `transformers` library into a `Network` for vehicles."""

import numpy as np
import torch

from vmmr.detect.network import Network
from vmmr.errors import SettingsError
from vmmr.neural.backbone import quiet_transformers
from vmmr.neural.export import to_onnx

VEHICLES = ("car", "truck", "bus", "motorcycle", "motorbike", "van", "vehicle")


class Vehicles(torch.nn.Module):
    """The detector with its normalisation before it, and all kinds of vehicle as one after it."""

    def __init__(self, name: str) -> None:
        """`name` is that of a model on the Hugging Face hub, or a folder."""
        super().__init__()
        transformers = quiet_transformers()
        try:
            self.detector = transformers.AutoModelForObjectDetection.from_pretrained(name)
            self.processor = transformers.AutoImageProcessor.from_pretrained(name)
        except (OSError, ValueError) as error:
            raise SettingsError(
                f"detector.network is {name}, which cannot be loaded as an object detector. Check "
                f"the name and the connection, or give a folder.\n  {str(error).splitlines()[0]}"
            ) from None
        labels = self.detector.config.id2label
        self.kinds = [number for number, label in labels.items() if label.lower() in VEHICLES]
        if not self.kinds:
            raise SettingsError(
                f"detector.network is {name}, which has none of the labels {', '.join(VEHICLES)}."
            )
        self.eval()

    def forward(self, pixels: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        if self.processor.do_normalize:
            mean, spread = map(torch.tensor, (self.processor.image_mean, self.processor.image_std))
            pixels = (pixels - mean[:, None, None]) / spread[:, None, None]
        found = self.detector(pixel_values=pixels)
        logits = found.logits[0]
        middles, halves = found.pred_boxes[0, :, :2], found.pred_boxes[0, :, 2:] / 2
        if logits.shape[1] > self.detector.config.num_labels:  # one more, for no object
            confidence = logits.softmax(dim=1)[:, self.kinds].sum(dim=1)
        else:
            confidence = logits[:, self.kinds].sigmoid().amax(dim=1)
        return torch.cat([middles - halves, middles + halves], dim=1), confidence


def export_network(name: str) -> Network:
    model = Vehicles(name)
    size = dict(model.processor.size)
    stretch = bool(size.get("height"))
    keys = ("height", "width") if stretch else ("shortest_edge", "longest_edge")
    sides = [size[key] for key in keys]
    free = {} if stretch else {"pixels": {2: "height", 3: "width"}}
    graph = to_onnx(model, (1, 3, *(sides if stretch else (160, 224))), dynamic_axes=free)
    return Network(graph, np.array(sides), stretch)
