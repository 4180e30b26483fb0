"""The YOLO layout: a file of boxes for each photo, and data.yaml or classes.txt to name them."""

import math
import os
import re
from pathlib import Path
from typing import Any

import yaml

from vmmr.data.labels import clean_label
from vmmr.data.listing import list_folder, photos_under
from vmmr.data.rows import SPLITS, WHOLE, Dataset, Row, assemble
from vmmr.errors import DatasetError
from vmmr.text import read_text

_LIMIT_MB = 50
_LABELS = ("labels", "Labels", "LABELS")
_NAMES = ("classes.txt", "labels/classes.txt", "obj.names")


def read_yolo(folder: Path) -> Dataset | None:
    yamls = [folder / name for name in list_folder(folder).others if _is_yaml(Path(name))]
    yamls.sort(key=lambda path: path.stem.lower() != "data")
    described = [path for path in yamls if _mentions_names(path)]
    found = described or [path for path in map(folder.joinpath, _NAMES) if path.is_file()]
    # A folder per class may come with a list of them too, but not with files of boxes.
    return read_yolo_file(found[0]) if found and _has_boxes(folder, 3) else None


def _is_yaml(path: Path) -> bool:
    return path.suffix.lower() in (".yaml", ".yml")


def _mentions_names(path: Path) -> bool:
    return b"names" in path.read_bytes().replace(b"\0", b"").lower()


def _has_boxes(folder: Path, depth: int) -> bool:
    listing = list_folder(folder)
    texts = {name.removesuffix(".txt") for name in listing.others}
    return (
        "labels" in map(str.lower, listing.folders)
        or any(photo.rpartition(".")[0] in texts for photo in listing.photos)
        or (depth > 1 and any(_has_boxes(folder / name, depth - 1) for name in listing.folders))
    )


def read_yolo_file(path: Path) -> Dataset:
    """`path` is data.yaml, or a file with a class on each line."""
    root = path.parent.resolve()
    if _is_yaml(path):
        names, splits = _read_description(path, root)
    else:
        root = root.parent if root.name == "labels" else root
        names = dict(enumerate(read_text(path, limit_mb=1).strip().splitlines()))
        splits = {photo: _split_of(photo, root) for photo in photos_under(root)}
    rows = []
    for photo, split in splits.items():
        boxes = _read_boxes(photo, split, names)
        rows += boxes or [Row(photo, "", split)]
    if not any(row.label for row in rows):
        raise DatasetError(
            f"{path} describes a YOLO dataset, but none of its {len(splits)} photos has a box. "
            "Expected labels/ beside images/, with a .txt file named like each photo."
        )
    # Such a split has lost its labels, or had them withheld. It does not show empty roads.
    boxed = {row.split for row in rows if row.label}
    if "train" in splits.values() and "train" not in boxed:
        raise DatasetError(f"{path}: no training photo has a box. Expected labels/ beside images/.")
    kept = [row for row in rows if row.split in boxed]
    return assemble(kept, len(rows) - len(kept), root, "YOLO")


def _read_description(path: Path, root: Path) -> tuple[dict[int, str], dict[str, str]]:
    """The class names by number, and each photo's split."""
    try:
        content = yaml.load(read_text(path, limit_mb=1), yaml.BaseLoader)
        entries: dict[str, Any] = {key.strip().lower(): value for key, value in content.items()}
        listed = entries["names"]
        pairs = enumerate(listed) if isinstance(listed, list) else listed.items()
        names = {int(number): name.strip() for number, name in pairs}
    except yaml.YAMLError as error:
        raise DatasetError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    except (AttributeError, KeyError, ValueError):
        raise DatasetError(
            f"{path} does not describe a YOLO dataset: that needs `names`, as a list or by number."
        ) from None
    base = root / str(entries.get("path", "")).replace("\\", "/")
    splits: dict[str, str] = {}
    # Training first: a `val` that repeats it then holds no photo of its own.
    for key in sorted(entries.keys() & SPLITS, key=lambda key: (SPLITS[key] != "train", key)):
        for entry in entries[key] if isinstance(entries[key], list) else [entries[key]]:
            if str(entry).lower() in ("", "null", "~", "none"):
                continue
            found = _locate(str(entry), root, base)
            if found is None and SPLITS[key] != "test":  # exports list one whether it exists or not
                raise DatasetError(f"{path} gives {key} as {entry}, which is nowhere in {root}.")
            for photo in _photos(found, root) if found else []:
                splits.setdefault(photo, SPLITS[key])
    if not splits:
        raise DatasetError(f"{path} leads to no photos. Give `train` as a folder of them.")
    return names, splits


