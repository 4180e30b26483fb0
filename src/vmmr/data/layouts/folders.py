"""The layout with a folder per class, with or without train/ and test/ above. VMMRdb is one."""

import os
import re
from pathlib import Path

from vmmr.data.labels import UNKNOWN_LABELS, clean_label
from vmmr.data.listing import list_folder, photos_under
from vmmr.data.rows import SPLITS, Dataset, Row, assemble
from vmmr.errors import DatasetError

VEHICLE = "vehicle"
# Folders of YOLO, VOC, COCO, Stanford Cars, CompCars and CSV datasets. No vehicle is called so.
NOT_CLASSES = frozenset(
    {"images", "image", "imgs", "img", "photos", "frames", "jpegimages", "imagesets"}
    | {"labels", "annotations", "cars_train", "cars_test", "devkit", "sv_data", "sheets"}
)
EXPECTED = (
    "Expected a folder per class, with or without train/ and test/ above; a CSV file with the "
    "columns path and label; YOLO's data.yaml; COCO's JSON files; PASCAL VOC's Annotations/; or "
    "CompCars' sv_data/, Stanford Cars' devkit/ or BIT-Vehicle's VehicleInfo.mat."
)
_VMMRDB = re.compile(r"([^_]+)_.+_(?:19|20)\d\d")  # make, model and year


def read_folders(root: Path, *, frames: bool = False) -> Dataset:
    """A row for each photo at any depth of a class folder. `root` is a resolved path.

    With `frames`, and no class folder, the photos are all of the class VEHICLE.
    """
    splits = _split_folders(root)
    rows: list[Row] = []
    loose: list[Row] = []
    unlabelled = len(list_folder(root).photos) if splits else 0
    for folder, split in (splits or {root: "train"}).items():
        listing = list_folder(folder)
        _check_names(folder, listing.folders)
        loose += [Row(str(folder / name), VEHICLE, split) for name in listing.photos]
        for name in listing.folders:
            photos = photos_under(folder / name, above=(root, folder))
            _check_depth(folder / name, photos)
            label = clean_label(name)
            rows += [Row(photo, label, split) for photo in photos]
    if rows:
        makes = _makes({row.label for row in rows})
        rows = [row._replace(make=makes.get(row.label, "")) for row in rows] if makes else rows
        layout = "VMMRdb" if makes else "a folder per class"
        return assemble(rows, unlabelled + len(loose), root, layout)
    if not (frames and loose):
        hint = " (vmmr label groups such frames, and detector.kind dpm trains a detector on them)"
        raise _unexpected(root, f"no photo lies in a class folder{hint if loose else ''}")
    return assemble(loose, unlabelled, root, "a folder of frames")


def _makes(labels: set[str]) -> dict[str, str]:
    """If the classes are named as in VMMRdb, but for one in ten."""
    classes = labels.difference(UNKNOWN_LABELS)
    makes = {label: match[1] for label in classes if (match := _VMMRDB.fullmatch(label))}
    return makes if len(makes) >= 0.9 * len(classes) else {}


def _split_folders(root: Path) -> dict[Path, str]:
    """The split that each of train/, val/ and test/ holds; empty if there are none."""
    names = list_folder(root).folders
    splits = {root / name: SPLITS[name.lower()] for name in names if name.lower() in SPLITS}
    for name in names if splits else []:
        if root / name not in splits and photos_under(root / name, above=(root,)):
            raise _unexpected(root, f"the photos in {name}/ belong to no split")
    return splits


def _check_names(folder: Path, names: list[str]) -> None:
    """Refuses the folders of another layout, with photos or without."""
    for name in names:
        if name.lower() in NOT_CLASSES or not name.strip():
            raise _unexpected(folder, f"{name}/ is not the name of a class")


def _check_depth(folder: Path, photos: list[str]) -> None:
    """Refuses a folder that lies above the classes."""
    start = len(str(folder)) + 1
    inner = {photo[start:].partition(os.sep)[0] for photo in photos if os.sep in photo[start:]}
    if any(name.lower() in SPLITS for name in inner):
        raise _unexpected(folder.parent, f"{folder.name}/ holds splits, so it is not a class")
    if len(inner) > 1 and len(list_folder(folder.parent).folders) == 1:
        raise DatasetError(
            f"{folder.parent} holds one folder, {folder.name}/, with more folders in it. If those "
            "are the classes, move them up a level or give that folder as the dataset."
        )


def _unexpected(folder: Path, fault: str) -> DatasetError:
    listing = list_folder(folder)
    names = [f"{name}/" for name in listing.folders] + listing.others + listing.photos
    found = ", ".join(names[:8]) + (f" and {len(names) - 8} more" if len(names) > 8 else "")
    tables = " or ".join(name for name in listing.others if name.lower().endswith(".csv"))
    return DatasetError(
        f"{folder} is not a dataset that vmmr reads: {fault}. Found {found or 'nothing'}. "
        + EXPECTED
        + (f" To use {tables}, give that file." if tables else "")
    )
