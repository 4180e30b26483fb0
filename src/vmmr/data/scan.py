"""Checking a dataset's photos, and naming each crop by its content.

`vmmr.data.images` is imported where it is needed: a run in which no photo has changed should not
wait for OpenCV to load.
"""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

from vmmr.data.boxes import Box, clip, cut
from vmmr.data.memo import Finding, read_memo, stamp_of, write_memo
from vmmr.data.rows import WHOLE, Dataset, Row
from vmmr.errors import DatasetError, ImageError
from vmmr.threads import in_order, spans

BATCH = 32

Progress = Callable[[int, int], None]


class Crop(NamedTuple):
    """A row that can be used. If it gave no box, `boxed` is false and `box` is the whole picture.

    `photo` is the digest of the file's content, and `key` that of `photo` and `box`: renaming or
    relabelling changes neither.
    """

    path: str
    label: str
    split: str
    box: Box
    make: str
    view: str
    group: str
    boxed: bool
    photo: str
    key: str
    size: tuple[int, int]  # the photo's width and height
    grey: bool
    extras: tuple[str, ...]

    @property
    def source(self) -> tuple[str, str, Box]:
        """What `load_crops` takes."""
        return self.path, self.photo, self.box


@dataclass(frozen=True)
class Scan:
    """The usable rows, in the dataset's order, and a (path, reason) for each row left out."""

    crops: list[Crop]
    unnamed: list[Crop]  # those without a label, which only a detector learns from
    problems: list[tuple[str, str]]
    unlabelled: int
    root: Path
    columns: tuple[str, ...]  # the names of a crop's `extras`
    remarks: tuple[str, ...]
    unreadable: frozenset[str]  # the paths whose problem is the file, and not a box
    excluded: int = 0  # rows, by `dataset.exclude`

    def by_path(self) -> dict[str, list[Crop]]:
        """Each photo's crops, with a label or without."""
        crops: dict[str, list[Crop]] = {}
        for crop in [*self.crops, *self.unnamed]:
            crops.setdefault(crop.path, []).append(crop)
        return crops


def content_digest(data: bytes) -> str:
    """32 hexadecimal digits that stand for `data`."""
    return hashlib.sha256(data).hexdigest()[:32]


def scan(
    dataset: Dataset, memo: Path | None, *, threads: int, progress: Progress | None = None
) -> Scan:
    """Reads the files that `memo` does not know, telling `progress` (done, total) of those."""
    findings = _findings((row.path for row in dataset.rows), memo, threads, progress)
    crops, problems = [], []
    for row in dataset.rows:
        try:
            crops.append(_crop(row, findings[row.path]))
        except ImageError as error:
            problems.append((row.path, str(error)))
    unnamed = [crop for crop in crops if not crop.label]
    if not (crops := [crop for crop in crops if crop.label]):
        reasons = "".join(f"\n  {path}: {reason}" for path, reason in problems[:3])
        raise DatasetError(
            f"No row of the dataset in {dataset.root} can be used ({len(problems)} tried):{reasons}"
        )
    unreadable = frozenset(path for path, _ in problems if findings[path].error)
    about = dataset.unlabelled, dataset.root, dataset.columns, dataset.remarks
    return Scan(crops, unnamed, problems, *about, unreadable)


def load_crops(items: Iterable[tuple[str, str, Box | None]]) -> Iterator[np.ndarray]:
    """The pixels of each (path, photo, box). Consecutive boxes of a photo share its frame."""
    for (path, photo), boxes in groupby(items, key=lambda item: item[:2]):
        frame = load_frame(path, photo)
        for _, _, box in boxes:
            yield cut(frame, box)


def load_frame(path: str, photo: str) -> np.ndarray:
    from vmmr.data.images import decode, read_bytes

    try:
        data = read_bytes(path)
    except ImageError as error:
        raise DatasetError(
            f"A photo vanished or changed during the run. Run again.\n  {error}"
        ) from None
    if content_digest(data) != photo:
        raise DatasetError(f"{path} changed during the run. Run again.")
    return decode(data, path)


def _crop(row: Row, found: Finding) -> Crop:
    if found.error:
        raise ImageError(found.error)
    size = found.width, found.height
    box = clip(_in_pixels(row, *size), *size) if row.box else (0, 0, *size)
    key = content_digest(f"{found.digest} {box[0]} {box[1]} {box[2]} {box[3]}".encode())
    given = row.make, row.view, row.group, row.box is not None
    return Crop(
        row.path, row.label, row.split, box, *given, found.digest, key, size, found.grey, row.extras
    )


def _in_pixels(row: Row, width: int, height: int) -> Box:
    """Photos are often scaled after they were boxed. One that was turned or cut is refused."""
    across, down = row.measured_on or (width, height)
    if row.measured_on != WHOLE and abs(across * height / (down * width) - 1) > 0.05:
        raise ImageError(
            f"its boxes are for {across} x {down} pixels, but upright it has {width} x {height}. "
            "Box the upright picture."
        )
    x1, y1, x2, y2 = row.box or (0, 0, across, down)
    x, y = width / across, height / down
    return round(x1 * x), round(y1 * y), round(x2 * x), round(y2 * y)


def _findings(
    paths: Iterable[str], memo: Path | None, threads: int, progress: Progress | None
) -> dict[str, Finding]:
    remembered = read_memo(memo) if memo else {}
    findings, stale = {}, []
    for path in dict.fromkeys(paths):
        if (found := remembered.get(path)) and found.stamp == stamp_of(path):
            findings[path] = found
        else:
            stale.append(path)
    batches = [stale[span] for span in spans(len(stale), BATCH)]
    done = 0
    for batch in in_order(lambda batch: {path: _examine(path) for path in batch}, batches, threads):
        findings.update(batch)
        done += len(batch)
        if progress:
            progress(done, len(stale))
    # A file that could not be read at all may be readable next time without having changed.
    lasting = {path: found for path, found in findings.items() if found.digest}
    if memo and lasting != remembered:
        write_memo(memo, lasting)
    return findings


def _examine(path: str) -> Finding:
    from vmmr.data.images import measure, read_bytes

    stamp = stamp_of(path)  # Taken first, so that a change while reading shows in the next run.
    digest = ""
    try:
        data = read_bytes(path)
        digest = content_digest(data)
        return Finding(stamp, digest, *measure(data, path))
    except ImageError as error:
        return Finding(stamp, digest, error=str(error).removeprefix(f"{path}: "))
