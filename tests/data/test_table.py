import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vmmr.data.dataset import read_dataset
from vmmr.data.rows import Row
from vmmr.errors import DatasetError

HEADER = "path,label,split,x1,y1,x2,y2,make,view,group\n"
LINES = [
    "a/1.jpg,007,train,9,20,300,400,Citroën,front,g1\n",
    "a/1.jpg,NA,train,10,20,30,40,,,\n",
    "a/2.jpg,007,test,,,,,,,\n",
    "a/3.jpg,Unknown-Light,,,,,,,,\n",
    "a/4.jpg,,,,,,,,,\n",
]
BODY = "".join(LINES)
CLEAN = HEADER + BODY
SAVED_AS = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "tabs": CLEAN.replace(",", "\t"),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "title": '"Gate 3: path, label\n\n' + CLEAN,
    "capitals": HEADER.upper().replace("X1", " X 1 ") + BODY,
    "spaces": CLEAN.replace(",", " , "),
    "empty rows": CLEAN.replace("\n", "\n\n,,,\n"),
    "trailing columns": CLEAN.replace("\n", ",,\n"),
    "short rows": CLEAN.replace(",,,,,,,\n", "\n"),
    "extra column": "notes," + HEADER + "".join(f'"two\nlines",{line}' for line in LINES),
    "backslashes": CLEAN.replace("a/", ".\\a\\"),
    "decimals": CLEAN.replace("9,20,300", "8.875,20.0,3e2"),
    "decimal commas": CLEAN.replace(",", ";").replace("9;20;300", "8,875;20;300,2"),
    "NA boxes": CLEAN.replace("test,,,,", "test,NA,NA,NA,NA"),
    "joined files": HEADER + HEADER.join(LINES),
    "totals": CLEAN + "Total,,,19,40,330,440\n",
    "other order": HEADER + "".join(reversed(LINES)),
}


def read(folder, text):
    (folder / "gate.csv").write_bytes(text.encode())
    return read_dataset(folder / "gate.csv")


@pytest.mark.parametrize("form", SAVED_AS)
def test_however_it_is_saved_the_rows_are_the_same(tmp_path, form):
    dataset = read(tmp_path, SAVED_AS[form])
    assert dataset.columns == ("notes",) * (form == "extra column")
    assert [row._replace(extras=()) for row in dataset.rows] == [
        Row(f"{tmp_path}/a/1.jpg", "007", "train", (9, 20, 300, 400), "Citroën", "front", "g1"),
        Row(f"{tmp_path}/a/1.jpg", "NA", "train", (10, 20, 30, 40)),
        Row(f"{tmp_path}/a/2.jpg", "007", "test", make="Citroën"),
        Row(f"{tmp_path}/a/3.jpg", "unknown_light", "train"),
    ]
    assert (dataset.unlabelled, dataset.root) == (1, tmp_path)


@given(st.text("07 ,;\t\"'/\\.ëЖ車", min_size=1).filter(str.strip), st.sampled_from(",;\t"))
def test_class_names_are_kept_exactly(tmp_path_factory, label, delimiter):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([("path", "label"), ("/a.jpg", label)])
    dataset = read(tmp_path_factory.getbasetemp(), text.getvalue())
    assert dataset.rows == [Row("/a.jpg", label.strip(), "train")]


@pytest.mark.parametrize(("other", "becomes"), [("train", "test"), ("TEST", "train")])
def test_validation_rows_are_held_out_only_if_nothing_else_is(tmp_path, other, becomes):
    dataset = read(tmp_path, f"path,label,split\na.jpg,golf,Valid\nb.jpg,golf,{other}\n")
    assert dataset.rows[0].split == becomes


def test_an_accent_stored_apart_or_a_make_in_capitals_is_no_other_name(tmp_path):
    lines = "a,Me\u0301gane,RENAULT\nb,Mégane,Renault\nc,Mégane,\nd,Clio,Renault\ne,Zoe,renault\n"
    rows = read(tmp_path, f"path,label,make\n{lines}").rows
    assert [row.label for row in rows] == ["Mégane"] * 3 + ["Clio", "Zoe"]
    assert {row.make for row in rows} == {"Renault"}


def test_unknown_vehicles_may_be_of_many_makes(tmp_path):
    dataset = read(tmp_path, "path,label,make\na,unknown,Kia\nb,unknown,Fiat\nc,unknown,\n")
    assert [row.make for row in dataset.rows] == ["Kia", "Fiat", ""]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "it is empty"),
        ("file,class\na.jpg,golf\n", "columns path and label: it starts with 'file,class'"),
        (HEADER, "no row with a label"),
        ("path,label,Label\n", "line 1: two columns are named label"),
        ("path,label,x1,y1,w,h\n", "line 1: a box needs .* has x1, y1"),
        ("path,label,x_min,y_min,x_max,y_max\n", "line 1: a box needs .* has xmin, ymin"),
        ("path,label\na.jpg,Golf, estate\n", "line 2: 'estate' lies beyond"),
        ('path,label\na.jpg,"golf\nb.jpg,polo\n', "line 2: .*Close the double quote"),
        ("Title\n" + HEADER + "\n,golf\n", "line 4: there is a label but no path"),
        (HEADER + "a,golf,holdout\n", "line 2: the split is 'holdout'"),
        (HEADER + "a,golf,,1,2,,4\n", "line 2: x2 is ''"),
        (HEADER + "a,golf,,1,inf,3,4\n", "line 2: y1 is 'inf'"),
        (HEADER + "a,golf,,0.1,0.2,0.5,1\n", "line 2: .* fractions"),
        (HEADER + "a,golf,,300,200,80,60\n", "line 2: .* not a width and a height"),
        (HEADER + 'a,golf,,70,20,"1,555",90\n', "line 2: '1,555' could be 1555 or about 1"),
        (CLEAN + "b,007,,,,,,Kia\n", "line 7: .*'007' has the make 'Kia', but 'Citroën' on line 2"),
    ],
)
def test_a_fault_is_named_with_its_file_and_line(tmp_path, text, message):
    with pytest.raises(DatasetError, match=f"gate.csv.*{message}"):
        read(tmp_path, text)


def test_frontal(shared):
    rows = read_dataset(shared / "frontal" / "labels.csv").rows
    assert (len(rows), sum(row.split == "test" for row in rows)) == (500, 201)
    assert rows[0][1:5] == ("audi_a4", "train", (73, 19, 555, 362), "Audi")
