"""`dataset.exclude`: a file of rows to leave out, such as a run's suspects.csv."""

import dataclasses
import os
from pathlib import Path

from vmmr.data.boxes import Box
from vmmr.data.labels import composed
from vmmr.data.layouts.table import (
    CORNERS,
    check_box_columns,
    check_decimal_marks,
    parse_box,
    parse_path,
)
from vmmr.data.listing import SUFFIXES
from vmmr.data.scan import Crop, Scan
from vmmr.data.sheet import MAX_FILE_MB, read_sheet
from vmmr.errors import DatasetError
from vmmr.text import read_text

_STRAYS = "Lines of dataset.exclude that are not in the dataset: {}, such as {}."


def without(scan: Scan, path: Path) -> Scan:
    """A boxed vehicle that is left out counts neither way for a detector."""
    rows, entries = scan.by_path(), _entries(path)
    unusable = {photo for photo, _ in scan.problems}
    known = {composed(photo): photo for photo in (*rows, *unusable)}
    gone: set[Crop] = set()
    photos, strays = set(), []
    for name, box in entries:
        places = (parse_path(name, base) for base in (scan.root, path.parent.resolve()))
        photo = next(filter(None, (known.get(composed(place)) for place in places)), "")
        meant = [crop for crop in rows.get(photo, []) if _is_meant(crop, box)]
        gone.update(meant)
        if photo and not (box and any(crop.boxed for crop in rows.get(photo, []))):
            photos.add(photo)
        elif not meant and photo not in unusable:
            strays.append(f"{name} with the box {box}" if photo else name)
    if strays and len(strays) == len(entries):
        raise DatasetError(
            f"dataset.exclude is {path}, but nothing in it is a row of the dataset: not "
            f"{strays[0]}. Give paths from {scan.root}{os.sep}, or absolute ones."
        )
    crops = [crop for crop in scan.crops if crop not in gone]
    if not crops:
        raise DatasetError(f"dataset.exclude is {path}, which leaves no row of the dataset.")
    ignored = [crop._replace(label="") for crop in scan.crops if crop in gone]
    return dataclasses.replace(
        scan,
        crops=crops,
        unnamed=[crop for crop in [*scan.unnamed, *ignored] if crop.path not in photos],
        problems=[problem for problem in scan.problems if problem[0] not in photos],
        excluded=len(ignored),
        remarks=(*scan.remarks, *(_STRAYS.format(len(strays), first) for first in strays[:1])),
    )


def _is_meant(crop: Crop, box: Box | None) -> bool:
    """The dataset's own box will do as well as the report's, which is clipped to the frame."""
    if not (box and crop.boxed):
        return True
    limits = (*crop.size, *crop.size)
    return crop.box == tuple(
        min(max(edge, 0), limit) for edge, limit in zip(box, limits, strict=True)
    )


def _entries(path: Path) -> list[tuple[str, Box | None]]:
    """Of a file that is one path a line, or of a CSV file with `path` and perhaps a box."""
    lines = [line.strip(' \t",;') for line in read_text(path, limit_mb=MAX_FILE_MB).splitlines()]
    lines = [line for line in lines if line and not line.startswith("# ")]
    if all(line.lower().endswith(SUFFIXES) for line in lines):
        return [(line, None) for line in lines]
    sheet, entries = read_sheet(path, required=("path",)), []
    check_box_columns(sheet)
    records = list(sheet.records(("path", *CORNERS)))
    check_decimal_marks(sheet, [(line, cell) for line, cells in records for cell in cells[1:]])
    for line, (name, *corners) in records:
        try:
            entries += [(name, parse_box(corners))] if name else []
        except ValueError as fault:
            raise sheet.error(line, str(fault)) from None
    return entries
