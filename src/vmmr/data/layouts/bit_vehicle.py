"""BIT-Vehicle: frames side by side, and VehicleInfo.mat with each vehicle's box and type."""

from pathlib import Path

import numpy as np

from vmmr.data.boxes import from_inclusive
from vmmr.data.layouts.matlab import matlab_file
from vmmr.data.rows import Dataset, Row, assemble


def read_bit_vehicle(root: Path) -> Dataset | None:
    """Its edges run from 1 to the frame's full width and height, so both ends are included."""
    if not (path := root / "VehicleInfo.mat").is_file():
        return None
    rows = []
    with matlab_file(path, "`VehicleInfo` with `name`, a size and `vehicles`") as content:
        for frame in np.atleast_1d(content["VehicleInfo"]):
            size = int(frame["width"]), int(frame["height"])
            for each in np.atleast_1d(frame["vehicles"]):
                box = from_inclusive(each[edge] for edge in ("left", "top", "right", "bottom"))
                label = str(each["category"])
                rows.append(Row(f"{root}/{frame['name']}", label, "train", box, measured_on=size))
    return assemble(rows, 0, root, "BIT-Vehicle")
