"""Recognising a dataset's layout."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path

from vmmr.data.coco import find_coco, read_coco
from vmmr.data.folders import read_folders
from vmmr.data.labels import UNKNOWN_LABELS, is_among
from vmmr.data.rows import Dataset, Row
from vmmr.data.table import read_table
from vmmr.data.yolo import find_yolo, read_yolo
from vmmr.errors import DatasetError, nearest_name

__all__ = ["UNKNOWN_LABELS", "Dataset", "Row", "read_dataset"]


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
        if description := find_yolo(root):
            return read_yolo(description)
        files = find_coco(root)
        return read_coco(files, root) if files else read_folders(root, frames=frames)
    match path.suffix.lower() if path.is_file() else "":
        case ".csv" | ".tsv" | ".txt":
            return read_table(path)
        case ".yaml" | ".yml":
            return read_yolo(path)
        case ".json":
            return read_coco([path], path.parent.resolve())
    raise DatasetError(
        f"{path} is not a kind of dataset that vmmr reads. Give a folder that holds a folder per "
        "class, a CSV file with the columns path and label, or a YOLO or COCO dataset."
    )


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
