"""CompCars' surveillance set: crops in numbered folders, a list for each split, and the names."""

import os
from collections import Counter
from pathlib import Path

from vmmr.data.layouts.matlab import matlab_file, numbered
from vmmr.data.rows import Dataset, Row, assemble
from vmmr.errors import DatasetError
from vmmr.text import read_text

_NAMES = "sv_make_model_name"


def read_compcars(folder: Path) -> Dataset | None:
    root = next((f for f in (folder, folder / "sv_data") if (f / f"{_NAMES}.mat").is_file()), None)
    if root is None:
        return None
    classes, rows = _classes(root / f"{_NAMES}.mat"), []
    for split in ("train", "test"):
        path = root / f"{split}_surveillance.txt"
        for number, line in enumerate(read_text(path, limit_mb=50).splitlines(), 1):
            if name := line.strip().replace("\\", "/"):
                try:
                    label, make = numbered(classes, name.partition("/")[0])
                except ValueError:
                    raise DatasetError(
                        f"{path}, line {number}: expected a class from 1 to {len(classes)}, a / "
                        f"and a file's name, but found {name[:60]!r}."
                    ) from None
                rows.append(Row(os.path.normpath(f"{root}/image/{name}"), label, split, make=make))
    return assemble(rows, 0, root, "CompCars surveillance")


def _classes(path: Path) -> list[tuple[str, str]]:
    """Each class's label and make. Two classes of one name get their numbers too."""
    with matlab_file(path, "a make, a model and a number for each class") as content:
        pairs = [(str(a).strip(), str(b).strip()) for a, b, _ in content[_NAMES].reshape(-1, 3)]
    names = [model if model.startswith(f"{make} ") else f"{make} {model}" for make, model in pairs]
    counts = Counter(names)
    return [
        (name if counts[name] == 1 else f"{name} ({number})", make)
        for number, (name, (make, _)) in enumerate(zip(names, pairs, strict=True), 1)
    ]
