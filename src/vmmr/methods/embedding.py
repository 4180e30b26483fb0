"""A network's features of a crop, and of regions in it. The other neural methods build on this."""

from dataclasses import dataclass

import numpy as np

from vmmr.classify.codes import padded, quantise_signed
from vmmr.errors import ModelError
from vmmr.features.preprocess import square_view
from vmmr.features.runtime import Session, as_pixels
from vmmr.methods.method import Method

METHOD = Method()


@dataclass(frozen=True)
class Extractor:
    """From (views, 3, size, size) pixels to the features of the whole, and of any other views."""

    graph: np.ndarray  # the bytes of an ONNX file
    size: int
    views: np.ndarray  # (views, 4) boxes, as shares of the crop's sides; the first is all of it
    features: np.ndarray  # the length of each output
    bits: int  # of the weights

    @property
    def widths(self) -> list[int]:
        """Of the code's halves."""
        return [padded(int(count)) for count in self.features]

    def is_consistent(self) -> bool:
        views = self.views
        return (
            0 < self.size <= 1024
            and views.shape in ((count, 4) for count in range(1, 10))
            and bool((views[:, :2] >= 0).all() and (views[:, 2:] > views[:, :2]).all())
            and views.max() <= 1
        )


def view_pixels(crop: np.ndarray, views: np.ndarray, size: int) -> np.ndarray:
    return as_pixels([square_view(crop, box, size) for box in views])


class Embedder:
    def __init__(self, extractor: Extractor) -> None:
        self._extractor, self._session = extractor, Session(extractor.graph)

    def __call__(self, crop: np.ndarray) -> np.ndarray:
        own = self._extractor
        found = self._session(view_pixels(crop, own.views, own.size))
        if [each.size for each in found] != own.features.tolist():
            raise ModelError("The model's network does not fit its classifier. Train it again.")
        return np.concatenate([quantise_signed(each.ravel()) for each in found])
