import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vmmr.features.preprocess import preprocess


def run(crop, **options):
    plain = {"size": 100, "gamma": 1, "clahe": False, "median": 0, "shortest": 19}
    return preprocess(crop, **plain | options)


@given(st.integers(1, 3000), st.integers(1, 3000))
def test_any_shape_gets_the_same_area_and_room_for_a_patch(height, width):
    rows, columns = run(np.zeros((height, width), np.uint8)).shape
    assert min(rows, columns) >= 19
    assert rows * columns == pytest.approx(100**2, rel=0.04)
    if 1 / 20 < height / width < 20:
        assert rows / columns == pytest.approx(height / width, rel=0.05)


def test_a_large_crop_is_averaged_and_not_aliased():
    checks = (np.indices((1500, 1500)).sum(axis=0) % 2 * 255).astype(np.uint8)
    assert np.ptp(run(checks)) <= 1


def test_grey_and_colour_give_the_same():
    colour = np.random.default_rng(0).integers(0, 256, (80, 120, 3), np.uint8)
    np.testing.assert_array_equal(run(colour), run(cv2.cvtColor(colour, cv2.COLOR_BGR2GRAY)))


def test_gamma_clahe_and_median_each_do_their_job():
    assert (run(np.full((100, 100), 64, np.uint8), gamma=0.5) == 128).all()
    dull = np.random.default_rng(0).integers(100, 120, (100, 100), np.uint8)
    assert run(dull, clahe=True).std() > 1.5 * dull.std()
    speck = np.zeros((100, 100), np.uint8)
    speck[50, 50] = 255
    assert not run(speck, median=3).any()
