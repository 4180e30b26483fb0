import cv2
import numpy as np
import pytest

from vmmr.data.dataset import read_dataset
from vmmr.data.exclusion import without
from vmmr.data.scan import scan
from vmmr.errors import DatasetError

TABLE = """path,label,x1,y1,x2,y2
p/-a.png,golf,,,,
p/b.png,golf,-5,0,10,10
p/b.png,polo,20,0,30,10
c.png,polo,,,,
gone.png,polo,,,,
"""


@pytest.fixture
def excluding(tmp_path):
    (tmp_path / "p").mkdir()
    (tmp_path / "elsewhere").mkdir()
    for name in ("p/-a.png", "p/b.png", "c.png"):
        cv2.imwrite(str(tmp_path / name), np.zeros((30, 40), np.uint8))
    (tmp_path / "gate.csv").write_text(TABLE)
    found = scan(read_dataset(tmp_path / "gate.csv"), None, threads=1)

    def exclude(text):
        (path := tmp_path / "elsewhere" / "list.csv").write_text(text.format(tmp_path))
        return without(found, path)

    return exclude


@pytest.mark.parametrize(
    "text",
    [
        "p/-a.png\np/b.png\n",
        '\ufeff"p\\-a.png"\r\n\r\n{}/p/b.png',
        "Path\n../p/-a.png\np/b.png",
        "Checked on Monday\nPATH;label;x1;y1;x2;y2\np/-a.png;golf;0;0;40;30\np/b.png;;;;;\n;;;;;",
    ],
)
def test_whole_photos(excluding, text):
    left = excluding(text)
    assert ([crop.path[-5:] for crop in left.crops], left.unnamed) == (["c.png"], [])
    assert (left.excluded, left.remarks) == (3, ())


@pytest.mark.parametrize("x1", [0, -5])
def test_one_box_then_counts_neither_way(excluding, x1):
    left = excluding(f"path,x1,y1,x2,y2\np/b.png,{x1},0,10,10\ngone.png\nold.png")
    assert [crop.label for crop in left.crops if crop.boxed] == ["polo"]
    assert [(crop.label, crop.box) for crop in left.unnamed] == [("", (0, 0, 10, 10))]
    assert left.problems == []
    assert left.remarks[0].endswith("1, such as old.png.")


def test_a_header_alone_excludes_nothing(excluding):
    assert len(excluding("path,x1,y1,x2,y2\n").crops) == 4


def test_a_list_of_which_nothing_fits_is_an_error(excluding):
    with pytest.raises(DatasetError, match=r"nothing in it is a row of the dataset: not b\.png"):
        excluding("b.png")


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("path,xmin,ymin\np/b.png,0,0", "needs the columns x1"),
        ('path,x1,y1,x2,y2\np/b.png,0,0,"1,300",9', "could be 1300"),
    ],
)
def test_a_box_with_two_readings_is_refused(excluding, text, reason):
    with pytest.raises(DatasetError, match=reason):
        excluding(text)
