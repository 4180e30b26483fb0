"""The code of the type paper's methods: the HOG of a crop that is squashed to a square."""

import numpy as np

from vmmr.classify.codes import padded
from vmmr.config.settings import Settings
from vmmr.features.hog import CHANNELS, QUADS, hog_planes
from vmmr.features.preprocess import as_grey, resize, toned
from vmmr.kernels import kernel

_FLOOR = 1.0  # grey levels


class HogCoder:
    def __init__(self, settings: Settings) -> None:
        self._hog, self._tone = settings.hog, settings.preprocess.model_dump(exclude={"size"})
        self._pool, self._length = settings.pool, padded(settings.features())

    def __call__(self, crop: np.ndarray) -> np.ndarray:
        grey = toned(resize(as_grey(crop), self._hog.size, self._hog.size), **self._tone)
        planes = hog_planes(grey, self._hog.cell, _FLOOR, 0, 0)
        return _pooled(planes.view(np.uint8), self._pool, np.zeros(self._length, np.uint8))


@kernel
def _pooled(planes: np.ndarray, pool: int, code: np.ndarray) -> np.ndarray:
    """Fill `code` with the means of `pool` x `pool` cells, halved: a code has 6 bits a value."""
    side, u = len(planes) // pool, np.uint64
    sums, share = np.empty(planes.shape[2], np.uint16), np.float32(0.5 / pool**2)
    for y in range(side):
        for quad in range(QUADS):
            sums[:] = 0
            for row in range(y * pool, (y + 1) * pool):
                line = planes[row, quad]
                for at in range(len(sums)):
                    sums[at] += line[at]
            for x in range(side):
                for k in range(4):
                    total = 0
                    for column in range(x * pool, (x + 1) * pool):
                        total += sums[u(4 * column + k)]
                    code[u((y * side + x) * CHANNELS + 4 * quad + k)] = np.int32(
                        share * np.float32(total)
                    )
    return code


def pictures(codes: np.ndarray, side: int) -> np.ndarray:
    """(n, side, side, 32) cells."""
    return codes[:, : side * side * CHANNELS].reshape(-1, side, side, CHANNELS)
