"""CompCars, Stanford Cars, VMMRdb, BIT-Vehicle and PASCAL VOC."""

import shutil
from collections import Counter

import numpy as np
import pytest
from scipy.io import savemat

from vmmr.data.dataset import read_dataset
from vmmr.data.rows import Row
from vmmr.errors import DatasetError


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text.encode())


def structs(rows, fields):
    return np.array([rows], [(name, object) for name in fields.split()])


@pytest.fixture
def compcars(tmp_path):
    lists = {"train": "1/a.jpg\r\n3\\b.jpg\r\n\r\n4/d.jpg", "test": "2/c.jpg\n"}
    write(tmp_path, {f"sv_data/{split}_surveillance.txt": text for split, text in lists.items()})
    names = [("Audi", "Audi A4", 9), ("Peugeot", "208", 7), ("BYD", "F3", 0), ("BYD", "F3", 0)]
    name = "sv_make_model_name"
    savemat(tmp_path / "sv_data" / f"{name}.mat", {name: np.array(names, object)})
    return tmp_path / "sv_data"


def test_compcars(compcars):
    assert read_dataset(compcars.parent) == read_dataset(compcars)
    assert read_dataset(compcars).rows == [
        Row(f"{compcars}/image/1/a.jpg", "Audi A4", "train", make="Audi"),
        Row(f"{compcars}/image/2/c.jpg", "Peugeot 208", "test", make="Peugeot"),
        Row(f"{compcars}/image/3/b.jpg", "BYD F3 (3)", "train", make="BYD"),
        Row(f"{compcars}/image/4/d.jpg", "BYD F3 (4)", "train", make="BYD"),
    ]


@pytest.mark.parametrize("line", ["0/a.jpg", "5/a.jpg", "a.jpg"])
def test_compcars_names_a_line_without_a_class(compcars, line):
    (compcars / "test_surveillance.txt").write_text(f"1/a.jpg\n{line}")
    with pytest.raises(DatasetError, match="line 2: expected a class from 1 to 4"):
        read_dataset(compcars)


@pytest.mark.parametrize("place", ["devkit", "."])
def test_stanford_cars_with_its_real_devkit(shared, tmp_path, place):
    shutil.copytree(shared / "formats/stanford-devkit", tmp_path / "devkit")
    (tmp_path / "devkit").chmod(0o755)
    write(tmp_path, {"cars_test/cars_test/00001.jpg": ""})
    assert read_dataset(tmp_path).unlabelled == 1
    test = structs(
        [(1, 1, 640, 480, 196, "00001.jpg")], "bbox_x1 bbox_y1 bbox_x2 bbox_y2 class fname"
    )
    savemat(tmp_path / place / "cars_test_annos_withlabels.mat", {"annotations": test})
    dataset = read_dataset(tmp_path)
    assert dataset == read_dataset(tmp_path / "devkit" / "cars_train_annos.mat")
    assert (dataset.layout, len(dataset.rows)) == ("Stanford Cars", 8145)
    tested, first = dataset.rows[:2]
    assert tested.path == f"{tmp_path}/cars_test/cars_test/00001.jpg"
    assert tested[1:5] == ("smart fortwo Convertible 2012", "test", (0, 0, 640, 480), "smart")
    assert first.path == f"{tmp_path}/cars_train/00001.jpg"
    assert first[1:5] == ("Audi TTS Coupe 2012", "train", (38, 115, 569, 375), "Audi")
    makes = {row.make for row in dataset.rows}
    assert (len({row.label for row in dataset.rows}), len(makes)) == (196, 49)
    assert {"AM General", "Aston Martin", "Land Rover", "Rolls-Royce"} < makes
    assert min(min(row.box) for row in dataset.rows) == 0


def test_bit_vehicle_with_its_real_annotations(shared):
    rows = read_dataset(shared / "formats/bit-vehicle").rows
    assert (len(rows), len({row.path for row in rows})) == (10_053, 9850)
    assert (rows[0].label, rows[0].box) == ("SUV", (596, 2, 935, 341))
    assert Counter(row.label for row in rows) == {
        "Bus": 558, "Microbus": 883, "Minivan": 476, "Sedan": 5921, "SUV": 1392, "Truck": 823
    }  # fmt: skip
    # The boxes reach each edge of the frame and cross none, which only the right convention gives.
    margins = np.array([(*row.box[:2], *np.subtract(row.measured_on, row.box[2:])) for row in rows])
    assert margins.min(axis=0).tolist() == [0, 0, 0, 0]


@pytest.mark.parametrize("content", [b"", b"MATLAB 5.0 MAT-file" + bytes(200), {"other": 1}])
def test_a_matlab_file_that_is_something_else(tmp_path, content):
    path = tmp_path / "VehicleInfo.mat"
    path.write_bytes(content) if isinstance(content, bytes) else savemat(path, content)
    with pytest.raises(DatasetError, match=r"VehicleInfo\.mat (is damaged|does not hold)"):
        read_dataset(tmp_path)


def test_vmmrdb_gives_makes_and_other_folders_do_not(tmp_path):
    names = ["ford_f150_2001", "mercedes benz_c300_2010", "unknown"]
    write(tmp_path, {f"{name}/a.jpg": "" for name in names})
    dataset = read_dataset(tmp_path)
    assert dataset.layout == "VMMRdb"
    assert [(r.label, r.make) for r in dataset.rows] == [
        *zip(names, ["ford", "mercedes benz", ""], strict=True)
    ]
    write(tmp_path, {"big_red_bus/a.jpg": ""})
    assert not any(row.make for row in read_dataset(tmp_path).rows)


