import dataclasses

import numpy as np
import pytest

from tests.detect.made import car_park
from vmmr.data.clutter import draw_clutter
from vmmr.detect.design import design
from vmmr.detect.dpm import DpmDetector
from vmmr.detect.frames import Frame
from vmmr.detect.overlap import iou
from vmmr.detect.pyramid import OCTAVE, cell_size
from vmmr.detect.training import train_dpm


def train(parks, *, threads=1, components=None, parts=4):
    """Only the first vehicle of each frame has a box."""
    frames = [Frame(grey, 1.0, boxes[:1], np.empty((0, 4))) for grey, boxes in parks]
    designs = design(
        np.concatenate([f.boxes for f in frames]), components=components, smallest=None
    )
    usual = parks[0][0].size ** 0.5
    options = {"usual": usual, "parts": parts, "cost": 0.04, "seed": 0, "threads": threads}
    return train_dpm(frames, [""] * len(frames), designs, **options)


def detector(dpm, cascade=True):
    return DpmDetector(dpm, clahe=False, median=0, cascade=cascade)


@pytest.fixture(scope="module")
def parks():
    rng = np.random.default_rng(0)
    return [car_park(rng, 3) for _ in range(40)]


@pytest.fixture(scope="module")
def dpm(parks):
    return train(parks[:30])


@pytest.mark.parametrize("cascade", [True, False])
def test_it_finds_all_vehicles_though_two_in_three_had_no_box(dpm, parks, cascade):
    found = [detector(dpm, cascade)(grey).above(0.25).boxes for grey, _ in parks[30:]]
    pairs = zip(parks[30:], found, strict=True)
    overlaps = np.concatenate(
        [iou(boxes, ours).max(axis=1, initial=0) for (_, boxes), ours in pairs]
    )
    assert (overlaps >= 0.7).sum() >= 28
    assert sum(map(len, found)) <= 31


def test_it_finds_nothing_where_there_is_nothing(dpm):
    rng = np.random.default_rng(0)
    frames = [draw_clutter(n) for n in range(100, 130)]
    frames += [rng.integers(0, 256, shape, np.uint8) for shape in ((1, 1), (2, 900), (900, 3))]
    assert not any(len(detector(dpm)(frame).above(0.25).boxes) for frame in frames)


def test_a_frame_in_more_pixels_gives_the_same_boxes(dpm, parks):
    grey, boxes = parks[35]
    found = detector(dpm)(grey.repeat(4, axis=0).repeat(4, axis=1)).above(0.25).boxes
    assert (iou(4 * boxes, found).max(axis=1) >= 0.7).all()


@pytest.mark.slow
def test_threads_change_nothing(dpm, parks):
    np.testing.assert_equal(
        dataclasses.astuple(train(parks[:30], threads=3)), dataclasses.astuple(dpm)
    )


@pytest.mark.slow
def test_more_components_than_the_boxes_can_fill_and_one_frame_over_and_over(parks):
    for few, components in ((parks[:10], 12), (parks[:1] * 10, None)):
        dpm = train(
            [(grey[:, :320].copy(), boxes) for grey, boxes in few], components=components, parts=2
        )
        grey, boxes = parks[0]
        assert dpm.is_consistent()
        assert iou(detector(dpm)(grey[:, :320]).boxes[:1], boxes[:1]).item() >= 0.7


def test_shapes_and_sizes_follow_the_boxes():
    rng = np.random.default_rng(0)
    sizes, aspects = 2 ** rng.uniform(4.7, 8.5, 1500), rng.choice([0.5, 2], 1500)
    boxes = np.c_[np.zeros((1500, 2)), sizes * aspects**0.5, sizes / aspects**0.5]
    designs = design(boxes, components=None, smallest=None)
    assert {np.sign(each.shape[0] - each.shape[1]) for each in designs} == {-1, 1}
    sides = np.array([np.sqrt(np.prod(np.subtract(each.shape, 2))) for each in designs])
    searched = sides[:, None] * cell_size(np.array([each.levels for each in designs]))
    assert 17 < searched.min() < sizes.min()
    assert searched[sides < 7, 1].min() > searched[sides > 7, 0].max(), "no size falls between"
    (large,) = design(boxes[(sizes > 200) & (aspects > 1)], components=1, smallest=None)
    assert 135 < 80**0.5 * cell_size(large.levels[0]) < 170


def test_a_reduced_frame_has_the_same_pyramid(parks):
    frame = Frame(parks[0][0], 1.0, np.empty((0, 4)), np.empty((0, 4)))
    reduced = frame.reduced(27)
    assert reduced.grey.size == frame.grey.size // 4
    np.testing.assert_array_equal(reduced.pyramid()[27 - OCTAVE], frame.pyramid()[27 - OCTAVE])
