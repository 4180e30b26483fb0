"""Signed codes, two halves and their weight, rows that a network has seen, and paired intervals."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import Ridge

from vmmr.classify import svm
from vmmr.classify.codes import quantise_signed
from vmmr.classify.first_stage import Half, fit_first_stage
from vmmr.classify.metrics import Figures, Share, paired_difference
from vmmr.methods.coarse_to_fine import find_views, warm_regions
from vmmr.report.outcomes import TrialFigures
from vmmr.report.results import Result, select
from vmmr.report.timing import Timing

TARGETS = np.arange(240) % 6
CENTRES = np.random.default_rng(0).normal(size=(7, 256))


def features(targets, noise, seed):
    return CENTRES[targets] + np.random.default_rng(seed).normal(0, noise, (len(targets), 256))


def signed(targets, noise, seed):
    return np.array(list(map(quantise_signed, features(targets, noise, seed))))


def fitted(noises, **options):
    rows = np.append(TARGETS, [6] * 40)  # with clutter
    halves = [Half(signed(rows, noise, seed), 2, True) for seed, noise in enumerate(noises)]
    usual = {"hinge": False, "negatives": True, "balance": 0, "folds": 5, "gram_rows": 999}
    return fit_first_stage(halves, TARGETS, np.arange(240), classes=6, seed=0, **usual | options)


@pytest.mark.parametrize("streamed", [False, True])
def test_svms_of_signed_codes_are_those_of_the_floats(streamed):
    signs, codes = (
        np.where(TARGETS[:, None] == range(6), 1, -1).astype(np.int8),
        signed(TARGETS, 2, 0),
    )
    options = {"cost": 1, "hinge": False, "streamed": streamed, "seed": 0, "rescale": True}
    found = svm.solve(codes, signs, **options).linear(codes, slice(None))(signed(TARGETS, 2, 1))
    known, fresh = (
        x / np.linalg.norm(x, axis=1)[:, None] for x in (features(TARGETS, 2, s) for s in (0, 1))
    )
    assert np.abs(found - Ridge(alpha=0.5).fit(known, signs).predict(fresh)).mean() < 0.04


@pytest.mark.parametrize(
    ("noises", "least", "most"), [((5, 99), 0, 0.2), ((5, 5), 0.4, 0.6), ((99, 5), 0.8, 1)]
)
def test_the_weight_follows_what_each_half_knows(noises, least, most):
    assert least <= fitted(noises).weight <= most


def test_the_halves_add_up_to_the_weighted_mean():
    fresh = [signed(TARGETS, 5, seed) for seed in (7, 8)]

    def scores(weight):
        return sum(
            f(codes) for f, codes in zip(fitted((5, 5), weight=weight).svms, fresh, strict=True)
        )

    np.testing.assert_allclose(scores(0.3), 0.7 * scores(0) + 0.3 * scores(1), atol=1e-6)


def test_only_rows_that_a_network_never_saw_are_held_out():
    unseen = np.arange(240) % 7 == 0
    every, some = fitted([5]).held_out, fitted([5], unseen=unseen).held_out
    assert (some.rows.tolist(), len(some.stand_ins)) == (np.flatnonzero(unseen).tolist(), 0)
    np.testing.assert_allclose(some.scores, every.scores[unseen], atol=0.05)
    assert fitted([5], unseen=np.zeros(240, bool)).held_out.guessed


def test_the_paired_interval_holds_the_true_difference():
    rng, held = np.random.default_rng(0), 0
    for _ in range(1000):
        kinds = rng.choice(
            4, 200, p=[0.8, 0.08, 0.03, 0.09]
        )  # both right, only one, the other, none
        _, low, high = paired_difference(kinds <= 1, np.isin(kinds, (0, 2)))
        held += low <= 0.05 <= high
    assert 930 <= held <= 975


@given(st.integers(0, 6), st.integers(0, 6))
def test_a_warm_spot_lies_in_its_region(row, column):
    heat = np.ones((7, 7))
    heat[row, column] = 3
    (region,), spot = warm_regions(heat), (np.array([column, row]) + 0.5) / 7
    assert ((region[:2] >= 0) & (region[:2] < spot) & (spot < region[2:]) & (region[2:] <= 1)).all()


def test_the_search_goes_down_until_no_region_is_new():
    lamps = np.zeros((8, 8))
    lamps[4, [1, 6]] = 1
    views, levels = find_views(
        0, lambda level, _: lamps * (level == 0), lambda level, _: level + 1, 8
    )
    assert (views.parents.tolist(), levels) == ([-1, 0, 0], [0, 1, 1])


def test_a_perfect_score_on_few_rows_is_not_selected_over_a_good_one_on_many():
    def result(count, total):
        figures = Figures(accuracy=Share(count, total))
        return Result({"rows": total}, [TrialFigures(figures, figures, True)], Timing(), 0)

    assert select([result(43, 43), result(298, 299)]) == 1
