"""YOLO and COCO, each against the same three frames."""

import json
from pathlib import Path

import cv2
import numpy as np
import pytest

from vmmr.data.dataset import read_dataset
from vmmr.data.scan import scan
from vmmr.data.scenes import scenes_of
from vmmr.errors import DatasetError

BOXES = {"a": "0 0.25 0.5 0.3 0.4\n1 0.8 0.25 0.2 0.3\n", "b": "1 0.5 0.5 0.5 0.5\n"}
EXPECTED = [
    ("a", False, [(20, 30, 80, 70), (140, 10, 180, 40)], ["car", "007"]),
    ("b", True, [(50, 25, 150, 75)], ["007"]),
    ("empty", False, [], []),
]
USUAL = "train: images/train\nval: images/val\nnames: [car, 007]\n"


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".jpg":
        cv2.imwrite(str(path), np.full(content, ord(path.stem[0]), np.uint8))
    else:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())


def found_in(path, **options):
    scenes = scenes_of(scan(read_dataset(path, **options), None, threads=1))
    return sorted((Path(s.path).stem, s.tested, s.boxes, s.labels) for s in scenes)


def yolo(root, description=USUAL, place="{kind}/{split}", val="val", boxes=BOXES):
    for name, split in (("a", "train"), ("empty", "train"), ("b", val)):
        write(root / place.format(kind="images", split=split) / f"{name}.jpg", (100, 200))
        if name in boxes:
            write(root / place.format(kind="labels", split=split) / f"{name}.txt", boxes[name])
    if description:
        write(root / "data.yaml", description)
    return root


@pytest.mark.parametrize(
    ("description", "place", "val"),
    [
        (USUAL, "{kind}/{split}", "val"),
        (
            "path: ../x\nTrain: [images/train]\nval: images/val\ntest:\nnames: {0: car, 1: 007}",
            "{kind}/{split}",
            "val",
        ),
        (
            "train: ../train/images\nval: ../valid/images\ntest: ../test\nnames: [car, 007]",
            "{split}/{kind}",
            "valid",
        ),
        (
            "train: /content/x/train/images\nval: /content/x/val/images\nnames: [car, 007]",
            "{split}/{kind}",
            "valid",
        ),
        (
            "train: C:\\x\\images\\train\nvalid: C:\\x\\images\\val\nnames: [car, 007]",
            "{kind}/{split}",
            "val",
        ),
    ],
)
def test_yolo_as_its_tools_write_it(tmp_path, description, place, val):
    write(tmp_path / "train/images/stranger.jpg", (9, 9))  # where ../train really leads
    root = yolo(tmp_path / "images" / "set", description, place, val)
    assert found_in(root) == found_in(root / "data.yaml") == EXPECTED


def test_yolo_with_lists_of_photos_or_with_only_class_names(tmp_path):
    root = yolo(tmp_path, "train: train.txt\nval: val.txt\nnames: [car, 007]")
    write(root / "train.txt", "./images/train/a.jpg\r\n\r\n/old/place/images/train/empty.jpg\r\n")
    write(root / "val.txt", "images/val/b.jpg")
    assert found_in(root) == EXPECTED
    (root / "data.yaml").unlink()
    write(root / "classes.txt", "car\r\n007\r\n")
    assert found_in(root) == EXPECTED


@pytest.mark.parametrize(
    "line",
    [
        "\ufeff1\t0.5\t0.5\t0.5\t0.5\r\n\r\n",
        "1.0 0,5 0,5 0,5 0,5",
        "1,0.5,0.5,0.5,0.5",
        "1 0.5 0.5 0.5 0.5 0.93",
        "1 0.25 0.25 0.75 0.3 0.5 0.75",
        BOXES["b"] * 2,
    ],
)
def test_yolo_boxes_in_other_forms(tmp_path, line):
    assert found_in(yolo(tmp_path, boxes=BOXES | {"b": line})) == EXPECTED


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"boxes": {"b": "1 100 50 100 50"}}, r"b.txt, line 1: the box is in pixels"),
        ({"boxes": {"b": "\n2 0.5 0.5 0.5 0.5"}}, "line 2: there is no class 2"),
        ({"boxes": {"b": "car 0.5 0.5 0.5 0.5"}}, "expected `class cx cy w h`"),
        ({"boxes": {"b": "1 0.5 0.5 nan 0.5"}}, "expected `class cx cy w h`"),
        ({"boxes": {}}, "none of its 3 photos has a box"),
        ({"description": "train: images/train"}, "needs `names`"),
        ({"description": "train: nowhere\nnames: [a]"}, "gives train as nowhere"),
        ({"description": "names: [a"}, "not valid YAML"),
    ],
)
def test_yolo_faults_are_named(tmp_path, change, message):
    with pytest.raises(DatasetError, match=message):
        read_dataset(yolo(tmp_path, **change) / "data.yaml")


