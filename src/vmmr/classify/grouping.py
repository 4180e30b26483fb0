"""Groups of vehicles that look alike, for a person to name: Ward's clustering of whitened codes."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import fcluster, ward
from scipy.linalg import eigh

from vmmr.classify.codes import blocks, cosines, directions, mean_direction
from vmmr.threads import spans

_COMPONENTS = 100
_NEIGHBOURS = 4  # a point itself among them
_CLUSTERED = 12_000  # Ward's memory grows with their square. The rest join the nearest group.


def usual_groups(vehicles: int) -> int:
    """75 for 500, and 335 for 10,000."""
    return min(round(3.35 * math.sqrt(vehicles)), math.ceil(vehicles / 3), 600)


@dataclass(frozen=True)
class Whitening:
    mean: np.ndarray  # (d,)
    axes: np.ndarray  # (d, components)

    @classmethod
    def of(cls, codes: np.ndarray, threads: int) -> "Whitening":
        """From the Gram matrix, since there are far fewer codes than features."""
        gram, count = cosines(codes, threads), len(codes)
        gram -= gram.mean(axis=0)
        gram -= gram.mean(axis=1, keepdims=True)
        kept = min(max(count // 5, 1), _COMPONENTS)
        variances, vectors = eigh(gram, subset_by_index=(count - kept, count - 1))
        vectors /= np.maximum(variances, 1e-6) ** 0.75  # 1 would whiten fully, and raise the noise
        axes = sum(directions(block).T @ vectors[span] for span, block in blocks(codes))
        return cls(mean_direction(codes), np.asarray(axes))

    def __call__(self, codes: np.ndarray) -> np.ndarray:
        """(n, d) codes to (n, components) points of unit length."""
        return _unit((directions(codes) - self.mean) @ self.axes)


def group(points: np.ndarray, count: int) -> list[np.ndarray]:
    """The rows of at most `count` groups, the largest first, each from its most typical row on."""
    if len(points) < 2:
        return [np.arange(len(points))]
    some = np.random.default_rng(0).permutation(len(points))[:_CLUSTERED]
    found = np.unique(
        fcluster(ward(_smoothed(points[some])), count, "maxclust"), return_inverse=True
    )[1]
    centres = np.array([points[some[found == n]].mean(axis=0) for n in range(found.max() + 1)])
    halved = (centres**2).sum(axis=1) / 2
    nearest = [
        (points[span] @ centres.T - halved).argmax(axis=1) for span in spans(len(points), 4096)
    ]
    numbers = np.concatenate(nearest)
    numbers[some] = found
    groups = [np.flatnonzero(numbers == number) for number in range(len(centres))]
    ranked = (
        rows[np.argsort(-points[rows] @ centre, kind="stable")]
        for rows, centre in zip(groups, centres, strict=True)
    )
    return sorted(ranked, key=len, reverse=True)


def _smoothed(points: np.ndarray) -> np.ndarray:
    """Each drawn towards its nearest neighbours, which takes out some of its own light and dirt."""
    count, found = min(_NEIGHBOURS, max(len(points) // 16, 1)), []
    for span in spans(len(points), 1024):
        alike = points[span] @ points.T
        nearest = np.argpartition(-alike, count - 1, axis=1)[:, :count]
        weights = np.take_along_axis(alike, nearest, axis=1).clip(0) ** 2
        found.append(np.einsum("nk,nkd->nd", weights, points[nearest]))
    return _unit(np.concatenate(found))


def _unit(points: np.ndarray) -> np.ndarray:
    return points / np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1e-12)
