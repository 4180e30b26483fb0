"""`vmmr predict --draw`: saving each frame with its boxes and labels."""

from itertools import count
from pathlib import Path

import cv2
import numpy as np

from vmmr.report.drawing import with_vehicles
from vmmr.vehicle import Vehicle


def drawn(frame: np.ndarray, vehicles: list[Vehicle]) -> bytes:
    return cv2.imencode(".jpg", with_vehicles(frame, vehicles))[1].tobytes()


def save_new(folder: Path, name: Path, content: bytes) -> Path:
    """As a JPEG file of that relative `name`, numbered if that holds anything else."""
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    for number in count(1):
        path = folder / name.with_name(f"{name.stem}{f'-{number}' if number > 1 else ''}.jpg")
        try:
            with path.open("xb") as file:
                file.write(content)
        except FileExistsError:
            if not (path.is_file() and path.read_bytes() == content):
                continue
        break
    return path