def test_class_folders_stay_so_beside_a_list_of_names_or_other_notes(tmp_path):
    for name in ("stray.jpg", "car/a.jpg", "bus/b.jpg"):
        write(tmp_path / name, (9, 9))
    write(tmp_path / "classes.txt", "bus\ncar")
    write(tmp_path / "data.yaml", "names: [bus, car]")
    write(tmp_path / "export.json", '[{"annotations": []}]')
    assert [row.label for row in read_dataset(tmp_path).rows] == ["bus", "car"]


def test_a_val_that_repeats_train_is_no_test(tmp_path):
    root = yolo(tmp_path, USUAL.replace("images/val", "images/train"))
    assert found_in(root) == [EXPECTED[0], EXPECTED[2]]


def test_only_the_classes_asked_for_are_vehicles(tmp_path):
    assert found_in(yolo(tmp_path), classes=["CAR"]) == [
        ("a", False, [(20, 30, 80, 70)], ["car"]),
        ("b", True, [], []),
        EXPECTED[2],
    ]
    with pytest.raises(DatasetError, match="Did you mean car"):
        read_dataset(tmp_path, classes=["cars"])


def coco(root, files, photos, prefix="", size=(100, 200), edit=lambda content: None):
    splits = {
        "train": {"a": [(3, 20, 30, 60, 40), (17, 140.2, 9.8, 40, 30)], "empty": []},
        "val": {"b": [(17, 50, 25, 100, 50)]},
    }
    for split, frames in splits.items():
        content = {"categories": [{"id": 3, "name": "car"}, {"id": 17, "name": "007"}]}
        content |= {"images": [], "annotations": []}
        for number, (name, boxes) in enumerate(frames.items()):
            write(root / photos.format(split) / f"{name}.jpg", size)
            image = {"id": number, "file_name": f"{prefix}{name}.jpg", "width": 200, "height": 100}
            content["images"].append(image)
            content["annotations"] += [
                {"image_id": number, "category_id": kind, "bbox": box} for kind, *box in boxes
            ]
        edit(content)
        write(root / files.format(split), json.dumps(content))
    return root


@pytest.mark.parametrize(
    ("files", "photos", "prefix"),
    [
        ("{}.json", "images", "images\\"),
        ("annotations/instances_{}2017.json", "{}2017", ""),
        ("annotations/instances_{}2017.json", "images/{}2017", ""),
        ("{}/_annotations.coco.json", "{}", ""),
    ],
)
def test_coco_as_its_tools_write_it(tmp_path, files, photos, prefix):
    write(tmp_path / "notes.json", "{not even JSON")
    root = coco(tmp_path, files, photos, prefix)
    assert found_in(root) == EXPECTED
    assert found_in(root / files.format("val")) == [("b", False, *EXPECTED[1][2:])]


def test_a_coco_crowd_is_ignored_and_is_no_row(tmp_path):
    crowd = {"image_id": 0, "category_id": 3, "bbox": [0, 0, 9, 9], "iscrowd": 1}
    root = coco(tmp_path, "{}.json", "", edit=lambda content: content["annotations"].append(crowd))
    assert found_in(root) == EXPECTED
    scenes = scenes_of(scan(read_dataset(root), None, threads=1))
    assert [scene.ignored for scene in scenes] == [[(0, 0, 9, 9)], [(0, 0, 9, 9)], []]


def test_coco_boxes_follow_a_scaled_photo_but_not_a_turned_one(tmp_path):
    assert found_in(coco(tmp_path, "{}.json", "", size=(200, 400)))[1][2] == [(100, 50, 300, 150)]
    with pytest.raises(DatasetError, match="for 200 x 100 pixels, but upright it has 100 x 200"):
        found_in(coco(tmp_path, "{}.json", "", size=(200, 100)))


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda content: content.pop("categories"), "lacks 'categories'"),
        (lambda content: content["categories"][0].update(name=None), "has no name"),
        (lambda content: content["annotations"][0].update(image_id=9), "the image 9"),
        (lambda content: content["annotations"][0].update(bbox=[1, 2]), "not in the COCO layout"),
        (lambda content: content["annotations"].clear(), "there is no box"),
    ],
)
def test_coco_faults_are_named(tmp_path, edit, message):
    with pytest.raises(DatasetError, match=message):
        read_dataset(coco(tmp_path, "{}.json", "", edit=edit))


@pytest.mark.photos
def test_the_real_sets(shared):
    """types.csv was made from the same boxes by another program."""
    street = scan(read_dataset(shared / "street"), None, threads=2)
    ours = {(crop.path, crop.label, crop.split): [] for crop in street.crops}
    for crop in street.crops:
        ours[crop.path, crop.label, crop.split].append(crop.box)
    for row in read_dataset(shared / "street/types.csv").rows:
        assert np.abs(np.subtract(ours[row[:3]], row.box)).max(axis=1).min() <= 1
    assert len(scenes_of(street)) == 1400
    splits = [row.split for row in read_dataset(shared / "junction").rows if row.label]
    assert (splits.count("train"), splits.count("test")) == (1555, 476)
