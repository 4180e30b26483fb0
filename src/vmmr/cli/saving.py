"""The files that `vmmr predict` writes. None replaces another."""

import csv
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any, BinaryIO

import cv2
import numpy as np

from vmmr.data.sheet import read_sheet
from vmmr.errors import DatasetError
from vmmr.report.cells import cell

_COLUMNS = ["path", "label", "group", "suggested"]
_LONGEST = 60  # characters of a name: at four bytes each, a file system still takes them


def as_jpeg(picture: np.ndarray) -> bytes:
    return cv2.imencode(".jpg", picture)[1].tobytes()


def new_file(path: Path) -> BinaryIO:
    """Open for writing, with a number in its name if that is taken."""
    return next(filter(None, (_created(each) for each in _names(path))))


def save_new(path: Path, content: bytes) -> tuple[Path, bool]:
    """Where the content is, and whether it had to be written: a second run adds no copies."""
    for each in _names(path):
        if file := _created(each):
            with file:
                file.write(content)
            break
        if each.is_file() and each.read_bytes() == content:
            break
    return each, bool(file)


def _names(path: Path) -> Iterator[Path]:
    path.parent.mkdir(parents=True, exist_ok=True)
    return (path.with_stem(f"{path.stem}-{n}") if n > 1 else path for n in count(1))


def _created(path: Path) -> BinaryIO | None:
    try:
        return path.open("xb")
    except FileExistsError:
        return None


class Crops:
    """A folder of vehicles' crops, and the dataset that lists them."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._table = folder, folder / "labels.csv"
        folder.mkdir(parents=True, exist_ok=True)
        if file := _created(self._table):
            with file:
                file.write(f"{','.join(_COLUMNS)}\n".encode())
        self._stamp: Any = None
        self._follow_table()

    def add(self, name: str, crop: np.ndarray, vehicle: dict[str, Any]) -> str:
        """An unknown vehicle gets no label, or a known one that was turned away would mislead."""
        path, is_new = save_new(self._folder / "images" / f"{name[-_LONGEST:]}.jpg", as_jpeg(crop))
        if is_new:
            label = vehicle["label"] if vehicle["known"] else ""
            cells = f"images/{path.name}", label, path.stem, vehicle["candidates"][0]["label"]
            row = dict(zip(_COLUMNS, cells, strict=True))
            self._follow_table()
            with self._table.open(
                "a", encoding="utf-8", errors="backslashreplace", newline=""
            ) as file:
                writer = csv.writer(file, delimiter=self._delimiter, lineterminator="\n")
                writer.writerow([cell(row.get(column, "")) for column in self._columns])
            self._stamp = self._table.stat().st_mtime_ns
        return str(path)

    def _follow_table(self) -> None:
        """A spreadsheet may have saved it in its own form, even while a stream runs."""
        if self._stamp == self._table.stat().st_mtime_ns:
            return
        sheet, content = read_sheet(self._table, required=_COLUMNS[:2]), self._table.read_bytes()
        if b"\0" in content:
            raise DatasetError(f"{self._table} cannot be added to. Save it as CSV in UTF-8.")
        self._columns, self._delimiter = sheet.columns, sheet.delimiter
        if not content.endswith((b"\n", b"\r")):
            with self._table.open("ab") as file:
                file.write(b"\n")
