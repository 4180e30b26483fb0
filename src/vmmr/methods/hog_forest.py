"""The type paper's second baseline: a random forest on the HOG of the whole crop."""

import numpy as np

from vmmr.classify.codes import Codes, blocks
from vmmr.classify.first_stage import Fits
from vmmr.classify.forest import Forest, fit_forest
from vmmr.config.settings import Settings


def fit_forests(
    codes: Codes, fits: Fits, settings: Settings, threads: int
) -> tuple[Forest, np.ndarray]:
    """The first fit's forest, and every fit's scores. Trees see at most `svm.gram_rows` rows."""
    order = np.random.default_rng(settings.seed).permutation(np.flatnonzero(fits.taught))
    rows = np.sort(order[: max(settings.svm.gram_rows, 1000)])
    columns = np.ascontiguousarray(codes[rows].T)
    targets = np.where(fits.known, fits.targets, fits.classes)[rows]
    options = {"classes": fits.classes, "trees": settings.forest.trees, "seed": settings.seed}
    forests = [
        fit_forest(
            columns,
            targets,
            np.flatnonzero(kept[rows] | ~kept[rows].any()),
            **options,
            threads=threads,
        )
        for kept in fits.kept
    ]
    scores = [np.stack([forest(block) for forest in forests], axis=1) for _, block in blocks(codes)]
    return forests[0], np.concatenate(scores)
