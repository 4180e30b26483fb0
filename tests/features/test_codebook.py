import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans

from vmmr.features.codebook import learn_codebook
from vmmr.features.dense_sift import MIRROR


def test_is_as_good_as_exact_k_means(descriptors):
    sample = descriptors[:8000]
    words = learn_codebook(sample, words=400, mirror=False, iterations=16, seed=0).words
    exact = KMeans(400, init="random", n_init=1, max_iter=16, random_state=0).fit(sample)
    assert cdist(sample, words, "sqeuclidean").min(axis=1).sum() < 1.02 * exact.inertia_


def test_mirrored_words_come_in_pairs(codebook):
    np.testing.assert_array_equal(codebook.words[500:], codebook.words[:500, MIRROR])


def test_each_cell_ranks_every_word_once(codebook):
    assert (np.sort(codebook.ranking) == np.arange(1000)).all()


def test_threads_change_nothing_and_the_seed_does(descriptors, codebook):
    options = {"words": 1000, "mirror": True, "iterations": 6, "threads": 3}
    again = learn_codebook(descriptors[1000:], seed=0, **options)
    np.testing.assert_array_equal(again.words, codebook.words)
    np.testing.assert_array_equal(again.ranking, codebook.ranking)
    assert (learn_codebook(descriptors[1000:], seed=1, **options).words != again.words).any()


@pytest.mark.parametrize(("mirror", "expected"), [(False, 3), (True, 6)])
def test_few_distinct_descriptors_give_a_smaller_codebook(descriptors, mirror, expected):
    sample = np.tile(descriptors[:3], (50, 1))
    codebook = learn_codebook(sample, words=100, mirror=mirror, iterations=3, seed=0)
    assert len(codebook.words) == expected
    assert cdist(descriptors[:3], codebook.words).min(axis=1).max() == 0
