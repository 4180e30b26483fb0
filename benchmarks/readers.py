"""What `read_dataset` takes for a row of each layout, on made annotations and empty photos."""

import json
import time
from pathlib import Path
from typing import Any

import numpy as np
from scipy.io import savemat

from vmmr.data.dataset import read_dataset

NAMES = [f"Make{number % 10} Model{number}" for number in range(50)]
BOX = (100, 120, 420, 360)
_REPEATS = 3

Vehicles = dict[str, int]  # each photo's name, without its suffix, and the number of its class


def seconds_per_row(scratch: Path, rows: int) -> dict[str, float]:
    """CPU time, the least of a few readings, by the name of the layout. A photo has one row."""
    vehicles = {f"{row:06}": row % len(NAMES) for row in range(rows)}
    seconds = {}
    for write in (_folders, _csv, _yolo, _coco, _voc, _compcars, _stanford, _bit_vehicle):
        root = scratch / f"{write.__name__}_{rows}"
        write(root, vehicles)
        dataset = read_dataset(root)
        assert len(dataset.rows) == rows
        seconds[dataset.layout] = min(_seconds(root) for _ in range(_REPEATS)) / rows
    return seconds


def _seconds(root: Path) -> float:
    start = time.process_time()
    read_dataset(root)
    return time.process_time() - start


def _folders(root: Path, vehicles: Vehicles) -> None:
    _write(root, {f"{NAMES[kind]}/{stem}.jpg": "" for stem, kind in vehicles.items()})


def _csv(root: Path, vehicles: Vehicles) -> None:
    box = ",".join(map(str, BOX))
    lines = "".join(f"images/{stem}.jpg,{NAMES[kind]},{box}\n" for stem, kind in vehicles.items())
    _write(root, _photos("images", vehicles) | {"labels.csv": f"path,label,x1,y1,x2,y2\n{lines}"})


def _yolo(root: Path, vehicles: Vehicles) -> None:
    files = {f"labels/{stem}.txt": f"{kind} 0.4 0.5 0.5 0.5\n" for stem, kind in vehicles.items()}
    files["data.yaml"] = f"train: images\nnames: {NAMES}\n"
    _write(root, _photos("images", vehicles) | files)


def _coco(root: Path, vehicles: Vehicles) -> None:
    content = {
        "categories": [{"id": kind, "name": name} for kind, name in enumerate(NAMES)],
        "images": [{"id": stem, "file_name": f"{stem}.jpg"} for stem in vehicles],
        "annotations": [
            {"image_id": stem, "category_id": kind, "bbox": BOX} for stem, kind in vehicles.items()
        ],
    }
    _write(root, _photos("images", vehicles) | {"instances.json": json.dumps(content)})


def _voc(root: Path, vehicles: Vehicles) -> None:
    box = "<xmin>{}</xmin><ymin>{}</ymin><xmax>{}</xmax><ymax>{}</ymax>".format(*BOX)
    text = "<annotation><object><name>{}</name><bndbox>{}</bndbox></object></annotation>"
    files = {f"Annotations/{s}.xml": text.format(NAMES[kind], box) for s, kind in vehicles.items()}
    _write(root, _photos("JPEGImages", vehicles) | files)


def _compcars(root: Path, vehicles: Vehicles) -> None:
    paths = [f"{kind + 1}/{stem}.jpg" for stem, kind in vehicles.items()]
    lists = {"train_surveillance.txt": "\n".join(paths), "test_surveillance.txt": ""}
    _write(root, {f"image/{path}": "" for path in paths} | lists)
    names = np.array([(*name.split(), 0) for name in NAMES], object)
    savemat(root / "sv_make_model_name.mat", {"sv_make_model_name": names})


def _stanford(root: Path, vehicles: Vehicles) -> None:
    _write(root, _photos("cars_train", vehicles))
    rows = [(*BOX, kind + 1, f"{stem}.jpg") for stem, kind in vehicles.items()]
    annotations = _structs(rows, "bbox_x1 bbox_y1 bbox_x2 bbox_y2 class fname")
    savemat(root / "cars_meta.mat", {"class_names": np.array(NAMES, object)})
    savemat(root / "cars_train_annos.mat", {"annotations": annotations})


def _bit_vehicle(root: Path, vehicles: Vehicles) -> None:
    _write(root, _photos(".", vehicles))
    boxes = [_structs([(*BOX, name)], "left top right bottom category") for name in NAMES]
    rows = [(f"{stem}.jpg", 640, 480, boxes[kind]) for stem, kind in vehicles.items()]
    savemat(root / "VehicleInfo.mat", {"VehicleInfo": _structs(rows, "name width height vehicles")})


def _photos(folder: str, vehicles: Vehicles) -> dict[str, str]:
    return {f"{folder}/{stem}.jpg": "" for stem in vehicles}


def _structs(rows: list[Any], fields: str) -> np.ndarray:
    return np.array([rows], [(name, object) for name in fields.split()])


def _write(root: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
