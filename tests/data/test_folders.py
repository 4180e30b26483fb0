import pytest

from vmmr.data.dataset import read_dataset
from vmmr.data.rows import Row
from vmmr.errors import DatasetError


def read(root, names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    return read_dataset(root)


def test_a_folder_per_class(tmp_path):
    labels = {
        "007/a.jpg": "007",
        "Citroën C4, 5-door /day 1/a.PNG": "Citroën C4, 5-door",
        "Unknown Heavy/a.jpg": "unknown_heavy",
    }
    others = ["loose.jpg", "007/notes.txt", ".ipynb_checkpoints/a.jpg", "__MACOSX/007/a.jpg"]
    dataset = read(tmp_path, [*labels, *others])
    assert dataset.rows == [Row(str(tmp_path / n), label, "train") for n, label in labels.items()]
    assert (dataset.unlabelled, dataset.root) == (1, tmp_path)


@pytest.mark.parametrize(
    "splits",
    [
        {"Test": "test", "Train": "train"},
        {"test": "test", "train": "train", "valid": "train"},
        {"train": "train", "val": "test"},
        {"test": "test"},
    ],
)
def test_split_folders(tmp_path, splits):
    dataset = read(tmp_path, [f"{folder}/golf/a.jpg" for folder in splits])
    assert [row.split for row in dataset.rows] == list(splits.values())


def test_a_test_folder_without_classes_is_unlabelled(tmp_path):
    dataset = read(tmp_path, ["train/golf/a.jpg", "val/golf/b.jpg", "test/c.jpg", "d.jpg"])
    assert ([row.split for row in dataset.rows], dataset.unlabelled) == (["train", "test"], 2)


def test_a_link_to_the_dataset_brings_in_no_other_class(tmp_path):
    (tmp_path / "golf").mkdir()
    (tmp_path / "golf" / "all").symlink_to(tmp_path)
    dataset = read(tmp_path, ["golf/a.jpg", "polo/a.jpg"])
    assert [row.label for row in dataset.rows] == ["golf", "polo"]


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ([], "Found nothing"),
        (["a.jpg"], "no photo lies in a class folder"),
        (["images/train/a.jpg", "labels/train/a.txt"], "Found images/, labels/. Expected"),
        (["train/images/a.jpg", "train/labels/a.txt"], "images/ is not the name of a class"),
        (["JPEGImages/a.jpg", "Annotations/a.txt"], "Found Annotations/, JPEGImages/"),
        (["train2017/a.jpg", "val2017/a.jpg", "annotations/a.json"], "annotations/ is not"),
        (["photos/a.jpg", "gate.csv"], "To use gate.csv, give that file"),
        (["archive/train/golf/a.jpg"], "archive/ holds splits"),
        (["cars/golf/a.jpg", "cars/polo/a.jpg"], "give that folder as the dataset"),
        (["train/golf/a.jpg", "polo/a.jpg"], "polo/ belong to no split"),
    ],
)
def test_other_layouts_are_not_taken_for_classes(tmp_path, names, message):
    with pytest.raises(DatasetError, match=message):
        read(tmp_path, names)


def test_a_path_that_is_no_dataset(tmp_path):
    with pytest.raises(DatasetError, match="No such file"):
        read_dataset(tmp_path / "gone")
    (tmp_path / "labels.xlsx").touch()
    with pytest.raises(DatasetError, match="a CSV file with the columns path and label"):
        read_dataset(tmp_path / "labels.xlsx")


def test_cars49(shared):
    rows = read_dataset(shared / "cars49").rows
    assert len({row.label for row in rows}) == 49
    assert (len(rows), sum(row.split == "test" for row in rows)) == (3963, 1968)
