import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.ensemble import RandomForestClassifier

from vmmr.classify.codes import quantise
from vmmr.classify.forest import Forest, fit_forest
from vmmr.config.reading import build
from vmmr.data.clutter import draw_clutter
from vmmr.features.background import Whitener, estimate_background
from vmmr.features.codebook import learn_codebook
from vmmr.features.exemplar_lda import Exemplars, Windows
from vmmr.features.hog import MIRROR, SCALE, hog
from vmmr.features.views import find_views
from vmmr.methods.bow import WordCounter
from vmmr.methods.describer import Describer
from vmmr.methods.hog_code import HogCoder, pictures
from vmmr.methods.subclasses import split_classes

SIDE = 9
code_of = HogCoder(build({"method": "hog_forest", "hog.size": 8 * SIDE}))


@pytest.fixture(scope="module")
def codes():
    return np.array([code_of(draw_clutter(number)) for number in range(2, 30)])


@given(count=st.integers(1, 4), size=st.integers(1, 5), shift=st.integers(0, 3))
def test_scores_are_those_of_each_lda_solved_alone(codes, count, size, shift):
    cells, windows = pictures(codes, SIDE), Windows(SIDE, count, size, shift)
    background = estimate_background(2 * cells, size)
    means = np.float32([cells[:5].mean(axis=0), cells[5:9].mean(axis=0)])
    exemplars = Exemplars.of(means, windows, Whitener(background, size, size, 0.05))
    found = exemplars(codes[-1:], windows).reshape(2, count**2, 2)

    covariance = background.covariance(size, size) + 0.05 * np.eye(32 * size**2)

    def centred(picture, y, x):
        return (2 * picture[y : y + size, x : x + size] / SCALE - background.mean).ravel()

    for number, (y, x) in enumerate(windows.corners):
        weights = np.linalg.solve(covariance, np.transpose([centred(m, y, x) for m in means]))
        places = np.clip(
            [(y + a, x + b) for a in (-shift, 0, shift) for b in (-shift, 0, shift)], 0, SIDE - size
        )
        for face, picture in enumerate((cells[-1], cells[-1][:, ::-1, MIRROR])):
            best = np.max([centred(picture, *place) @ weights for place in places], axis=0)
            np.testing.assert_allclose(found[face, number], best, atol=0.02 * size, rtol=0.02)


@given(pool=st.integers(1, 4), size=st.integers(32, 100))
def test_a_code_is_half_the_mean_of_its_cells(pool, size):
    values = {"hog.size": size, "lda.pool": pool, "lda.window": 1, "preprocess.gamma": 1}
    settings, grey = build(values | {"method": "exemplar_lda"}), draw_clutter(7)[:size, :size]
    side = settings.cells
    cells = hog(grey, 8, floor=1.0)[: side * pool, : side * pool]
    means = cells.reshape(side, pool, side, pool, 32).mean(axis=(1, 3))
    np.testing.assert_array_equal(pictures(HogCoder(settings)(grey)[None], side)[0], means // 2)


def test_the_windows_cover_the_picture_and_overlap():
    corners = Windows(28, 4, 10, 0).corners
    assert sorted(set(corners.flat)) == [0, 6, 12, 18]
    assert len(set(map(tuple, corners))) == 16


def test_a_view_and_its_mirror_image_are_one():
    rng = np.random.default_rng(0)
    truth, turned = np.arange(90) % 3, rng.integers(2, size=90)
    looks = rng.normal(size=(3, 40))[truth] + 0.5 * rng.normal(size=(90, 40))
    looks = np.where(turned[:, None], looks[:, ::-1], looks).astype(np.float32)
    view, facing = find_views(np.stack([looks, looks[:, ::-1]], axis=1), 3, rng)
    assert len(set(zip(truth, view, facing ^ turned, strict=True))) == len(set(view)) == 3


def test_given_views_are_kept_and_the_other_rows_are_clustered(codes):
    targets = np.r_[[0] * 25, 1, 1, -1]
    given = ["Side", *[""] * 24, "side", "rear", ""]
    found = split_classes(codes, targets, given, side=SIDE, views=5, seed=0)
    assert found.classes.tolist() == [0, 0, 0, 1, 1]
    assert [name.lower() for name in found.views] == ["", "", "side", "rear", "side"]
    assert found.of_row[[0, 25, 26, 27]].tolist() == [2, 4, 3, -1]


@pytest.mark.parametrize("mirror", [False, True])
def test_a_bag_of_words_counts_the_nearest(mirror):
    settings = build({"method": "bow", "encoding.search": "exact", "codebook.mirror": mirror})
    described = Describer(settings)(draw_clutter(5))
    codebook = learn_codebook(described[0], words=40, mirror=mirror, iterations=2, seed=0)
    words = codebook.words.astype(float)
    counts = np.bincount(
        ((words**2).sum(axis=1) - 2.0 * described[0] @ words.T).argmin(axis=1), minlength=40
    )
    counts = counts[:20] + counts[20:] if mirror else counts
    np.testing.assert_array_equal(
        WordCounter(settings, codebook)(described), quantise(np.float32(counts) ** 0.5)
    )


def test_the_forest_is_as_good_as_scikit_learns():
    rng = np.random.default_rng(0)
    codes = rng.integers(64, size=(1500, 16), dtype=np.uint8)
    targets = (codes[:, 0] > 40) + (codes[:, 1] > codes[:, 2]).astype(int)
    options = {"classes": 3, "trees": 40, "seed": 0}
    forest = fit_forest(codes.T.copy(), targets, np.arange(1000), **options)
    peer = RandomForestClassifier(40, random_state=0).fit(codes[:1000], targets[:1000])
    assert (forest(codes[:1000]).argmax(axis=1) == targets[:1000]).all()
    assert (forest(codes[1000:]).argmax(axis=1) == targets[1000:]).mean() >= peer.score(
        codes[1000:], targets[1000:]
    ) - 0.02
    again = fit_forest(codes.T.copy(), targets, np.arange(1000), **options, threads=3)
    np.testing.assert_array_equal(again.nodes, forest.nodes)
    assert forest.fits(3, 16)
    assert not forest.fits(3, 8)
    assert not Forest(3, forest.roots, forest.nodes * np.int32([1, 1, 0])).fits(3, 16)


def test_rows_that_cannot_be_told_apart_end_in_a_leaf():
    forest = fit_forest(
        np.zeros((9, 6), np.uint8), np.arange(6) % 2, np.arange(6), classes=2, trees=5, seed=0
    )
    assert len(forest.nodes) == 5
