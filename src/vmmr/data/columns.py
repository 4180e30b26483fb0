"""A scanned dataset as columns of plain values, which is how the workflow's jobs are handed it."""

import os
from dataclasses import dataclass
from functools import cached_property

from vmmr.data.boxes import Box
from vmmr.data.labels import UNKNOWN_LABELS
from vmmr.data.scan import Scan
from vmmr.errors import DatasetError


@dataclass(frozen=True)
class Table:
    paths: list[str]
    photos: list[str]  # digests of their content
    boxes: list[Box]
    labels: list[str]
    tested: list[bool]
    classes: list[str]  # of the training rows, sorted
    makes: list[str]  # of each class
    root: str
    problems: list[tuple[str, str]]  # the path of each row that was left out, and why
    unlabelled: int
    synthetic: bool

    @classmethod
    def of(cls, scan: Scan, *, synthetic: bool) -> "Table":
        paths, labels, splits, boxes, makes, _, _, _, photos, _ = map(list, zip(*scan.crops))  # noqa: B905
        tested = [split == "test" for split in splits]
        taught = {label for label, test in zip(labels, tested, strict=True) if not test}
        classes = sorted(taught.difference(UNKNOWN_LABELS))
        if len(classes) < 2:
            found = f"only {classes[0]}" if classes else "none"
            raise DatasetError(
                f"Training needs photos of two classes or more, and {scan.root} has {found} "
                "among its usable training rows."
            )
        make_of = dict(zip(labels, makes, strict=True))
        return cls(
            paths=paths,
            photos=photos,
            boxes=boxes,
            labels=labels,
            tested=tested,
            classes=classes,
            makes=[make_of[name] for name in classes],
            root=str(scan.root),
            problems=scan.problems,
            unlabelled=scan.unlabelled,
            synthetic=synthetic,
        )

    @cached_property
    def train_rows(self) -> list[int]:
        return [row for row, tested in enumerate(self.tested) if not tested]

    @cached_property
    def test_rows(self) -> list[int]:
        return [row for row, tested in enumerate(self.tested) if tested]

    def shown(self, path: str) -> str:
        """The path from the dataset's folder, if it lies there."""
        return path.removeprefix(self.root + os.sep)
