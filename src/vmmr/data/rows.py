"""What every dataset layout is read into."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from vmmr.data.labels import composed, usual_spellings

SPLITS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("val", "valid", "validation"), "val"),
    **dict.fromkeys(("test", "testing"), "test"),
}


WHOLE = (1, 1)  # the size on which fractions of a picture are measured


class Row(NamedTuple):
    """One labelled vehicle. `path` is absolute, and `split` is "train" or "test".

    Without a label, it is a region that counts neither way or, with no box, a frame as such.
    """

    path: str
    label: str
    split: str
    box: tuple[float, float, float, float] | None = None
    make: str = ""
    view: str = ""
    group: str = ""
    measured_on: tuple[int, int] | None = None  # the width and height that `box` assumes
    extras: tuple[str, ...] = ()  # its cells in the dataset's other `columns`


@dataclass(frozen=True)
class Dataset:
    """Rows in order of path, then box. Paths are shown relative to `root`."""

    rows: list[Row]
    unlabelled: int
    root: Path
    layout: str = ""
    columns: tuple[str, ...] = ()
    remarks: tuple[str, ...] = ()  # on what was not read as its owner may expect


def assemble(
    rows: list[Row], unlabelled: int, root: Path, layout: str, columns: tuple[str, ...] = ()
) -> Dataset:
    """The dataset of a layout's rows, which may come in any order and have the split "val"."""
    # vmmr draws its own validation folds, so "val" rows need holding out only if nothing else is.
    val = "train" if any(row.split == "test" and row.label for row in rows) else "test"
    rows = [row._replace(split=val) if row.split == "val" else row for row in rows]
    usual = usual_spellings((row.label for row in rows), composed)
    rows = [r if usual[r.label] == r.label else r._replace(label=usual[r.label]) for r in rows]
    rows.sort(key=lambda row: (row.path, row.box or (), row[1:3], row[4:7]))
    return Dataset(rows, unlabelled, root, layout, columns)
