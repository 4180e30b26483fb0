"""Reading the cells of a CSV file as people and spreadsheets save it."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from operator import itemgetter
from pathlib import Path

from vmmr.errors import DatasetError, VmmrError
from vmmr.text import read_text

MAX_FILE_MB = 200
MAX_TITLE_LINES = 50
DELIMITERS = ",;\t|"
_GUARDED = ("'=", "'+", "'-", "'@")


@dataclass(frozen=True)
class Sheet:
    """A CSV file whose header has been found. Column names are lower-case letters and digits."""

    path: Path
    columns: list[str]
    titles: list[str]  # the same, as they were written
    delimiter: str
    header_line: int
    body: list[str]

    def error(self, line: int, fault: str) -> DatasetError:
        return DatasetError(f"{self.path}, line {line}: {fault}")

    def records(self, wanted: Sequence[str]) -> Iterator[tuple[int, list[str]]]:
        """Each row's line number and trimmed cells, with "" for a column that the file lacks."""
        for name in wanted:
            if self.columns.count(name) > 1:
                raise self.error(self.header_line, f"two columns are named {name}. Remove one.")
        width = len(self.columns)
        pick = itemgetter(*(self.columns.index(n) if n in self.columns else width for n in wanted))
        padding = [""] * (width + 1)
        for line, cells in self._rows():
            if surplus := "".join(cells[width:]).strip():
                raise self.error(
                    line,
                    f"{surplus!r} lies beyond the header's {width} columns. "
                    f"Put double quotes around a value that contains {self.delimiter!r}.",
                )
            if "".join(cells).strip():
                yield line, [_as_text(cell.strip()) for cell in pick(cells + padding)]

    def _rows(self) -> Iterator[tuple[int, list[str]]]:
        # Without `strict`, one stray quote would swallow the rest of the file.
        reader = csv.reader(self.body, delimiter=self.delimiter, skipinitialspace=True, strict=True)
        line = self.header_line + 1
        try:
            for cells in reader:
                yield line, cells
                line = self.header_line + 1 + reader.line_num
        except csv.Error as error:
            raise self.error(
                line, f"{error}. Close the double quote right before the next {self.delimiter!r}."
            ) from None


def read_sheet(path: Path, required: Sequence[str]) -> Sheet:
    """The header is the first line that some delimiter splits into the `required` names."""
    try:
        lines = list(io.StringIO(read_text(path, limit_mb=MAX_FILE_MB), newline=""))
    except VmmrError as error:
        raise DatasetError(str(error)) from None
    for number, line in enumerate(lines[:MAX_TITLE_LINES], 1):
        for delimiter in DELIMITERS:
            titles = _titles(line, delimiter)
            if set(required) <= set(columns := list(map(column_name, titles))):
                return Sheet(path, columns, titles, delimiter, number, lines[number:])
    first = next((line.strip() for line in lines if line.strip()), "")
    raise DatasetError(
        f"{path} has no header line with the columns {' and '.join(required)}: "
        + (f"it starts with {first[:100]!r}. " if first else "it is empty. ")
        + "Add or rename them, and save the file as CSV in UTF-8."
    )


def column_name(cell: str) -> str:
    """A header cell without its letter case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", cell.lower())


def _as_text(cell: str) -> str:
    """Without the quote by which vmmr's own files keep a spreadsheet from running a cell."""
    return cell[1:] if cell.startswith(_GUARDED) else cell


def _titles(line: str, delimiter: str) -> list[str]:
    try:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    except csv.Error:
        return []
    return [cell.strip() for cell in cells]
