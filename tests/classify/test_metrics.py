import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn.metrics import roc_auc_score

from vmmr.classify.logistic import fit_logistic, logistic
from vmmr.classify.metrics import Share, auroc, calibration_error, is_right

SOME = st.lists(st.integers(0, 6), min_size=1)


@given(SOME, SOME)
def test_auroc_agrees_with_scikit_learn(known, unknown):
    expected = roc_auc_score([1] * len(known) + [0] * len(unknown), known + unknown)
    assert auroc(np.array(known), np.array(unknown)) == pytest.approx(expected)


@given(st.integers(0, 300), st.integers(1, 300))
def test_the_interval_is_wilsons(count, more):
    expected = binomtest(count, count + more).proportion_ci(method="wilson")
    assert Share(count, count + more).interval == pytest.approx(expected, abs=1e-4)


def test_calibration_error_weighs_each_bin_by_its_count():
    confidence = np.array([1, 0.9, 0.95, 0.95, 0.25])
    right = np.array([True, True, True, False, True])
    assert calibration_error(confidence, right) == pytest.approx((4 * 0.2 + 0.75) / 5)


def test_what_does_not_apply_is_nan():
    assert math.isnan(Share(0, 0).value)
    assert math.isnan(auroc(np.ones(3), np.ones(0)))


def test_a_weight_counts_only_where_both_sides_give_one():
    car, other, plain, light, heavy = range(5)
    pairs = [(car, car), (plain, light), (heavy, plain), (light, heavy), (car, other), (plain, car)]
    labels, targets = np.array(pairs).T
    assert is_right(labels, targets, 2).tolist() == [True, True, True, False, False, False]


def test_a_logistic_curve_is_recovered_and_follows_the_prior():
    rng = np.random.default_rng(0)
    yes, no = rng.normal(1, 1, 20_000), rng.normal(-1, 1, 20_000)
    np.testing.assert_allclose(fit_logistic(yes, no), [2, 0], atol=0.06)
    assert logistic(fit_logistic(yes, no, prior=0.1), np.zeros(1)) == pytest.approx(0.1, abs=0.01)


def test_a_clean_separation_of_few_values_gives_no_certainty():
    curve = fit_logistic(np.array([1.0, 1.1]), np.array([-1.0, -1.1]))
    assert logistic(curve, np.ones(1)) == pytest.approx(0.75, abs=0.02)
