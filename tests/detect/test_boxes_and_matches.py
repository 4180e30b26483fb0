import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vmmr.data.scenes import Scene
from vmmr.detect.labelling import boxed, main_vehicle
from vmmr.detect.matching import FALSE, NEITHER, Detections, average_precision, match
from vmmr.detect.overlap import covered, iou, moved, offsets, suppress

corners, lengths = st.integers(0, 20), st.integers(1, 12)
box = st.builds(lambda x, y, w, h: (x, y, x + w, y + h), corners, corners, lengths, lengths)
boxes = st.lists(box, min_size=1, max_size=12).map(lambda found: np.array(found, float))


def pixels(box):
    x1, y1, x2, y2 = map(int, box)
    return {(x, y) for x in range(x1, x2) for y in range(y1, y2)}


@given(box, box)
def test_overlaps_count_pixels(a, b):
    shared = len(pixels(a) & pixels(b))
    assert iou([a], [b]).item() == pytest.approx(shared / len(pixels(a) | pixels(b)))
    assert covered([a], [b]).item() == pytest.approx(shared / len(pixels(a)))


@given(boxes)
def test_offsets_lead_to_their_targets(found):
    np.testing.assert_allclose(moved(found, offsets(found, found[::-1])), found[::-1], atol=1e-9)


@given(boxes, st.floats(0.1, 0.8))
def test_suppression_is_greedy(found, limit):
    kept, leaders = [], []
    for i, overlaps in enumerate(iou(found, found)):
        leaders.append(next((k for k in kept if overlaps[k] > limit), i))
        kept += [i] * (leaders[-1] == i)
    assert suppress(found, limit, 99).tolist() == leaders


def test_a_vehicle_is_found_once_and_a_crowd_counts_neither_way():
    truth, crowd = [(0, 0, 10, 10), (20, 0, 30, 10)], [(50, 0, 90, 40)]
    found = np.array([(0, 0, 10, 9), (0, 0, 10, 10), (55, 5, 65, 15), (26, 0, 36, 10)])
    assert match(found, truth, crowd).tolist() == [0, FALSE, NEITHER, FALSE]
    assert match(found[:0], truth, []).size == 0
    assert match(found, [], []).tolist() == [FALSE] * 4


def test_average_precision_by_hand():
    matches = np.array([0, FALSE, NEITHER, FALSE, 1, 2])
    confidence = np.linspace(1, 0.1, 6)
    assert average_precision(confidence, matches, 4) == pytest.approx((1 + 0.6 + 0.6) / 4)
    assert average_precision(confidence[::-1], matches[::-1], 4) == pytest.approx(0.55)
    assert average_precision(confidence[:0], matches[:0], 4) == 0


def seen(*rows):
    return Detections(np.array(rows, int).reshape(-1, 5)[:, :4], np.array([r[4] for r in rows]))


MAIN, BESIDE, FAR = (200, 100, 500, 400), (520, 150, 630, 300), (50, 20, 90, 50)


def test_the_label_goes_to_the_largest_vehicle_and_not_the_surest():
    found = seen((*FAR, 0.99), (*BESIDE, 0.95), (*MAIN, 0.9), (0, 0, 600, 450, 0.3))
    assert main_vehicle(found) == MAIN
    scene = boxed(Scene("a", "0", (640, 480), False, "", [], ["golf"], []), found)
    assert dict(zip(scene.boxes, scene.labels, strict=True)) == {BESIDE: "", MAIN: "golf"}
    assert scene.ignored == [FAR, (0, 0, 600, 450)]


def test_an_unclear_frame_says_why():
    assert "same size" in main_vehicle(seen((*MAIN, 0.9), (0, 0, 250, 250, 0.9)))
    assert "no vehicle" in main_vehicle(seen((*MAIN, 0.5)))
    empty = boxed(Scene("a", "0", (640, 480), False, "", [], ["golf"], []), seen())
    assert (empty.boxes, empty.ignored) == ([], [(0, 0, 640, 480)])
