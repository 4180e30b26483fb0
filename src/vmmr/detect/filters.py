"""The filters of a mixture of star models (Felzenszwalb, Girshick, McAllester and Ramanan, 2010).

A component is a root filter, and part filters at twice its resolution that may move from their
anchors at a cost. A placement's features are one row of HOG bytes: the root's window, and then
each part's, all in the order (rows, columns, 32). Weights are rows of the same layout.
"""

from dataclasses import dataclass

import numpy as np

from vmmr.features.hog import CHANNELS, MIRROR

MARGIN = 1  # cells of the surroundings that a root filter sees on each side of the box
LOWEST = -1.05  # a placement that scores less is beyond the SVM's margin, and of no interest


@dataclass(frozen=True)
class Filters:
    """C components of P parts each. Rows are filled up with zeros to the longest."""

    shapes: np.ndarray  # (C, 3) the root's rows and columns, and a part's side
    levels: np.ndarray  # (C, 2) the first and the last level at which the root is searched
    anchors: np.ndarray  # (C, P, 2) y and x of each part at rest, from the root's corner
    weights: np.ndarray  # (C, D) float32, for HOG in its published units
    costs: np.ndarray  # (C, P, 4) float32, of dy, dx, dy squared and dx squared
    bias: np.ndarray  # (C,) float32
    gates: np.ndarray  # (C, P + 1) float32: the least score, after the root and each part, to go on

    def __len__(self) -> int:
        return len(self.shapes)

    @property
    def parts(self) -> int:
        return self.anchors.shape[1]

    @property
    def lengths(self) -> np.ndarray:
        """(C,) the bytes in each component's row."""
        rows, columns, side = self.shapes.T
        return CHANNELS * (rows * columns + self.parts * side**2)

    @property
    def inner(self) -> np.ndarray:
        """(C, 2) the width and the height of the box that a root stands for, in cells."""
        return self.shapes[:, 1::-1] - 2 * MARGIN

    def windows(self, component: int, row: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Views of a row: the root's (rows, columns, 32), and the parts' (P, side, side, 32)."""
        rows, columns, side = self.shapes[component]
        root, parts, _ = np.split(row, [CHANNELS * rows * columns, self.lengths[component]])
        return root.reshape(rows, columns, CHANNELS), parts.reshape(-1, side, side, CHANNELS)

    def mirror_order(self, component: int) -> np.ndarray:
        """(D,) indices that turn a row into that of its mirror image."""
        order = np.arange(self.weights.shape[1])
        for window in self.windows(component, order):
            window[...] = window[..., ::-1, MIRROR]
        return order

    def paired(self) -> "Filters":
        """2C components: each of these, and then its mirror image."""
        both = Filters(*(np.repeat(array, 2, axis=0) for array in vars(self).values()))
        for number, (_, columns, side) in enumerate(self.shapes):
            both.weights[2 * number + 1] = self.weights[number, self.mirror_order(number)]
            both.anchors[2 * number + 1, :, 1] = 2 * columns - side - self.anchors[number, :, 1]
        both.costs[1::2, :, 1] *= -1
        return both
