"""`vmmr inspect` and `vmmr label`."""

import re
import shutil
from collections import Counter

import cv2
import pytest

from tests.project import CLASSES, read_csv
from vmmr.data.dataset import read_dataset
from vmmr.errors import DatasetError


def test_inspect_finds_nothing_wrong_with_a_sound_dataset(trained):
    out = trained.vmmr("inspect", trained.table).out
    assert "Layout: a CSV file" in out
    assert "Splits: 48 train, 22 test" in out
    assert re.search(r"12 +4  Ram C/V\n", out)
    assert len(re.findall(r": none$", out, re.MULTILINE)) == 6


def test_inspect_names_each_fault(untrained):
    rows, photos = untrained.rows, untrained.photos
    (photos / rows[0]["path"]).write_bytes(b"")
    shutil.copy(photos / rows[1]["path"], photos / rows[12]["path"])
    cv2.imwrite(str(photos / rows[13]["path"]), cv2.imread(str(photos / rows[2]["path"]), 0))
    for copy, original in ((12, 1), (13, 2)):
        rows[copy] |= {edge: rows[original][edge] for edge in ("x2", "y2")}
    rows[3] |= {"x1": 900, "x2": 990}
    rows[17] |= {"label": "ram  c/v"}
    rows[14] |= {"label": "new"}
    untrained.write_rows([*rows, rows[4] | {"label": "=1+1", "make": ""}])
    out = untrained.vmmr("inspect", untrained.table, status=1).out
    for expected in (
        "Unreadable files: 1\n  00000.jpg: the file is empty",
        "Bad boxes: 1\n  00003.jpg: the box (900,",
        "'Ram C/V' and 'ram  c/v'",
        "00004.jpg is 208; 00004.jpg is =1+1",
        "also training photos: 1\n  00012.jpg is 00001.jpg",
        "00013.jpg is like 00002.jpg",
        "new  (not trained on",
        "ram  c/v  (too few)",
    ):
        assert expected in out


def test_label_suggests_names_that_then_make_a_dataset(project):
    truth = {str(project.photos / row["path"]): row["label"] for row in project.rows}
    (project.photos / "cut.jpg").write_bytes(b"\xff\xd8")
    command = ("label", "photos", "--crops", "--groups", "12", "--model", project.model)
    assert "cut.jpg" in project.vmmr(*command, status=1).err
    out = project.folder / "photos-groups"
    assert len(list((out / "sheets").glob("*.jpg"))) == len(read_csv(out / "names.csv")) == 12
    suggested = read_dataset(out)
    assert {row.label for row in suggested.rows} == set(CLASSES)
    assert sum(row.label == truth[row.path] for row in suggested.rows) >= 40
    assert suggested.columns == ()

    # As a spreadsheet saves it. A label in the dataset itself comes before its sheet's.
    sizes = Counter(row["sheet"] for row in read_csv(out / "labels.csv"))
    (out / "names.csv").write_text("\ufeffSheet;Label\r\n001;first\r\n2,0;second\r\n3;\r\n")
    text = (out / "labels.csv").read_text()
    (out / "labels.csv").write_text(text.replace(",,1,", ",own,1,", 1))
    labels = Counter(row.label for row in read_dataset(out).rows)
    assert labels == {"own": 1, "first": sizes["1"] - 1, "second": sizes["2"]}

    assert "may hold your names" in project.vmmr(*command, status=2).err
    (out / "labels.csv").write_text(text)
    (out / "names.csv").write_text("sheet,label\n")
    with pytest.raises(DatasetError, match="Name the sheets in"):
        read_dataset(out)
