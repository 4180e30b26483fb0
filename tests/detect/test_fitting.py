import numpy as np
import pytest
from sklearn.linear_model import Ridge

from tests.detect.made import random_filters
from vmmr.detect import regression
from vmmr.detect.svm import Examples, fit_svm, stage_scores
from vmmr.features.hog import SCALE


def examples_of(rng, count, width):
    rows = rng.integers(0, 100, (count, width), np.uint8)
    moves = rng.integers(-3, 4, (count, 2, 2), np.int8)
    return Examples(rows, moves, rng.normal(0, 0.1, (count, 4)), np.arange(count))


def test_the_svm_is_optimal_and_moving_is_never_free():
    rng = np.random.default_rng(0)
    examples, signs = examples_of(rng, 400, 96), np.repeat([1.0, -1.0], 200)
    examples.rows[:200, :20] += 20
    examples.moves[200:, 0] = 0  # so that only vehicles move this part, which would pay them
    limits = np.full(400, 0.1)
    found = fit_svm(examples, signs, limits, np.zeros(400), np.zeros(96, np.float32))
    paid = np.concatenate([examples.moves, examples.moves**2], axis=2) * found.costs
    scores = examples.rows @ found.weights / SCALE + found.bias - paid.sum(axis=(1, 2))
    np.testing.assert_allclose(stage_scores(examples, found, 32)[:, -1], scores, atol=1e-4)
    margins = signs * scores  # the Karush-Kuhn-Tucker conditions
    assert margins[found.duals < limits].min() > 0.9
    assert margins[found.duals > 0].max() < 1.1
    centred = (examples.rows - examples.rows.mean(axis=0)) / SCALE
    np.testing.assert_allclose(found.weights, (found.duals * signs) @ centred, atol=1e-3)
    assert found.costs[0, 2:] == pytest.approx(0.005)


def test_box_regression_is_ridge_and_mirrors():
    rng = np.random.default_rng(0)
    filters = random_filters(rng)
    examples = [examples_of(rng, 60, length) for length in filters.lengths]
    out = np.arange(60) % 3 == 0
    (fitted,) = regression.fit_regressions(filters, examples, [out])
    rows, moves, errors, _ = examples[0]
    x = np.c_[rows / SCALE, regression.MOVE * moves.reshape(60, 4)]
    x = np.c_[x - x.mean(axis=0), np.ones(60)]
    expected = Ridge(regression.RIDGE, fit_intercept=False).fit(x[~out], errors[~out]).predict(x)
    both = fitted.paired(filters)
    np.testing.assert_allclose(both(np.zeros(60, int), rows, moves), expected, atol=1e-4)
    flipped = rows.take(filters.mirror_order(0), axis=1)
    mirrored = both(np.ones(60, int), flipped, moves * (1, -1))
    np.testing.assert_allclose(mirrored, expected * (-1, 1, 1, 1), atol=1e-4)
