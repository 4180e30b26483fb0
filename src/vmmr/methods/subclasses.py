"""The type paper's sub-classes: each type split by viewpoint, as given or as found."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy

from vmmr.classify.codes import Codes, blocks
from vmmr.data.labels import usual_spellings
from vmmr.features.hog import MIRROR
from vmmr.features.views import find_views
from vmmr.methods.hog_code import pictures

_FEWEST = 12  # rows for a view that is found
_MOST = 256  # such views, of all classes together
_COARSE, _AXES, _SAMPLE = 7, 100, 3000  # views are found on so many cells a side, and components


@dataclass(frozen=True)
class Subclasses:
    of_row: np.ndarray  # (n,) -1 for a row of no known class
    facing: np.ndarray  # (n,) 1 if it is the row's mirror image that faces as its sub-class does
    classes: np.ndarray  # (S,) of each sub-class, rising
    views: list[str]  # (S,) their names, which are empty for those that were found


def split_classes(
    codes: Codes, targets: np.ndarray, given: Sequence[str], *, side: int, views: int, seed: int
) -> Subclasses:
    """`targets` is negative for a row of no known class, and `given` empty if it has no view."""
    rng, known = np.random.default_rng(seed), np.flatnonzero(targets >= 0)
    pairs, usual = _outlines(codes, known, side, rng), usual_spellings(given, str.casefold)
    names = np.array([usual[given[row]] for row in known.tolist()])
    of_row, facing = np.full(len(targets), -1), np.zeros(len(targets), np.int64)
    views, found = min(views, _MOST // (targets.max() + 1)), list[tuple[int, str]]()
    for target, name in sorted(set(zip(targets[known].tolist(), names.tolist(), strict=True))):
        own = (targets[known] == target) & (names == name)
        count = 1 if name else max(min(views, own.sum() // _FEWEST), 1)
        view, facing[known[own]] = find_views(pairs[own], count, rng)
        of_row[known[own]] = len(found) + view
        found += [(target, name)] * (view.max() + 1)
    return Subclasses(of_row, facing, np.array([c for c, _ in found]), [name for _, name in found])


def _outlines(codes: Codes, rows: np.ndarray, side: int, rng: np.random.Generator) -> np.ndarray:
    """(n, 2, axes) of each row and its mirror image: coarse HOGs, half whitened."""
    starts = np.unique(np.arange(_COARSE) * side // _COARSE)

    def coarse(block: np.ndarray) -> np.ndarray:
        cells = pictures(block, side)
        both = np.stack([cells, cells[:, :, ::-1][..., MIRROR]], axis=1)
        bands = np.add.reduceat(both, starts, axis=2, dtype=np.float32)
        return np.add.reduceat(bands, starts, axis=3).reshape(len(block), 2, -1)

    chosen = np.sort(rng.permutation(rows)[:_SAMPLE])
    sample = np.concatenate([coarse(block) for _, block in blocks(codes, chosen)])
    sample = sample.reshape(2 * len(chosen), -1)
    mean, width = sample.mean(axis=0), sample.shape[1]
    sample -= mean
    top = [max(width - min(_AXES, len(chosen)), 0), width - 1]
    variances, axes = scipy.linalg.eigh(sample.T @ sample, subset_by_index=top)
    axes *= np.maximum(variances, 1) ** -0.25
    return np.concatenate([(coarse(block) - mean) @ axes for _, block in blocks(codes, rows)])
