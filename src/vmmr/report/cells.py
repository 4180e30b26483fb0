"""Writing CSV that a spreadsheet opens as it was meant."""

import csv
import json
import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any


class CsvWriter:
    """Takes its header from the first row, unless it is given one."""

    def __init__(self, stream: IO[str], header: list[str] | None = None) -> None:
        self._writer, self._header = csv.writer(stream, lineterminator="\n"), header
        if header:
            self._writer.writerow(header)

    def write(self, row: Mapping[str, Any]) -> None:
        if self._header is None:
            self._header = list(row)
            self._writer.writerow(self._header)
        self._writer.writerow([cell(row.get(name)) for name in self._header])


@contextmanager
def csv_file(path: Path, header: list[str] | None = None) -> Iterator[CsvWriter]:
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as stream:
        yield CsvWriter(stream, header)


def cell(value: Any) -> Any:
    match value:
        case str() if value.startswith(("=", "+", "-", "@", "\t", "\r")):
            return f"'{value}"  # or a spreadsheet would run it as a formula
        case float():
            return "" if math.isnan(value) else f"{value:.6g}"
        case list() | tuple():
            return json.dumps(value)
    return value
