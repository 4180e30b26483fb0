"""A user's folder, with a small drawn dataset and settings, in which the real command runs."""

import csv
import re
import shutil
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from vmmr.data.demo import design, draw_crop, draw_frame

ROOT = Path(__file__).resolve().parents[1]
VMMR = (sys.executable, "-m", "vmmr")
# Design numbers. The names are as awkward as real ones.
CLASSES = {"208": 0, "Ram C/V": 1, "Škoda <b>&": 40, "=1+1": 80}
MAKES = {"208": "Alder", "Ram C/V": "Alder", "Škoda <b>&": "Škoda", "=1+1": "Sum"}
SMALL = """
name: gate
dataset: {path: photos/labels.csv}
preprocess: {size: 120}
codebook: {words: 128, sample: 20000, iterations: 4}
svm: {folds: 4}
cache: {shard_size: 40}
"""


def read_csv(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def jobs(self):
        """How many jobs of each stage ran."""
        return Counter(re.findall(r"Finished jobid: \d+ \(Rule: (?!publish)(\w+)\)", self.err))


class Project:
    def __init__(self, folder):
        self.folder = folder
        self.photos, self.results = folder / "photos", folder / "results"
        self.table, self.cache = self.photos / "labels.csv", self.results / "cache"
        self.published = self.results / "gate"
        self.model = self.published / "model.h5"

    @classmethod
    def drawn(cls, folder):
        project = cls(folder)
        project.photos.mkdir(parents=True)
        (folder / "small.yaml").write_text(SMALL)
        rows = [
            project.draw(label, number, "train" if i < 12 else "test", seed=100 * number + i)
            for label, number in CLASSES.items()
            for i in range(16)
        ]
        rows += [project.draw("unknown", 200 + 7 * i, "test", seed=20_000 + i) for i in range(6)]
        project.write_rows(rows)
        return project

    def draw(self, label, number, split, *, seed):
        """Save a new photo, and return its row."""
        name = f"{seed:05d}.jpg"
        picture, box = self.picture(design(number), np.random.default_rng(seed))
        cv2.imwrite(str(self.photos / name), picture)
        corners = dict(zip(("x1", "y1", "x2", "y2"), box, strict=True))
        return {
            "path": name,
            "label": label,
            "make": MAKES.get(label, ""),
            "split": split,
        } | corners

    @staticmethod
    def picture(vehicle, rng):
        crop = draw_crop(vehicle, rng, width=200)
        return crop, (0, 0, crop.shape[1], crop.shape[0])

    def copy(self, folder):
        shutil.copytree(self.folder, folder)
        return type(self)(folder)

    @property
    def rows(self):
        return read_csv(self.table)

    def write_rows(self, rows):
        with self.table.open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, rows[0])
            writer.writeheader()
            writer.writerows(rows)

    def edit_row(self, index, **cells):
        rows = self.rows
        rows[index] |= cells
        self.write_rows(rows)

    def run(self, *command, status=0, **options):
        done = subprocess.run(
            list(map(str, command)), cwd=self.folder, capture_output=True, text=True, **options
        )
        assert status is None or done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr, done.stderr
        return Outcome(done.returncode, done.stdout, done.stderr)

    def vmmr(self, *arguments, **options):
        return self.run(*VMMR, *arguments, **options)

    def training(self, *arguments, vmmr=VMMR):
        """The command that trains. An argument with = in it, but no --, is a setting."""
        command = [*vmmr, "train", "--configfile", "small.yaml", "--cores", "2"]
        for each in arguments:
            command += ["--set", each] if "=" in each and each[0] != "-" else [each]
        return command

    def train(self, *arguments, **options):
        return self.run(*self.training(*arguments), **options)

    def start(self, *command):
        """In the background, with its jobs in a process group of their own."""
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen(command, cwd=self.folder, start_new_session=True, **pipes)


class Gate(Project):
    """The same with whole frames, so that a detector is trained too."""

    picture = staticmethod(draw_frame)
