from functools import partial

import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.svm import LinearSVC

from vmmr.classify import svm
from vmmr.classify.codes import directions

TARGETS = np.arange(600) % 6
SIGNS = np.where(TARGETS[:, None] == np.arange(6), 1, -1).astype(np.int8)


@pytest.fixture(params=["in memory", "streamed"])
def solve(request):
    return partial(svm.solve, streamed=request.param == "streamed", seed=0)


@pytest.mark.parametrize("hinge", [True, False])
def test_scores_agree_with_scikit_learn(solve, make_codes, hinge):
    codes, fresh = make_codes(TARGETS, noise=3), make_codes(TARGETS, noise=3, seed=1)
    solution = solve(codes, SIGNS, cost=2.0, hinge=hinge)
    found = solution.linear(codes, slice(None))(fresh)
    if hinge:
        peer = LinearSVC(C=2, intercept_scaling=10, dual=False).fit(directions(codes), TARGETS)
        expected = peer.decision_function(directions(fresh))
    else:
        expected = Ridge(alpha=0.25).fit(directions(codes), SIGNS).predict(directions(fresh))
    np.testing.assert_allclose(found, expected, atol=0.06)


def test_a_row_that_is_left_out_is_scored_as_a_new_one(solve, make_codes):
    codes, kept = make_codes(TARGETS, noise=3), np.arange(600) < 450
    masked = solve(codes, SIGNS * kept[:, None], cost=2.0, hinge=False)
    alone = solve(codes[kept], SIGNS[kept], cost=2.0, hinge=False)
    assert not masked.dual[~kept].any()
    expected = alone.linear(codes[kept], slice(None))(codes[~kept])
    np.testing.assert_allclose(masked.scores[~kept], expected, atol=0.04)


def test_threads_change_no_bit(solve, make_codes):
    codes = make_codes(TARGETS, width=5120)
    one, three = (solve(codes, SIGNS, cost=5.0, hinge=True, threads=n) for n in (1, 3))
    np.testing.assert_array_equal(one.scores, three.scores)


def test_more_rows_than_features_still_reach_the_solution(solve, make_codes):
    codes = make_codes(TARGETS, noise=2, width=128)
    found = solve(codes, SIGNS, cost=30.0, hinge=False).scores
    expected = Ridge(alpha=1 / 60).fit(directions(codes), SIGNS).predict(directions(codes))
    assert (found.argmax(axis=1) == expected.argmax(axis=1)).mean() > 0.95
