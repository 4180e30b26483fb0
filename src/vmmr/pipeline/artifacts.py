"""Reading what earlier stages left in the cache."""

import copy
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import h5py
import numpy as np

from vmmr import store
from vmmr.errors import CacheError
from vmmr.pipeline.plan import Job
from vmmr.store import Record


def opened(path: Path) -> h5py.File:
    """The artifact, once checked."""
    if not (path.exists() and store.is_whole(path)):
        raise CacheError(f"The cache file {path} was damaged, and is gone. Run again to remake it.")
    return store.reading(path)


def remove_damaged(paths: Iterable[Path]) -> None:
    for path in paths:
        with suppress(FileNotFoundError):
            if not store.is_whole(path):
                path.unlink()


def read(path: Path, name: str, kind: type[Record]) -> Record:
    with opened(path) as file:
        return store.get(file, name, kind)


def read_input(job: Job, stage: str, kind: type[Record]) -> Record | None:
    """What the job's one input of that stage holds under the stage's name, if it has one."""
    paths = job.inputs(stage)
    return read(paths[0], stage, kind) if paths else None


def write(path: Path, **values: object) -> None:
    with store.writing(path) as file:
        store.put(file, **values)


class StoredCodes:
    """Rows of the codes in several shards, read from disk when they are asked for."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self._paths, self._offsets, counts = paths, [], []
        for path in paths:
            with opened(path) as file:
                self._offsets.append(file["codes"].id.get_offset())
                count, self.width = file["codes"].shape
            counts.append(count)
        self._stride, self._first = self.width, 0
        self._shards = np.repeat(np.arange(len(paths)), counts)
        self._places = np.concatenate([np.arange(count) for count in counts])

    def subset(self, rows: np.ndarray) -> "StoredCodes":
        chosen = copy.copy(self)
        chosen._shards, chosen._places = self._shards[rows], self._places[rows]
        return chosen

    def split(self, widths: Sequence[int]) -> list["StoredCodes"]:
        """Into runs of so many columns."""
        halves = [copy.copy(self) for _ in widths]
        for number, half in enumerate(halves):
            half._first, half.width = sum(widths[:number]), widths[number]
        return halves

    def __len__(self) -> int:
        return len(self._shards)

    def __getitem__(self, rows: np.ndarray) -> np.ndarray:
        # Plain reads hold no file open, map nothing into memory, and cost a tenth of HDF5's.
        out = np.empty((len(rows), self.width), np.uint8)
        shards, places = self._shards[rows], self._places[rows]
        for shard in np.unique(shards):
            with self._paths[shard].open("rb", buffering=0) as stream:
                for i in np.flatnonzero(shards == shard):
                    stream.seek(self._offsets[shard] + places[i] * self._stride + self._first)
                    if stream.readinto(out[i].data) != self.width:
                        raise CacheError(f"{self._paths[shard]} changed during the run. Run again.")
        return out
