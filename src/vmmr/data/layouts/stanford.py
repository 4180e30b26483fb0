"""Stanford Cars: a folder of photos for each split, and the devkit's boxes and classes."""

from pathlib import Path

import numpy as np

from vmmr.data.boxes import from_inclusive
from vmmr.data.layouts.matlab import matlab_file, numbered
from vmmr.data.listing import list_folder
from vmmr.data.rows import Dataset, Row, assemble
from vmmr.errors import DatasetError

_ANNOTATIONS = {"train": "cars_train_annos.mat", "test": "cars_test_annos_withlabels.mat"}
_TWO_WORDS = ("AM General", "Aston Martin", "Land Rover")


def read_stanford(root: Path) -> Dataset | None:
    places = [root / "devkit", root, root / "car_devkit" / "devkit", root / "car_devkit"]

    def find(name: str) -> Path | None:
        return next((place / name for place in places if (place / name).is_file()), None)

    if not (meta := find("cars_meta.mat")):
        return None
    if not find(_ANNOTATIONS["train"]):
        raise DatasetError(f"Stanford Cars needs {_ANNOTATIONS['train']} beside {meta}.")
    with matlab_file(meta, "`class_names`") as content:
        names = list(map(str, np.atleast_1d(content["class_names"])))
    rows, unlabelled = [], 0
    for split, name in _ANNOTATIONS.items():
        folder = root / f"cars_{split}"
        folder = folder / folder.name if (folder / folder.name).is_dir() else folder
        if not (path := find(name)):
            unlabelled += len(list_folder(folder).photos) if folder.is_dir() else 0
            continue
        with matlab_file(path, "`annotations` with a box, `class` and `fname`") as content:
            for each in np.atleast_1d(content["annotations"]):
                label = numbered(names, each["class"])
                box = from_inclusive(each[f"bbox_{edge}"] for edge in ("x1", "y1", "x2", "y2"))
                rows.append(Row(f"{folder}/{each['fname']}", label, split, box, _make(label)))
    return assemble(rows, unlabelled, root, "Stanford Cars")


def _make(label: str) -> str:
    return next((make for make in _TWO_WORDS if label.startswith(make)), label.partition(" ")[0])
