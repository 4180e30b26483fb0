"""Recognising a dataset's layout."""

from pathlib import Path

from vmmr.data.folders import read_folders
from vmmr.data.labels import UNKNOWN_LABELS
from vmmr.data.rows import Dataset, Row
from vmmr.data.table import read_table
from vmmr.errors import DatasetError

__all__ = ["UNKNOWN_LABELS", "Dataset", "Row", "read_dataset"]


def read_dataset(path: Path) -> Dataset:
    """The rows of a folder per class or of a CSV file. No photo is opened."""
    try:
        path.stat()
    except OSError as error:
        raise DatasetError(
            f"The dataset {path} cannot be read: {error.strerror}. Check its path."
        ) from None
    if path.is_dir():
        return read_folders(path.resolve())
    if path.is_file() and path.suffix.lower() in (".csv", ".tsv", ".txt"):
        return read_table(path)
    raise DatasetError(
        f"{path} is not a kind of dataset that vmmr reads. Give a folder that holds a folder per "
        "class, or a CSV file with the columns path and label."
    )
