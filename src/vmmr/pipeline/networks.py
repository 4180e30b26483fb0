"""What the jobs that need torch share: networks in the cache, and the crops that tune them."""

import copy
import io
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch

from vmmr.neural.backbone import Backbone, load_backbone
from vmmr.neural.tuning import fine_tune, packed, usual_epochs
from vmmr.pipeline.artifacts import opened, read
from vmmr.pipeline.describing import map_crops
from vmmr.pipeline.found import main_vehicles
from vmmr.pipeline.plan import Job

Result = TypeVar("Result")

_QUIET = 30  # seconds between two lines of progress


def pretrained(job: Job, threads: int) -> Backbone:
    torch.set_num_threads(threads)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        with opened(job.inputs("weights")[0]) as file:
            for name, content in file["files"].items():
                content[()].tofile(Path(scratch, name))
        return load_backbone(Path(scratch), job.settings.backbone.size)


def as_bytes(backbones: list[Backbone]) -> np.ndarray:
    torch.save([each.state_dict() for each in backbones], content := io.BytesIO())
    return np.frombuffer(content.getbuffer(), np.uint8)


def latest(job: Job, threads: int) -> list[Backbone]:
    """The network of each view, as the last of the job's inputs left them."""
    if not (paths := job.inputs("regions") or job.inputs("tuning")):
        return [pretrained(job, threads)]
    content = io.BytesIO(read(paths[0], "weights", np.ndarray).tobytes())
    states = torch.load(content, weights_only=True)
    start = pretrained(job, threads)
    backbones = [copy.deepcopy(start) for _ in states]
    for backbone, state in zip(backbones, states, strict=True):
        backbone.load_state_dict(state)
    return backbones


class Lessons:
    """The training rows. Unknown vehicles are classes to the network, like any other."""

    def __init__(self, job: Job, threads: int) -> None:
        self._job, self._threads = job, threads
        self.crops = job.plan.read(job.attachment["crops"])
        self.targets = np.unique(job.attachment["labels"], return_inverse=True)[1]
        found = main_vehicles(job.inputs("detections"))
        self.clear = np.array([not isinstance(b or found[p], str) for _, (_, p, b) in self.crops])
        self._said = time.monotonic()

    def each(self, rows: np.ndarray, function: Callable[[np.ndarray], Result]) -> Iterator[Result]:
        return map_crops(self._job, function, self._threads, [self.crops[row] for row in rows])

    def pictures(self, rows: np.ndarray, view: np.ndarray) -> list[np.ndarray]:
        size = self._job.settings.backbone.size
        return list(self.each(rows, lambda crop: packed(crop, view, size)))

    def teach(
        self, backbone: Backbone, rows: np.ndarray, view: np.ndarray, share: float = 1
    ) -> Backbone:
        """For this `share` of the epochs."""
        settings, cnn = self._job.settings, self._job.settings.cnn
        return fine_tune(
            backbone,
            self.pictures(rows, view),
            self.targets[rows],
            size=settings.backbone.size,
            epochs=share * (cnn.epochs or usual_epochs(len(rows))),
            rate=cnn.rate,
            jitter=cnn.jitter,
            seed=settings.seed,
            threads=self._threads,
            progress=self._progress,
        )

    def _progress(self, done: int, steps: int) -> None:
        if time.monotonic() - self._said > _QUIET:
            self._said = time.monotonic()
            print(f"Fine-tuning: step {done} of {steps}", file=sys.stderr)
