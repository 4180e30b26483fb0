import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from vmmr.features.pyramid import pool

WORDS = 10


def scattered(count):
    rng = np.random.default_rng(count)
    nearest = rng.integers(0, WORDS, (count, 3), np.int32)
    return nearest, rng.normal(size=(count, 3)).astype("f4"), rng.random((count, 2), "f4")


def plain_pool(nearest, weights, places, levels, overlap):
    codes = np.zeros((len(nearest), WORDS))
    np.maximum.at(codes, (np.arange(len(nearest))[:, None], nearest), weights)
    parts = []
    for columns, rows in levels:
        for row, column in np.ndindex(rows, columns):
            away = np.abs(places * [columns, rows] - [column + 0.5, row + 0.5])
            share = (np.maximum(1 - away, 0) if overlap else away < 0.5).prod(axis=1)
            parts.append((codes * share[:, None]).max(axis=0, initial=0))
    return np.array(parts)


LEVELS = st.lists(st.tuples(st.integers(1, 8), st.integers(1, 8)), min_size=1, max_size=3)


@given(st.integers(0, 80), LEVELS, st.booleans())
def test_equals_the_plain_statement(count, levels, overlap):
    found = pool(*scattered(count), words=WORDS, levels=levels, overlap=overlap, mirror=False)
    expected = plain_pool(*scattered(count), levels, overlap)
    np.testing.assert_allclose(found, expected.ravel(), atol=1e-5)


@given(st.integers(0, 80), LEVELS, st.booleans())
def test_mirroring_adds_the_code_of_the_mirror_image(count, levels, overlap):
    nearest, weights, places = scattered(count)
    flipped = (nearest + WORDS // 2) % WORDS, weights, np.abs(places - [1, 0])
    both = sum(plain_pool(*each, levels, overlap) for each in (scattered(count), flipped))
    found = pool(*scattered(count), words=WORDS, levels=levels, overlap=overlap, mirror=True)
    np.testing.assert_allclose(found, both[:, : WORDS // 2].ravel(), atol=1e-5)
