"""Recognising a dataset's layout."""

import dataclasses
from collections.abc import Iterator, Sequence
from pathlib import Path

from vmmr.data.labels import UNKNOWN_LABELS, is_among
from vmmr.data.layouts.bit_vehicle import read_bit_vehicle
from vmmr.data.layouts.coco import read_coco, read_coco_file
from vmmr.data.layouts.compcars import read_compcars
from vmmr.data.layouts.folders import EXPECTED, read_folders
from vmmr.data.layouts.stanford import read_stanford
from vmmr.data.layouts.table import read_only_table, read_table, tables_in
from vmmr.data.layouts.voc import read_voc
from vmmr.data.layouts.yolo import read_yolo, read_yolo_file
from vmmr.data.listing import list_folder
from vmmr.data.rows import Dataset, Row
from vmmr.errors import DatasetError, nearest_name

# Each is given a folder, and returns None if that has another layout. The first to answer wins.
_READERS = (
    read_compcars,
    read_stanford,
    read_bit_vehicle,
    read_yolo,
    read_coco,
    read_voc,
    read_only_table,
)


def read_dataset(
    path: Path, *, classes: Sequence[str] | None = None, frames: bool = False
) -> Dataset:
    """The rows of a dataset in any layout, or only those of `classes`. No photo is opened.

    With `frames`, a folder of photos that have no class is a dataset too.
    """
    dataset = _read(path, frames)
    return _only(dataset, classes) if classes else dataset


def _read(path: Path, frames: bool) -> Dataset:
    try:
        path.stat()
    except OSError as error:
        raise DatasetError(
            f"The dataset {path} cannot be read: {error.strerror}. Check its path."
        ) from None
    if path.is_dir():
        root = path.resolve()
        found = (read(folder) for folder in _unwrapped(root) for read in _READERS)
        return next(filter(None, found), None) or _by_folders(root, frames)
    match path.suffix.lower() if path.is_file() else "":
        case ".csv" | ".tsv" | ".txt":
            return read_table(path)
        case ".yaml" | ".yml":
            return read_yolo_file(path)
        case ".json":
            return read_coco_file(path)
        case ".mat":
            folder = path.parent.resolve()
            return _read(folder.parent if folder.name == "devkit" else folder, frames=False)
    raise DatasetError(f"{path} is not a kind of dataset that vmmr reads. {EXPECTED}")


def _by_folders(root: Path, frames: bool) -> Dataset:
    unread = "The classes are the folders, and {} is not read. To use it, give that file."
    remarks = tuple(unread.format(sheet.path.name) for sheet in tables_in(root))
    return dataclasses.replace(read_folders(root, frames=frames), remarks=remarks)


def _unwrapped(folder: Path) -> Iterator[Path]:
    """The folder, and what it only wraps, as an unpacked archive or VOCdevkit does."""
    for _ in range(3):
        yield folder
        listing = list_folder(folder)
        inner = [n for n in listing.folders if n.startswith("VOC2")] or listing.folders
        if len(inner) > 1 and inner[0].startswith("VOC2"):
            raise DatasetError(f"{folder} holds {' and '.join(inner)}. Give one of them.")
        if len(inner) != 1 or listing.photos:
            return
        folder = (folder / inner[0]).resolve()


def _only(dataset: Dataset, classes: Sequence[str]) -> Dataset:
    """A frame whose boxes are all of other classes remains, as one without a vehicle."""
    labels = sorted({row.label for row in dataset.rows} - {""})
    if missing := [name for name in classes if not any(is_among(labels, [name]))]:
        raise DatasetError(
            f"dataset.classes has {missing[0]}, which is no class of {dataset.root}. "
            f"Did you mean {nearest_name(missing[0], labels)}?"
        )
    kept = is_among((row.label for row in dataset.rows), [*classes, "", *UNKNOWN_LABELS])
    pairs = zip(dataset.rows, kept, strict=True)
    rows = [row if keep else Row(row.path, "", row.split) for row, keep in pairs if keep or row.box]
    return dataclasses.replace(dataset, rows=rows)
