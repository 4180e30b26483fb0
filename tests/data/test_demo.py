import csv
from collections import Counter

import cv2
import numpy as np
import pytest

from vmmr.data.demo import dataset, design, draw_crop, road, write_demo


def read_rows(table):
    with table.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def read_box(row):
    return tuple(int(row[name]) for name in ("x1", "y1", "x2", "y2"))


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    return write_demo(tmp_path_factory.mktemp("demo") / "new")


def test_the_table_lists_eight_models_of_four_makes_and_two_kinds_of_unknown(table):
    rows = read_rows(table)
    assert list(rows[0]) == ["path", "label", "make", "split", "x1", "y1", "x2", "y2"]
    makes = {row["label"]: row["make"] for row in rows}
    assert makes.pop("unknown_light") == makes.pop("unknown_heavy") == ""
    assert list(Counter(makes.values()).values()) == [2, 2, 2, 2]
    counts = Counter((row["label"], row["split"]) for row in rows)
    for label in makes:
        assert (counts[label, "train"], counts[label, "test"]) == (20, 10)
    for label in ("unknown_light", "unknown_heavy"):
        assert (counts[label, "train"], counts[label, "test"]) == (20, 15)


def test_every_row_has_a_frame_of_its_own_that_holds_its_box(table):
    rows = read_rows(table)
    assert len({(table.parent / row["path"]).read_bytes() for row in rows}) == 310
    assert cv2.imread(str(table.parent / rows[0]["path"])).shape == (480, 640, 3)
    for x1, y1, x2, y2 in map(read_box, rows):
        assert 0 <= x1 < x2 <= 640
        assert 0 <= y1 < y2 <= 480


def test_no_unknown_design_is_known_or_seen_twice():
    sightings = list(dataset._sightings())
    counts = Counter(sighting.design for sighting in sightings)
    assert all(counts[sighting.design] == 1 for sighting in sightings if not sighting.make)


def test_the_seed_decides_every_byte(tmp_path, monkeypatch):
    first_three = list(dataset._sightings())[:3]
    monkeypatch.setattr(dataset, "_sightings", lambda: first_three)

    def contents(name, seed):
        write_demo(tmp_path / name, seed=seed)
        return [path.read_bytes() for path in sorted((tmp_path / name).rglob("*.*"))]

    first = contents("first", 1)
    assert contents("again", 1) == first
    assert set(contents("other", 2)).isdisjoint(first)


@pytest.mark.parametrize("vehicle", [design(0), design(9), design(0, heavy=True)])
def test_the_box_fits_the_vehicle(vehicle, monkeypatch):
    monkeypatch.setattr(road, "_road", lambda *_: np.zeros((480, 640, 3), np.uint8))
    for effect in ("_paint_barrier", "_illuminate", "_record"):
        monkeypatch.setattr(road, effect, lambda image, *_: image)
    frame, box = road.draw_frame(vehicle, np.random.default_rng(0))
    x, y, width, height = cv2.boundingRect(frame.max(axis=2))
    assert box == pytest.approx((x, y, x + width, y + height), abs=2)


def test_designs_differ_in_parts_and_not_only_in_proportions():
    designs = [design(number) for number in range(281)]
    assert len({(d.lamp, d.bulbs, d.intake, d.fog_lamp, d.creases) for d in designs}) == 281
    assert design(280) == designs[280] != design(280, heavy=True)


def test_four_models_share_a_make():
    assert design(4).make == design(7).make != design(8).make


@pytest.mark.parametrize("width", [24, 96, 300])
def test_a_crop_has_the_width_asked_for_and_the_vehicle_s_shape(width):
    car = draw_crop(design(0), np.random.default_rng(0), width=width)
    bus = draw_crop(design(1, heavy=True), np.random.default_rng(0), width=width)
    assert car.dtype == np.uint8
    assert car.shape[1:] == bus.shape[1:] == (width, 3)
    assert 0.6 * width < len(car) < 0.9 * width < len(bus)


def test_edges_tell_the_models_apart_better_than_raw_pixels(table):
    rows = [row for row in read_rows(table) if row["make"]]
    labels = np.array([row["label"] for row in rows])
    train = np.array([row["split"] == "train" for row in rows])
    crops = []
    for row in rows:
        x1, y1, x2, y2 = read_box(row)
        frame = cv2.imread(str(table.parent / row["path"]), cv2.IMREAD_GRAYSCALE)
        crops.append(cv2.resize(frame[y1:y2, x1:x2], (96, 96), interpolation=cv2.INTER_AREA))
    pixels = np.array(crops, np.float32)
    edges = np.abs(np.gradient(pixels, axis=(1, 2))).reshape(2, -1, 16, 6, 16, 6).sum(axis=(3, 5))

    def nearest_neighbour_accuracy(features):
        features = features.reshape(len(rows), -1)
        features = features / np.linalg.norm(features, axis=1, keepdims=True)
        nearest = (features[~train] @ features[train].T).argmax(axis=1)
        return np.mean(labels[train][nearest] == labels[~train])

    assert nearest_neighbour_accuracy(pixels) < 0.7
    assert nearest_neighbour_accuracy(edges.swapaxes(0, 1)) > 0.75
