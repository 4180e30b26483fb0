"""The COCO layout: JSON files that list photos, boxes and categories, one file for each split."""

import json
import math
import os
import re
from pathlib import Path
from typing import Any

from vmmr.data.labels import clean_label
from vmmr.data.listing import list_folder
from vmmr.data.rows import SPLITS, Dataset, Row, assemble
from vmmr.errors import DatasetError

MAX_FILE_MB = 1000
_SPLITS = SPLITS | {"eval": "val", "minival": "val", "trainval": "train"}
_WORD = re.compile(f"(?<![a-z])({'|'.join(_SPLITS)})(?:set|data)?(?![a-z])")


def read_coco(folder: Path) -> Dataset | None:
    """From the annotation files in the folder, in annotations/, or in those of its splits."""
    inner = (
        name for name in list_folder(folder).folders if name.lower() in (*SPLITS, "annotations")
    )
    places = [folder, *map(folder.joinpath, inner)]
    files = [place / name for place in places for name in list_folder(place).others]
    files = [path for path in files if path.suffix.lower() == ".json"]
    # COCO itself keeps captions and key points of the same photos beside them.
    files = [path for path in files if path.name.startswith("instances_")] or files
    contents = {path: content for path in files if _is_coco(content := _content(path))}
    return _read(contents, folder) if contents else None


def read_coco_file(path: Path) -> Dataset:
    return _read({path: _content(path)}, path.parent.resolve())


def _is_coco(content: bytes) -> bool:
    text = content.replace(b"\0", b"")  # which UTF-16 has between the letters
    return b'"annotations"' in text and b'"images"' in text


def _read(files: dict[Path, bytes], root: Path) -> Dataset:
    """One file alone is all training rows."""
    rows: list[Row] = []
    for path, content in files.items():
        split = _split_of(path, root) if len(files) > 1 else "train"
        try:
            rows += _rows(path, json.loads(content), split, root)
        except (UnicodeError, json.JSONDecodeError, RecursionError) as error:
            raise DatasetError(f"{path} is not valid JSON: {error}.") from None
        except (AttributeError, LookupError, OverflowError, TypeError, ValueError) as error:
            fault = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
            raise DatasetError(
                f"{path} is not in the COCO layout: {fault}. Expected `images` with `id` and "
                "`file_name`, `categories` with `id` and `name`, and `annotations` with "
                "`image_id`, `category_id` and `bbox`."
            ) from None
    if not any(row.label for row in rows):
        raise DatasetError(f"{', '.join(map(str, files))}: there is no box among the annotations.")
    return assemble(list(dict.fromkeys(rows)), 0, root, "COCO")


def _split_of(path: Path, root: Path) -> str:
    """It is in the file's name or its folder's."""
    inside = path.resolve().is_relative_to(root)
    name = str(path.resolve().relative_to(root) if inside else path.name)
    return next((_SPLITS[word] for word in _WORD.findall(name.lower())), "train")


def _content(path: Path) -> bytes:
    if path.stat().st_size > MAX_FILE_MB * 2**20:
        raise DatasetError(f"{path} is larger than the limit of {MAX_FILE_MB} MB.")
    return path.read_bytes()


def _rows(path: Path, content: dict[str, Any], split: str, root: Path) -> list[Row]:
    names = {str(each["id"]): clean_label(str(each["name"])) for each in content["categories"]}
    if not all(str(each["name"] or "").strip() for each in content["categories"]):
        raise ValueError("a category has no name")
    files = {str(each["id"]): each["file_name"].replace("\\", "/") for each in content["images"]}
    folder = _photo_folder(path, root, list(files.values())[:20])
    photos = {}
    for image in content["images"]:
        size = (int(image.get("width") or 0), int(image.get("height") or 0))
        photo = os.path.normpath(folder / files[str(image["id"])])
        photos[str(image["id"])] = Row(photo, "", split, measured_on=size if all(size) else None)
    rows = []
    for each in content["annotations"]:
        image, category = str(each["image_id"]), str(each["category_id"])
        if image not in photos or category not in names:
            raise ValueError(
                f"a box has the image {image} and the category {category}, and one is not listed"
            )
        x, y, width, height = map(float, each["bbox"])
        if not math.isfinite(x + y + width + height):
            raise ValueError(f"a box is {each['bbox']}")
        label = "" if int(each.get("iscrowd") or 0) else names[category]
        rows.append(photos[image]._replace(label=label, box=(x, y, x + width, y + height)))
    shown = {row.path for row in rows}
    # A file without any box is a test set whose labels were withheld, not one of empty roads.
    return rows and rows + [row for row in photos.values() if row.path not in shown]


def _photo_folder(path: Path, root: Path, names: list[str]) -> Path:
    """The first of the usual places that holds one of these photos."""
    here, own = path.parent.resolve(), path.stem.rpartition("_")[2]  # train2017, of instances_…
    bases = dict.fromkeys([here, root, here.parent])
    names_of_split = [own, *_WORD.findall(path.stem.lower())]
    inner = [*names_of_split, *(f"images/{each}" for each in names_of_split), "", "images", "data"]
    places = [base / sub for base in bases for sub in inner]
    return next((place for place in places if any((place / n).is_file() for n in names)), here)
