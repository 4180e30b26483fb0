import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import convolve1d

from vmmr.data.clutter import draw_clutter
from vmmr.data.demo import design, draw_crop
from vmmr.features.dense_sift import MIRROR, SCALE, DenseSift, smooth, textured


def sift(step=5, sizes=(4, 6), root=True, contrast=0.005, engine="native"):
    return DenseSift(step, sizes, root, contrast, engine)


def vehicle(width=120):
    crop = draw_crop(design(1), np.random.default_rng(0), width=width)
    return cv2.cvtColor(crop, cv2.COLOR_BGR2GRAY)


def plain_sift(grey, step, size, offset, root):
    dy, dx = np.gradient(smooth(grey.astype(np.float32), size).astype(float))
    eighths = np.arctan2(dy, dx) * 4 / np.pi
    distance = np.abs((eighths[..., None] - np.arange(8) + 4) % 8 - 4)
    planes = np.hypot(dx, dy)[..., None] * np.maximum(1 - distance, 0)
    taps = np.arange(1 - size, size)
    for axis in (0, 1):
        planes = convolve1d(planes, 1 - np.abs(taps) / size, axis, mode="nearest")
    window = [np.exp(-0.5 * ((taps / size - (i - 1.5)) / 1.5) ** 2).mean() for i in range(4)]
    bins = np.array(
        [
            planes[y : y + 4 * size : size, x : x + 4 * size : size]
            for y in range(offset, grey.shape[0] - 3 * size, step)
            for x in range(offset, grey.shape[1] - 3 * size, step)
        ]
    )
    raw = (bins * np.outer(window, window)[..., None]).reshape(-1, 128)
    clamped = np.minimum(raw / np.linalg.norm(raw, axis=1, keepdims=True), 0.2)
    clamped = np.sqrt(clamped) if root else clamped
    return np.minimum(SCALE * clamped / np.linalg.norm(clamped, axis=1, keepdims=True), 127)


@given(
    height=st.integers(30, 70),
    width=st.integers(30, 70),
    step=st.integers(1, 40),
    sizes=st.lists(st.integers(2, 9), min_size=1, max_size=3),
    root=st.booleans(),
)
def test_equals_the_plain_statement(height, width, step, sizes, root):
    grey = np.random.default_rng(height).integers(0, 256, (height, width), np.uint8)
    extractor = sift(step, sizes, root, contrast=0)
    plain = [plain_sift(grey, step, s, 3 * (max(sizes) - s) // 2, root) for s in sizes]
    found = extractor.describe(grey)
    assert len(found) == len(extractor.centres(height, width))
    np.testing.assert_allclose(found, np.concatenate(plain), atol=1.5)


def test_the_largest_bins_do_not_overflow_on_the_strongest_edges():
    stripes = np.tile(np.repeat(np.array([0, 255], np.uint8), 12), (400, 20))
    found = sift(20, [24], root=False, contrast=0).describe(stripes)
    np.testing.assert_allclose(found, plain_sift(stripes, 20, 24, 0, root=False), atol=1.5)


def test_all_sizes_share_their_centres():
    centres = sift().centres(300, 300)
    assert len(centres) == 2 * 57 * 57
    np.testing.assert_array_equal(centres[: 57 * 57], centres[57 * 57 :])
    np.testing.assert_array_equal(centres[[0, 1, -1]], [[9, 9], [14, 9], [289, 289]])


def test_a_mirrored_patch_has_the_permuted_descriptor():
    patch = np.ascontiguousarray(vehicle()[40:59, 30:49])
    extractor = sift(sizes=[6])
    original, mirrored = extractor.describe(patch), extractor.describe(patch[:, ::-1])
    assert original.any()
    np.testing.assert_allclose(mirrored.astype(int), original[:, MIRROR], atol=1)


def test_flat_patches_are_zero_and_are_left_out():
    grey = np.full((60, 120), 90, np.uint8)
    grey[:, 90:] = np.random.default_rng(0).integers(0, 256, (60, 30))
    extractor = sift()
    every, centres = extractor.describe(grey), extractor.centres(60, 120)
    used = every.any(axis=1)
    kept, places = textured(every.copy(), centres, 60, 120)
    np.testing.assert_array_equal(kept, every[used])
    np.testing.assert_allclose(places, (centres[used] + 0.5) / (120, 60), rtol=1e-6)
    assert places[:, 0].min() > 0.6


@given(st.integers(0, 400))
def test_products_of_descriptors_fit_in_sixteen_bits(number):
    found = sift(contrast=0).describe(draw_clutter(number)[:64, :64]).astype(int)
    assert found.max() <= 127
    assert (found**2).sum(axis=1).max() < 2**16


@pytest.mark.vlfeat
@pytest.mark.parametrize("root", [False, True])
@pytest.mark.parametrize(("step", "sizes"), [(5, (4, 6)), (3, (5, 8))])
def test_agrees_with_vlfeat(step, sizes, root):
    from cyvlfeat.sift import dsift

    grey = vehicle(width=300)
    native = sift(step, sizes, root).describe(grey).astype(float)
    theirs = sift(step, sizes, root, engine="vlfeat").describe(grey).astype(float)
    assert (native.any(axis=1) == theirs.any(axis=1)).mean() > 0.995
    both = native.any(axis=1) & theirs.any(axis=1)
    a, b = native[both], theirs[both]
    assert ((a * b).sum(1) / np.linalg.norm(a, axis=1) / np.linalg.norm(b, axis=1)).mean() > 0.999
    frames = dsift(grey, step=step, size=sizes[-1])[0]
    centres = sift(step, sizes).centres(*grey.shape)
    np.testing.assert_array_equal(centres[-len(frames) :], frames[:, ::-1])
