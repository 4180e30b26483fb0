from pathlib import Path

import cv2
import numpy as np
import pytest

from benchmarks.clips import passing, write_clip
from tests.project import Project
from vmmr.data.demo import design, draw_frame

MODEL = Path(__file__).parents[1] / "recognizer" / "formats" / "2.h5"  # which has a detector
CARS = {40: "Škoda <b>&", 80: "=1+1"}
FRAMES = 24


def photo(number):
    return draw_frame(design(number), np.random.default_rng(7))[0]


def frames_of(number, size=(640, 480)):
    return list(passing(photo(number), size, FRAMES, np.random.default_rng(number)))


@pytest.fixture(scope="session")
def clip(tmp_path_factory):
    """Each of CARS passes once."""
    frames = [frame for number in CARS for frame in frames_of(number)]
    return write_clip(tmp_path_factory.mktemp("clip") / "two: cars.mp4", frames)


@pytest.fixture
def user(tmp_path):
    cv2.imwrite(str(tmp_path / "car.jpg"), photo(40))
    return Project(tmp_path)
