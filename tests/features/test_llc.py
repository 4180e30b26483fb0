import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from vmmr.features.llc import llc_weights
from vmmr.features.search import Exact


def plain_weights(descriptors, words, nearest, ridge):
    shifted = words[nearest].astype(float) - descriptors[:, None]
    local = shifted @ shifted.transpose(0, 2, 1)
    local += ridge * np.trace(local, axis1=1, axis2=2)[:, None, None] * np.eye(nearest.shape[1])
    weights = np.linalg.solve(local, np.ones((*nearest.shape, 1)))[..., 0]
    return weights / weights.sum(axis=1, keepdims=True)


@given(count=st.integers(0, 200), k=st.integers(1, 32), ridge=st.sampled_from([1e-4, 0.02, 3.0]))
def test_equals_the_plain_statement(descriptors, codebook, count, k, ridge):
    x, words = descriptors[:count], codebook.words
    nearest = Exact(words).nearest(x, k)
    found = llc_weights(x, words, nearest, ridge)
    np.testing.assert_allclose(found, plain_weights(x, words, nearest, ridge), atol=2e-3)
    np.testing.assert_allclose(found.sum(axis=1), 1, atol=1e-5)


def test_a_descriptor_that_is_a_word_is_that_word(codebook):
    x = codebook.words[:50]
    weights = llc_weights(x, codebook.words, Exact(codebook.words).nearest(x, 5), 1e-5)
    np.testing.assert_allclose(weights[:, 0], 1, atol=0.01)


def test_identical_words_share_the_weight(descriptors):
    words = np.repeat(descriptors[:1], 4, axis=0)
    weights = llc_weights(descriptors[:2], words, Exact(words).nearest(descriptors[:2], 4), 1e-4)
    np.testing.assert_allclose(weights, 0.25, atol=1e-3)
