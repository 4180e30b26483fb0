"""The type paper's second baseline: a random forest on the HOG of the whole crop."""

import numpy as np

from vmmr.classify.codes import blocks
from vmmr.classify.first_stage import Fitted
from vmmr.classify.forest import Forest, fit_forest
from vmmr.methods.hog_code import HogCoder
from vmmr.methods.method import Method, Training


def fit_forests(training: Training) -> Fitted:
    """Trees see at most `svm.gram_rows` rows."""
    codes, fits, settings = training.codes, training.fits, training.settings
    order = np.random.default_rng(settings.seed).permutation(np.flatnonzero(fits.taught))
    rows = np.sort(order[: max(settings.svm.gram_rows, 1000)])
    columns = np.ascontiguousarray(codes[rows].T)
    targets = np.where(fits.known, fits.targets, fits.classes)[rows]
    forests = [
        fit_forest(
            columns,
            targets,
            np.flatnonzero(kept[rows] | ~kept[rows].any()),
            classes=fits.classes,
            trees=settings.forest.trees,
            seed=settings.seed,
            threads=training.threads,
        )
        for kept in fits.kept
    ]
    scores = [np.stack([forest(block) for forest in forests], axis=1) for _, block in blocks(codes)]
    return Fitted(forests[0], np.concatenate(scores))


METHOD = Method(coder=HogCoder, fit=fit_forests, saves=("forest", Forest))