def _locate(entry: str, root: Path, base: Path) -> Path | None:
    """Paths are often from the author's machine, or start with a `..` too many.

    So the longest end of the path that exists in the dataset's own folder comes first, unless
    it would take a name out of a relative path that exists.
    """
    given = Path(entry.strip().replace("\\", "/"))
    parts = [part for part in given.parts if part not in ("..", "/")]
    ends = ["/".join(parts[start:]) for start in range(max(len(parts), 1))]
    if len(ends) > 1 and ends[-1].lower() == "images":
        ends.pop()  # alone, it may be the folder of all splits
    inside = [root / end for end in ends]
    twins = {"val": "valid", "valid": "val"}
    inside += [root.joinpath(*(twins.get(part, part) for part in end.split("/"))) for end in ends]
    beside = [] if given.is_absolute() else [root / given]  # such as a sibling dataset's folder
    return next(filter(os.path.exists, [inside[0], *beside, *inside, base / given]), None)


def _photos(place: Path, root: Path) -> list[str]:
    """Of a folder, or of a file that lists them."""
    if place.is_dir():
        return photos_under(Path(os.path.normpath(place)))
    lines = filter(str.strip, read_text(place, limit_mb=_LIMIT_MB).splitlines())
    return [os.path.normpath(_locate(line, root, place.parent) or root / line) for line in lines]


def _split_of(photo: str, root: Path) -> str:
    folders = Path(photo).relative_to(root).parts[:-1]
    return next((SPLITS[name.lower()] for name in folders if name.lower() in SPLITS), "train")


def _read_boxes(photo: str, split: str, names: dict[int, str]) -> list[Row]:
    """No file means no vehicle."""
    stem = os.path.splitext(photo)[0]  # noqa: PTH122 (a Path for each would cost more than the file)
    found = re.fullmatch(r"(.*[/\\])images([/\\].*)", stem, re.IGNORECASE)
    mirrored = [name.join(found.groups()) for name in _LABELS] if found else []
    path = next(filter(os.path.isfile, (f"{each}.txt" for each in (*mirrored, stem))), None)
    lines = read_text(Path(path), limit_mb=_LIMIT_MB).splitlines() if path else []
    rows = []
    for number, line in enumerate(lines, 1):
        try:
            if line.strip() and not line.lstrip().startswith("#"):
                label, box = _parse(line, names)
                rows.append(Row(photo, label, split, box, measured_on=WHOLE))
        except ValueError as fault:
            raise DatasetError(f"{path}, line {number}: {fault}") from None
    return list(dict.fromkeys(rows))


def _parse(line: str, names: dict[int, str]) -> tuple[str, tuple[float, float, float, float]]:
    """A box, perhaps with a confidence after it, or the points of an outline."""
    cells = line.split() if len(line.split()) > 1 else line.split(";" if ";" in line else ",")
    try:
        kind, *values = (float(cell.strip(",").replace(",", ".")) for cell in cells)
    except ValueError:
        values = []
    if len(values) < 4 or (len(values) > 5 and len(values) % 2) or not math.isfinite(sum(values)):
        raise ValueError(f"expected `class cx cy w h`, but found {line.strip()[:60]!r}.")
    if not (kind.is_integer() and names.get(int(kind))):
        raise ValueError(
            f"there is no class {cells[0]}. The {len(names)} names are numbered from 0."
        )
    if len(values) > 5:
        box = min(values[::2]), min(values[1::2]), max(values[::2]), max(values[1::2])
    else:
        x, y, width, height = values[:4]
        box = x - width / 2, y - height / 2, x + width / 2, y + height / 2
    if max(map(abs, box)) > 2:
        raise ValueError("the box is in pixels. Give it in fractions of the picture, from 0 to 1.")
    return clean_label(names[int(kind)]), box
