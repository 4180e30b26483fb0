"""The CSV layout: path and label, and optionally split, x1, y1, x2, y2, make, view and group."""

import os
import re
from contextlib import suppress
from pathlib import Path

from vmmr.data.boxes import Box
from vmmr.data.labels import UNKNOWN_LABELS, clean_label, composed, usual_spellings
from vmmr.data.layouts.folders import NOT_CLASSES
from vmmr.data.listing import SUFFIXES, list_folder
from vmmr.data.rows import SPLITS, Dataset, Row, assemble
from vmmr.data.sheet import Sheet, column_name, read_sheet
from vmmr.errors import DatasetError

CORNERS = ("x1", "y1", "x2", "y2")
COLUMNS = ("path", "label", "split", "make", "view", "group", *CORNERS)
NAMES = "names.csv"  # beside the file of `vmmr label`: a label for each `sheet`
# Passing over these as extra columns would train on whole frames without a word.
OTHER_BOXES = ({"xmin", "ymin"}, {"left", "top"}, {"x", "y"}, {"bboxx1"}, {"bbox"}, {"box"})
NO_NUMBER = frozenset({"", "-", "na", "n/a", "#n/a", "nan", "none", "null"})
MAYBE_THOUSANDS = re.compile(r"[1-9]\d?[.,]\d{3}")

Line = int


def read_only_table(folder: Path) -> Dataset | None:
    """That of a folder with one such file, and with nothing that could be a class."""
    if not NOT_CLASSES.issuperset(map(str.lower, list_folder(folder).folders)):
        return None
    return _read(sheets[0]) if len(sheets := tables_in(folder)) == 1 else None


def tables_in(folder: Path) -> list[Sheet]:
    """The files that could be datasets. A run's suspects are none."""
    sheets = []
    for name in list_folder(folder).others:
        if name.lower().endswith((".csv", ".tsv")):
            with suppress(DatasetError):
                sheets.append(read_sheet(folder / name, required=COLUMNS[:2]))
    return [sheet for sheet in sheets if "lookslike" not in sheet.columns]


def read_table(path: Path) -> Dataset:
    """A row for each line that has a label."""
    return _read(read_sheet(path, required=COLUMNS[:2]))


def _read(sheet: Sheet) -> Dataset:
    check_box_columns(sheet)
    path, root = sheet.path, sheet.path.parent.resolve()
    names = _names(root / NAMES) if "sheet" in sheet.columns and (root / NAMES).exists() else None
    own = (*COLUMNS, "", *(() if names is None else ("sheet", "number", "suggested")))
    extras = [name for name in sheet.columns if name not in own and sheet.columns.count(name) == 1]
    rows: dict[Line, Row] = {}
    decimals: list[tuple[Line, str]] = []
    unlabelled, unnamed = 0, []
    for line, cells in sheet.records([*COLUMNS, "sheet" if names else "path", *extras]):
        photo, label, split, make, view, group, *corners = cells[: len(COLUMNS)]
        number, *others = cells[len(COLUMNS) :]
        label = label or (names.get(_plain(number), "") if names else "")
        if not label:
            unlabelled += photo.lower().endswith(SUFFIXES)  # A line of totals or notes is no photo.
            with suppress(ValueError):
                unnamed.append(Row(parse_path(photo, root), "", _split(split), parse_box(corners)))
            continue
        if label.lower() == "label" and column_name(photo) == "path":
            continue  # The header again, where files were joined.
        try:
            box = parse_box(corners)
            given = clean_label(label), _split(split), box, make, view, group
            rows[line] = Row(parse_path(photo, root), *given, extras=tuple(others))
        except ValueError as fault:
            raise sheet.error(line, str(fault)) from None
        if box and not "".join(corners).isdigit():
            decimals += [(line, cell) for cell in corners]
    if not rows:
        fix = (
            "Add a line for each vehicle" if names is None else f"Name the sheets in {root / NAMES}"
        )
        raise DatasetError(f"{path} has no row with a label. {fix}.")
    check_decimal_marks(sheet, decimals)
    _check_corner_order(sheet, rows)
    titles = tuple(sheet.titles[sheet.columns.index(name)] for name in extras)
    # Beside a labelled vehicle, one without a label must not be a detector's background.
    named = {row.path for row in rows.values()}
    ignored = [row for row in unnamed if row.box and row.path in named]
    return assemble(_with_makes(sheet, rows) + ignored, unlabelled, root, "a CSV file", titles)