def box(*edges):
    names = ("xmin", "ymin", "xmax", "ymax")
    return (
        f"<bndbox>{''.join(f'<{n}>{e}</{n}>' for n, e in zip(names, edges, strict=True))}</bndbox>"
    )


VOC = f"""<?xml version="1.0"?><annotation><filename>old name.jpg</filename>
<size><width>640</width><height>480</height></size>
<object><part><name>wheel</name>{box(5, 5, 9, 9)}</part><name> car </name><pose>Rear</pose>{box(1, 1, 640, 480.0)}</object>
<object><name>bus</name><pose>Unspecified</pose><difficult>1</difficult>{box(11, 21, 30, 40)}</object>
</annotation>"""  # noqa: E501


def test_voc(tmp_path):
    root = tmp_path / "VOCdevkit" / "VOC2007"
    files = {"Annotations/a.xml": VOC, "Annotations/b.xml": "<annotation/>"}
    files |= dict.fromkeys(["JPEGImages/a.PNG", "JPEGImages/b.jpg", "JPEGImages/c.jpg"], "")
    write(root, files | {"ImageSets/Main/test.txt": "a \r\n", "../VOCcode/x.m": ""})
    dataset, size = read_dataset(tmp_path), {"measured_on": (640, 480)}
    assert (dataset.layout, dataset.unlabelled) == ("PASCAL VOC", 1)
    assert dataset.rows == [
        Row(f"{root}/JPEGImages/a.PNG", "car", "test", (0, 0, 640, 480), view="rear", **size),
        Row(f"{root}/JPEGImages/a.PNG", "", "test", (10, 20, 30, 40), **size),
        Row(f"{root}/JPEGImages/b.jpg", "", "train"),
    ]


def test_voc_beside_the_photos_in_folders_of_splits(tmp_path):
    write(tmp_path, {f"{s}/a.{e}": VOC for s in ("train", "valid") for e in ("xml", "jpg")})
    rows = [row for row in read_dataset(tmp_path).rows if row.label]
    assert [row[:3] for row in rows] == [
        (f"{tmp_path}/train/a.jpg", "car", "train"),
        (f"{tmp_path}/valid/a.jpg", "car", "test"),
    ]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (VOC[:200], "line 3"),
        (VOC.replace("xmax", "w"), "lacks bndbox/xmax"),
        (VOC.replace(">11<", ">nan<"), "NaN"),
    ],
    ids=["cut short", "no edge", "no number"],
)
def test_a_voc_file_that_is_at_fault_is_named(tmp_path, text, reason):
    write(tmp_path, {"Annotations/a.xml": VOC, "Annotations/b.xml": text})
    with pytest.raises(DatasetError, match=rf"b\.xml is not an annotation.*{reason}"):
        read_dataset(tmp_path)


def test_a_folder_with_one_table_is_that_table(tmp_path):
    write(tmp_path, {"gate.csv": "path,label\nimages/a.jpg,golf", "images/a.jpg": "", "x.csv": "a"})
    assert read_dataset(tmp_path) == read_dataset(tmp_path / "gate.csv")


def test_a_table_beside_class_folders_is_said_to_be_unread(tmp_path):
    write(tmp_path, {"gate.csv": "path,label\na/1.jpg,golf", "a/1.jpg": "", "b/1.jpg": ""})
    (remark,) = read_dataset(tmp_path).remarks
    assert "gate.csv is not read" in remark


def test_a_box_without_a_label_beside_one_with_counts_neither_way(tmp_path):
    lines = "a.jpg,golf,0,0,9,9\na.jpg,,20,0,29,9\nb.jpg,,0,0,9,9"
    write(tmp_path, {"gate.csv": f"path,label,x1,y1,x2,y2\n{lines}"})
    assert [(row.path[-5:], row.label) for row in read_dataset(tmp_path).rows] == [
        ("a.jpg", "golf"),
        ("a.jpg", ""),
    ]


def test_voc_gives_no_photo_the_boxes_of_a_missing_one(tmp_path):
    files = {
        "Annotations/old name.xml": VOC,
        "Annotations/b.xml": VOC,
        "JPEGImages/old name.jpg": "",
    }
    write(tmp_path, files | {"ImageSets/Main/test.txt": "JPEGImages/b.jpg"})
    rows = [row for row in read_dataset(tmp_path).rows if row.label]
    assert [(row.path.rpartition("/")[2], row.split) for row in rows] == [
        ("b.jpg", "test"),
        ("old name.jpg", "train"),
    ]


def test_yolo_reads_a_sibling_and_takes_no_unlabelled_split_for_empty_roads(tmp_path):
    for name in ("day", "night"):
        write(tmp_path / name, {"train/Images/a.jpg": "", "train/Labels/a.txt": "0 .5 .5 .2 .2"})
    description = "{names: [car], train: [train/Images, ../night/train/Images], val: val}"
    write(tmp_path / "day", {"data.yaml": description, "val/b.jpg": ""})
    dataset = read_dataset(tmp_path / "day")
    assert ([row.label for row in dataset.rows], dataset.unlabelled) == (["car", "car"], 1)


@pytest.mark.parametrize("name", ["testset", "eval", "test_annotations"])
def test_coco_finds_the_split_in_a_files_name(tmp_path, name):
    content = (
        '{"images": [{"id": 1, "file_name": "%s"}], "categories": [{"id": 1, "name": "car"}], '
        '"annotations": [{"image_id": 1, "category_id": 1, "bbox": [0, 0, 9, 9]}]}'
    )
    write(tmp_path, {"latest_train.json": content % "a.jpg", f"{name}.json": content % "b.jpg"})
    assert [row.split for row in read_dataset(tmp_path).rows] == ["train", "test"]
