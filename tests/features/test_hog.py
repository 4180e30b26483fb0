import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vmmr.data.clutter import draw_clutter
from vmmr.features.background import Whitener, estimate_background
from vmmr.features.hog import MIRROR, OUTSIDE, SCALE, as_cells, hog, hog_planes


def plain_hog(grey, cell, floor):
    rows, columns = (max((side + cell // 2) // cell, 1) for side in grey.shape)
    image = grey.astype(float)
    dx, dy = image[1:-1, 2:] - image[1:-1, :-2], image[2:, 1:-1] - image[:-2, 1:-1]
    y, x = np.indices(dx.shape) + 1
    ties = np.where((x + y) % 2 == 0, -1e-3, 1e-3) * (dx == 0)
    direction = np.rint(np.degrees(np.arctan2(dy, dx + ties)) / 20).astype(int) % 18
    down = np.maximum(1 - abs((y[..., None] + 0.5) / cell - 0.5 - np.arange(rows)), 0)
    across = np.maximum(1 - abs((x[..., None] + 0.5) / cell - 0.5 - np.arange(columns)), 0)
    strong = np.hypot(dx, dy)[..., None] * np.eye(18)[direction]
    votes = np.einsum("yxr,yxc,yxk->rck", down, across, strong, optimize=True)
    votes = np.concatenate([votes, votes[..., :9] + votes[..., 9:]], axis=2)
    energy = np.pad((votes[..., 18:] ** 2).sum(axis=2), 1, "edge")
    blocks = energy[:-1, :-1] + energy[:-1, 1:] + energy[1:, :-1] + energy[1:, 1:]
    gains = (blocks + (floor * cell**2) ** 2 + 1e-4) ** -0.5
    four = np.array([gains[:-1, :-1], gains[:-1, 1:], gains[1:, :-1], gains[1:, 1:]])
    clamped = np.minimum(four[..., None] * votes, 0.2)
    texture = np.moveaxis(clamped[..., 18:].sum(axis=3), 0, 2) / 18**0.5
    return np.concatenate([clamped.sum(axis=0) / 2, texture], axis=2)


@given(
    height=st.integers(1, 50),
    width=st.integers(1, 90),
    cell=st.integers(4, 8),
    floor=st.sampled_from([0.0, 4.0]),
    number=st.integers(0, 20),
)
def test_it_is_the_plain_definition_at_any_size(height, width, cell, floor, number):
    grey = draw_clutter(number)[:height, :width]
    found = hog(grey, cell, floor=floor)
    np.testing.assert_allclose(found[..., :31], SCALE * plain_hog(grey, cell, floor), atol=0.51)
    assert found.max() < 128
    assert not found[..., OUTSIDE].any()


def test_a_mirror_image_has_the_mirrored_cells():
    grey = draw_clutter(7)
    mirrored = hog(grey[:, ::-1], 8, floor=4.0)[:, ::-1][..., MIRROR]
    np.testing.assert_allclose(mirrored, hog(grey, 8, floor=4.0), atol=1)


def test_padding_says_only_that_it_is_outside():
    cells = as_cells(hog_planes(draw_clutter(7), 8, 4.0, 2, 3))
    np.testing.assert_array_equal(cells[2:-3, 2:-3], hog(draw_clutter(7), 8, floor=4.0))
    cells[2:-3, 2:-3] = cells[0, 0]
    assert cells[..., OUTSIDE].all()
    assert not cells[..., :OUTSIDE].any()


@pytest.mark.vlfeat
@pytest.mark.parametrize("cell", [4, 5, 8])
def test_it_is_vlfeats(cell):
    """But for gradients straight up, which VLFeat gives all to one of the two nearest bins."""
    from cyvlfeat.hog import hog as theirs

    photo = draw_clutter(7)[:201, :150]
    ours, expected = hog(photo, cell, floor=0.0)[..., :31] / SCALE, theirs(np.float32(photo), cell)
    assert np.vdot(ours, expected) > 0.96 * np.linalg.norm(ours) * np.linalg.norm(expected)
    # Columns that take turns in pairs between odd and even grey levels have no such gradient.
    untied = photo & 254 | (np.arange(150, dtype=np.uint8) // 2 & 1)
    ours = hog(untied, cell, floor=0.0)[..., :31] / SCALE
    np.testing.assert_allclose(ours, theirs(np.float32(untied), cell), atol=0.6 / SCALE)


@pytest.fixture(scope="module")
def maps():
    """With their mirror images, which the statistics assume."""
    found = [hog(draw_clutter(n)[: 90 + 9 * n], 8, floor=4.0) for n in range(2, 8)]
    return found + [cells[:, ::-1][..., MIRROR] for cells in found]


def test_the_covariance_is_that_of_all_windows(maps):
    background = estimate_background(maps[:6], 4)
    mean = np.concatenate([cells.reshape(-1, 32) for cells in maps]).mean(axis=0) / SCALE
    np.testing.assert_allclose(background.mean, mean, atol=1e-6)
    # Every window that touches a picture, with the mean beyond its edge.
    padded = [np.pad(cells / SCALE - mean, ((2, 2), (3, 3), (0, 0))) for cells in maps]
    views = (np.lib.stride_tricks.sliding_window_view(cells, (3, 4, 32)) for cells in padded)
    windows = np.concatenate([view.reshape(-1, 3 * 4 * 32) for view in views])
    direct = windows.T @ windows / sum(cells[..., 0].size for cells in maps)
    np.testing.assert_allclose(background.covariance(3, 4), direct, atol=1e-6)


def test_discriminants_solve_the_lda_equation(maps):
    background = estimate_background(maps, 3)
    whitener = Whitener(background, 3, 2, 0.01)
    windows = np.array([cells[4:7, 5:7].ravel() for cells in maps])
    centred = windows / SCALE - np.tile(background.mean, 6)
    weights = np.linalg.solve(background.covariance(3, 2) + 0.01 * np.eye(192), centred.T).T
    np.testing.assert_allclose(whitener.discriminants(windows), weights, atol=1e-3)
    white = whitener.whiten(windows)
    np.testing.assert_allclose(white @ white.T, centred @ weights.T, atol=1e-2)
