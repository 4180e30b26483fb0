import dataclasses

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import correlate

from tests.detect.made import random_filters
from vmmr.data.clutter import draw_clutter
from vmmr.detect.overlap import iou
from vmmr.detect.pyramid import OCTAVE, OVERHANG, PAD, REACH, Pyramid, cell_size
from vmmr.detect.search import Search
from vmmr.features.hog import SCALE, as_cells


def responses(planes, window):
    return correlate(as_cells(planes) / SCALE, window.astype(float), "valid")[..., 0]


def distance_transform(scores, costs):
    """At each place, the best of the scores nearby, less the cost of moving there."""
    best = np.full_like(scores, -np.inf)
    for dy, dx in np.ndindex(2 * REACH + 1, 2 * REACH + 1):
        dy, dx = dy - REACH, dx - REACH
        moved = np.roll(scores, (-dy, -dx), axis=(0, 1)) - costs @ (dy, dx, dy * dy, dx * dx)
        best = np.maximum(best, moved)
    return best


def plain_scores(pairs, pyramid, level, c):
    """Equation 8 of the DPM paper, for every place of one component on one level."""
    root, parts = pairs.windows(c, pairs.weights[c])
    rows, columns = np.array(pyramid[level].shape[::2]) - 2 * PAD - 8 - root.shape[:2]
    y, x = np.mgrid[-OVERHANG : rows + OVERHANG + 1, -OVERHANG : columns + OVERHANG + 1]
    scores = responses(pyramid[level], root)[PAD + y, PAD + x] + pairs.bias[c]
    for part, (top, left), costs in zip(parts, pairs.anchors[c], pairs.costs[c], strict=True):
        spread = distance_transform(responses(pyramid[level - OCTAVE], part), costs)
        scores += spread[PAD + 2 * y + top, PAD + 2 * x + left]
    return scores.ravel()


@settings(max_examples=8)
@given(seed=st.integers(0, 99), height=st.integers(1, 120), width=st.integers(1, 150))
def test_every_placement_scores_as_the_plain_definition(seed, height, width):
    search = Search(random_filters(np.random.default_rng(seed)))
    pyramid = Pyramid(draw_clutter(seed)[:height, :width], 1.0)
    found = search.everywhere(pyramid)
    for level in set(found.levels.tolist()):
        for c in range(4 if level <= 22 else 2):
            ours = found.scores[(found.levels == level) & (found.places[:, 0] == c)]
            np.testing.assert_allclose(
                ours, plain_scores(search.pairs, pyramid, level, c), atol=1e-3
            )


@pytest.fixture(scope="module")
def placed():
    filters, pyramid = random_filters(np.random.default_rng(0)), Pyramid(draw_clutter(7), 1.0)
    return filters, pyramid, Search(filters).everywhere(pyramid)


def test_a_score_is_linear_in_the_features_and_the_moves(placed):
    filters, pyramid, found = placed
    search, found = Search(filters), found.take(np.arange(0, len(found.levels), 37))
    pairs, c, moves = search.pairs, found.places[:, 0], found.moves
    appearance = (search.features(pyramid, found) * pairs.weights[c]).sum(axis=1) / SCALE
    paid = (np.concatenate([moves, moves**2], axis=2) * pairs.costs[c]).sum(axis=(1, 2))
    assert moves.any()
    np.testing.assert_allclose(found.scores, appearance - paid + pairs.bias[c], atol=1e-3)


def test_a_sure_root_outdoes_only_the_weak_ones_on_its_own_vehicle(placed):
    filters, pyramid, found = placed
    roots = found.stages[:, 0]
    lift = np.float32(0.01 - roots.max())
    search = Search(dataclasses.replace(filters, bias=filters.bias + lift))
    boxes = search.boxes(found)
    beaten = (iou(boxes, boxes[roots.argmax()])[:, 0] > 0.4) & (roots < roots.max() - 0.4)
    assert beaten.sum() > 10
    np.testing.assert_array_equal(search.everywhere(pyramid).places, found.places[~beaten])


def test_the_cascade_keeps_exactly_what_passes_every_gate(placed):
    filters, pyramid, found = placed
    gates = [np.quantile(found.stages[found.components == c], 0.6, axis=0) for c in (0, 1)]
    search = Search(dataclasses.replace(filters, gates=np.float32(gates)))
    passes = found.stages >= np.float32(gates)[found.components]
    assert 0 < passes.all(axis=1).sum() < passes[:, -1].sum()
    for cascade, kept in ((True, passes.all(axis=1)), (False, passes[:, -1])):
        for ours, expected in zip(search.everywhere(pyramid, cascade=cascade), found, strict=True):
            np.testing.assert_array_equal(ours, expected[kept])


def test_a_mirrored_component_scores_the_mirror_image_alike(placed):
    filters, _, found = placed
    other = Search(filters).everywhere(Pyramid(draw_clutter(7)[:, ::-1].copy(), 1.0))
    for c in range(4):  # level 20 has cells of 16 pixels, which divide the picture evenly
        ours = found.scores[(found.levels == 20) & (found.places[:, 0] == c)]
        theirs = other.scores[(other.levels == 20) & (other.places[:, 0] == c ^ 1)]
        np.testing.assert_allclose(np.sort(ours), np.sort(theirs), atol=0.01)


def test_placements_near_a_box_are_among_all_and_on_it(placed):
    filters, pyramid, found = placed
    search, box = Search(filters), np.array([[0, 60, 5 * cell_size(23), 60 + 3 * cell_size(23)]])
    near = search.near(pyramid, box, 0.6)
    every = dict(zip(map(tuple, np.c_[found.levels, found.places]), found.scores, strict=True))
    assert [every[tuple(key)] for key in np.c_[near.levels, near.places]] == list(near.scores)
    overlaps = iou(search.boxes(near), box)
    assert overlaps.min() >= 0.6
    assert overlaps.max() == iou(search.boxes(found), box).max()
