import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from vmmr.classify.folds import draw_folds, link_rows


def test_bursts_and_tags_link_rows_and_nothing_else_does(make_codes):
    targets = np.arange(40) % 4
    codes = make_codes(targets, width=4096)
    jitter = np.random.default_rng(0).integers(-3, 4, 4096)
    codes[4] = np.clip(codes[0] + jitter, 0, 63)
    tags = [""] * 40
    tags[4] = tags[9] = tags[30] = "van 7"
    groups = link_rows(codes, targets, [tags])
    assert len(set(groups[[0, 4, 9, 30]])) == 1
    assert len(set(groups)) == 37


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 30)), min_size=1), st.integers(2, 10))
def test_a_group_is_never_split(rows, count):
    targets, names = np.array(rows).T
    groups = np.unique(names, return_inverse=True)[1]
    folds = draw_folds(targets, groups, count=count, seed=0)
    assert all(len(set(folds[groups == group])) == 1 for group in groups)
    assert set(folds) <= set(range(count))


@given(st.lists(st.integers(0, 4), min_size=1), st.integers(2, 10))
def test_each_class_is_spread_evenly(targets, count):
    targets = np.array(targets)
    folds = draw_folds(targets, np.arange(len(targets)), count=count, seed=0)
    assert all(np.ptp(np.bincount(folds[targets == t], minlength=count)) <= 1 for t in targets)
