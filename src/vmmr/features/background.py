"""What HOG cells look like in any picture, and the linear discriminants that follow from it.

After Hariharan, Malik and Ramanan (2012), and section 3.2 of the type paper. The covariance of two
cells depends only on their offset, so one small table gives that of a window of any shape. A
filter is then the inverse covariance times the difference of two means, and needs no negatives.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import scipy

from vmmr.features.hog import CHANNELS, MIRROR, SCALE


@dataclass(frozen=True)
class Background:
    """In the published units of HOG, and the same for a picture and its mirror image."""

    mean: np.ndarray  # (32,)
    # (reach, 2 reach - 1, 32, 32): [dy, dx + reach - 1] relates a cell to the one at that offset
    gamma: np.ndarray

    def covariance(self, rows: int, columns: int) -> np.ndarray:
        """Of a window's values, in the order (rows, columns, 32)."""
        reach = len(self.gamma)
        upwards = self.gamma[:0:-1, ::-1].swapaxes(2, 3)
        table = np.concatenate([upwards, self.gamma])
        y, x = np.divmod(np.arange(rows * columns), columns)
        blocks = table[y - y[:, None] + reach - 1, x - x[:, None] + reach - 1]
        return blocks.swapaxes(1, 2).reshape(len(y) * CHANNELS, -1)


def estimate_background(maps: Iterable[np.ndarray], reach: int) -> Background:
    """From (rows, columns, 32) HOGs, for windows of up to `reach` cells a side."""
    maps = list(maps)
    count = sum(cells.shape[0] * cells.shape[1] for cells in maps)
    mean = np.sum([cells.sum(axis=(0, 1)) for cells in maps], axis=0) / (SCALE * count)
    mean = ((mean + mean[MIRROR]) / 2).astype(np.float32)
    gamma = np.zeros((reach, 2 * reach - 1, CHANNELS, CHANNELS))
    for cells in maps:
        # With zeros between the rows, an offset in two dimensions is a shift in one.
        centred = np.pad(cells / np.float32(SCALE) - mean, ((0, reach), (reach, 0), (0, 0)))
        width, flat = centred.shape[1], centred.reshape(-1, CHANNELS)
        own = flat[reach : len(cells) * width]
        for dy, dx in np.ndindex(gamma.shape[:2]):
            gamma[dy, dx] += own.T @ flat[dy * width + dx + 1 :][: len(own)]
    # Dividing every offset by the same count, and not by its own, keeps each covariance positive.
    gamma = (gamma + gamma[:, ::-1][:, :, MIRROR][:, :, :, MIRROR]) / (2 * count)
    return Background(mean, gamma.astype(np.float32))


class Whitener:
    """One Cholesky factorisation, for any number of windows of one shape."""

    def __init__(self, background: Background, rows: int, columns: int, ridge: float) -> None:
        self.mean = np.tile(background.mean, rows * columns)
        covariance = background.covariance(rows, columns)
        covariance.flat[:: len(covariance) + 1] += ridge
        self._factor = scipy.linalg.cholesky(covariance.T, lower=True, overwrite_a=True)

    def whiten(self, windows: np.ndarray) -> np.ndarray:
        """(n, d) HOG bytes to values that are uncorrelated in the background."""
        return scipy.linalg.solve_triangular(self._factor, self._centred(windows), lower=True).T

    def discriminants(self, means: np.ndarray) -> np.ndarray:
        """(n, d) LDA weights, for (n, d) means of HOG bytes."""
        return scipy.linalg.cho_solve((self._factor, True), self._centred(means)).T

    def _centred(self, windows: np.ndarray) -> np.ndarray:
        return (windows.astype(np.float32) / np.float32(SCALE) - self.mean).T