def _names(path: Path) -> dict[str, str]:
    sheet, names = read_sheet(path, required=("sheet", "label")), dict[str, str]()
    for line, (number, label) in sheet.records(("sheet", "label")):
        if label and not _plain(number):
            raise sheet.error(line, f"{label!r} has no sheet's number. Add it, or remove the line.")
        if label and names.setdefault(_plain(number), label) != label:
            raise sheet.error(line, f"the sheet {number} has two labels. Remove one.")
    return names


def _plain(number: str) -> str:
    """The same for 7, 007, 7.0, Sheet 7 and 007.jpg."""
    return match[0] if (match := re.search("[1-9][0-9]*", number)) else ""


def parse_path(cell: str, root: Path) -> str:
    if not cell:
        raise ValueError("there is a label but no path. Add the path, or remove the line.")
    path = cell.replace("\\", "/")
    return os.path.normpath(path if path.startswith("/") else f"{root}/{path}")


def _split(cell: str) -> str:
    try:
        return SPLITS[cell.lower() or "train"]
    except KeyError:
        raise ValueError(f"the split is {cell!r}. Write train, val or test.") from None


def parse_box(cells: list[str]) -> Box | None:
    if cells[0].lower() in NO_NUMBER and NO_NUMBER.issuperset(map(str.lower, cells)):
        return None
    try:
        x1, y1, x2, y2 = map(int, cells)
    except ValueError:
        numbers = list(map(_number, CORNERS, cells))
        if 0 < max(numbers) <= 1:
            raise ValueError(
                f"the box ({', '.join(cells)}) is in fractions of the picture. Give it in pixels."
            ) from None
        x1, y1, x2, y2 = map(round, numbers)
    return x1, y1, x2, y2


def _number(column: str, cell: str) -> float:
    try:
        number = float(cell.replace(",", "."))
        round(number)  # Refuses NaN and infinity.
    except (ValueError, OverflowError):
        raise ValueError(
            f"{column} is {cell!r}. Give all four corners as plain numbers of pixels, or none."
        ) from None
    return number


def check_box_columns(sheet: Sheet) -> None:
    columns = set(sheet.columns)
    if columns.issuperset(CORNERS):
        return
    for names in (columns.intersection(CORNERS), *OTHER_BOXES):
        if names and names <= columns:
            raise sheet.error(
                sheet.header_line,
                f"a box needs the columns x1, y1, x2 and y2, but the header has "
                f"{', '.join(sorted(names))}. Give the corners under those names, or remove these.",
            )


def check_decimal_marks(sheet: Sheet, cells: list[tuple[Line, str]]) -> None:
    """1,234 is a decimal only if some other number, such as 310,5, shows what the comma means."""
    for mark in ".,":
        marked = [(line, cell) for line, cell in cells if mark in cell]
        if marked and all(MAYBE_THOUSANDS.fullmatch(cell) for _, cell in marked):
            line, cell = marked[0]
            raise sheet.error(
                line,
                f"{cell!r} could be {cell.replace(mark, '')} or about {cell.split(mark)[0]}. "
                "Write whole pixels, with no thousands separator.",
            )


def _check_corner_order(sheet: Sheet, rows: dict[Line, Row]) -> None:
    for line, row in rows.items():
        if (box := row.box) and (box[2] < box[0] or box[3] < box[1]):
            raise sheet.error(
                line,
                f"the box {box} ends before it starts. "
                "Give the right and bottom edges as x2 and y2, not a width and a height.",
            )


def _with_makes(sheet: Sheet, rows: dict[Line, Row]) -> list[Row]:
    """The rows, each with the one make that its class is given."""
    usual = usual_spellings((row.make for row in rows.values()), lambda m: composed(m).casefold())
    given: dict[str, Line] = {}
    for line, row in rows.items():
        if row.make and row.label not in UNKNOWN_LABELS:
            first = given.setdefault(composed(row.label), line)
            if usual[row.make] != usual[rows[first].make]:
                raise sheet.error(
                    line,
                    f"the class {row.label!r} has the make {row.make!r}, but "
                    f"{rows[first].make!r} on line {first}. Correct one, or rename one class.",
                )
    makes = (usual[rows[given.get(composed(row.label), line)].make] for line, row in rows.items())
    return [
        row if make == row.make else row._replace(make=make)
        for row, make in zip(rows.values(), makes, strict=True)
    ]
