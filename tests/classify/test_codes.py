import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from vmmr.classify.codes import Linear, cosines, directions, mean_direction, products, quantise


@given(st.integers(0, 9), st.integers(1, 9), st.integers(1, 70))
def test_products_are_exact(count, others, strips):
    rng = np.random.default_rng(strips)
    a = rng.integers(0, 64, (count, 128 * strips), np.uint8)
    b = rng.integers(0, 128, (others, 128 * strips), np.uint8)
    np.testing.assert_array_equal(products(a, b), a.astype(int) @ b.T.astype(int))


def test_the_widest_and_fullest_codes_do_not_overflow():
    width = 32_768 * 5 * 64  # the most words on the largest pyramid
    a, b = np.full((1, width), 63, np.uint8), np.full((1, width), 127, np.uint8)
    assert products(a, b)[0, 0] == width * 63 * 127
    assert cosines(a)[0, 0] == 1


@given(st.integers(1, 500))
def test_quantising_scales_rounds_and_pads(length):
    features = np.random.default_rng(length).random(length, np.float32) * length
    code = quantise(features)
    assert len(code) % 128 == 0
    assert not code[length:].any()
    np.testing.assert_allclose(code[:length], features * 63 / features.max(), atol=0.501)


def test_an_empty_code_gives_no_nan():
    empty = quantise(np.zeros(100, np.float32))[None]
    assert not empty.any()
    assert cosines(empty) == 0


def test_cosines_and_the_mean_equal_the_plain_statement(make_codes):
    codes = make_codes(np.arange(300) % 7)
    unit = codes / np.linalg.norm(codes, axis=1, keepdims=True)
    np.testing.assert_allclose(cosines(codes, threads=2), unit @ unit.T, atol=1e-6)
    np.testing.assert_allclose(mean_direction(codes), unit.mean(axis=0), atol=1e-6)


def test_rounded_weights_score_almost_as_the_floats_do(make_codes):
    codes = make_codes(np.arange(50) % 7)
    weights, centre = np.random.default_rng(0).normal(size=(3, 1024)), mean_direction(codes)
    expected = (directions(codes) - centre) @ weights.T + [1, 2, 3]
    found = Linear.rounded(weights, centre, np.array([1, 2, 3]))(codes)
    np.testing.assert_allclose(found, expected, atol=0.06 * expected.std(axis=0).mean())
