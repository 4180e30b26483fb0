import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from vmmr.features.kd_tree import KdTree
from vmmr.features.search import Cells, Exact


def plain_nearest(descriptors, words, k):
    """Distances are compared in whole units of two, as sixteen bits allow."""
    x, w = descriptors.astype(int), words.astype(int)
    return np.argsort((w * w).sum(axis=1) // 2 - x @ w.T, axis=1, kind="stable")[:, :k]


def recall(found, truth):
    return (found[:, :, None] == truth[:, None, :]).any(axis=1).mean()


@given(count=st.integers(0, 40), words=st.integers(1, 70), k=st.integers(1, 20))
def test_exact_equals_the_plain_statement(descriptors, count, words, k):
    x, w, k = descriptors[:count], descriptors[30 : 30 + words], min(k, words)
    np.testing.assert_array_equal(Exact(w).nearest(x, k), plain_nearest(x, w, k))


def test_exact_finds_the_true_distances_even_at_the_extremes():
    spikes = np.repeat(np.eye(32, dtype=np.uint8), 4, axis=1) * 127
    points = np.concatenate([spikes, np.full((1, 128), 22, np.uint8), np.zeros((1, 128), np.uint8)])
    distances = cdist(points, points, "sqeuclidean")
    found = Exact(points).nearest(points, len(points))
    np.testing.assert_allclose(np.take_along_axis(distances, found, 1), np.sort(distances), atol=1)


@given(comparisons=st.integers(5, 50))
def test_cells_are_exact_among_their_candidates(descriptors, codebook, comparisons):
    x, candidates = descriptors[:60], np.sort(codebook.ranking[:, :comparisons])
    found = Cells(codebook.words, codebook.centres, candidates).nearest(x, 5)
    for row, cell in enumerate(plain_nearest(x, codebook.centres, 1)[:, 0]):
        listed = candidates[cell]
        expected = listed[plain_nearest(x[row : row + 1], codebook.words[listed], 5)[0]]
        np.testing.assert_array_equal(found[row], expected)


def test_cells_find_more_than_a_kd_tree_at_the_same_limit(descriptors, codebook):
    x, words = descriptors[:1000], codebook.words
    truth = plain_nearest(x, words, 5)
    cells = Cells(words, codebook.centres, codebook.ranking[:, :50]).nearest(x, 5)
    assert recall(cells, truth) > recall(KdTree(words, 50).nearest(x, 5), truth) > 0.4


@given(words=st.integers(1, 70), k=st.integers(1, 20))
def test_a_kd_tree_without_a_limit_is_exact(descriptors, words, k):
    x, w, k = descriptors[:20], descriptors[30 : 30 + words], min(k, words)
    expected = np.argsort(cdist(x, w, "sqeuclidean"), axis=1, kind="stable")[:, :k]
    np.testing.assert_array_equal(KdTree(w, 1000).nearest(x, k), expected)


@pytest.mark.vlfeat
@pytest.mark.parametrize("comparisons", [20, 100])
def test_a_kd_tree_finds_as_much_as_vlfeats(descriptors, codebook, comparisons):
    from benchmarks.vlfeat_stack import KdForest

    x, words = descriptors[:1000], codebook.words
    truth, ours = plain_nearest(x, words, 5), KdTree(words, comparisons).nearest(x, 5)
    assert recall(ours, truth) >= recall(KdForest(words, comparisons)(x, 5), truth) - 0.02


@pytest.mark.parametrize(("words", "k"), [(2, 2), (8, 8), (40, 32)])
def test_a_kd_tree_gives_k_distinct_words_however_tight_the_limit(descriptors, words, k):
    tree = KdTree(descriptors[:words], k)
    assert all(len(set(row) & set(range(words))) == k for row in tree.nearest(descriptors[:99], k))
    assert tree.nearest(descriptors[:0], k).shape == (0, k)
