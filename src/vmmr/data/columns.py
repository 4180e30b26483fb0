"""A scanned dataset as columns of plain values, which is how the workflow's jobs are handed it."""

import os
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeVar

from vmmr.data.boxes import Box
from vmmr.data.labels import UNKNOWN_LABELS
from vmmr.data.scan import Crop, Scan

Cell = TypeVar("Cell")

FEW = 5  # training photos of a class
_VALUES = 200  # a column with more is no trait, but a plate, a time or the like
_FINE = "Columns with over {} values, by which no figure is broken down: {}."


@dataclass(frozen=True)
class Table:
    paths: list[str]
    photos: list[str]  # digests of their content
    boxes: list[Box]
    labels: list[str]
    tested: list[bool]
    groups: list[str]
    traits: dict[str, list[str]]  # columns by which the figures are broken down
    unboxed: list[int]  # the rows that came without a box
    classes: list[str]  # of the training rows, sorted
    makes: list[str]  # of each class
    root: str
    problems: list[tuple[str, str]]  # the path of each row that was left out, and why
    unlabelled: int
    excluded: int
    remarks: list[str]
    synthetic: bool
    lost: list[str] = field(default_factory=list)  # classes whose training rows were all unclear

    @classmethod
    def of(cls, scan: Scan, *, synthetic: bool) -> "Table":
        cells = dict(zip(Crop._fields, map(list, zip(*scan.crops, strict=True)), strict=True))
        paths, labels, splits, makes = (cells[n] for n in ("path", "label", "split", "make"))
        traits = {"picture": ["grey" if grey else "colour" for grey in cells["grey"]]}
        traits["view"] = cells["view"]
        for name, own in zip(scan.columns, zip(*cells["extras"], strict=True), strict=True):
            traits[f"{name} (column)" if name in traits else name] = list(own)
        most = min(_VALUES, max(len(paths) // 3, 2))
        fine = [name for name in scan.columns if len(set(traits.get(name, ()))) > most]
        tested = [split == "test" for split in splits]
        classes = _taught(labels, tested)
        make_of = dict(zip(labels, makes, strict=True))
        return cls(
            paths=paths,
            photos=cells["photo"],
            boxes=cells["box"],
            labels=labels,
            tested=tested,
            groups=cells["group"],
            traits={name: own for name, own in traits.items() if 1 < len(set(own)) <= most},
            unboxed=[row for row, crop in enumerate(scan.crops) if not crop.boxed],
            classes=classes,
            makes=[make_of[name] for name in classes],
            root=str(scan.root),
            problems=scan.problems,
            unlabelled=scan.unlabelled,
            excluded=scan.excluded,
            remarks=[*scan.remarks, *[_FINE.format(most, ", ".join(fine))] * bool(fine)],
            synthetic=synthetic,
        )

    def reboxed(self, found: Mapping[int, Box | str]) -> "Table":
        """With a new box for some rows. One that has a reason instead is left out."""
        boxes = [found.get(row, box) for row, box in enumerate(self.boxes)]
        kept = [row for row, box in enumerate(boxes) if not isinstance(box, str)]

        def only(cells: list[Cell]) -> list[Cell]:
            return [cells[row] for row in kept]

        classes = _taught(only(self.labels), only(self.tested))
        whole = set(self.unboxed).difference(found)
        unclear = [(self.paths[row], why) for row, why in found.items() if isinstance(why, str)]
        return replace(
            self,
            paths=only(self.paths),
            photos=only(self.photos),
            labels=only(self.labels),
            tested=only(self.tested),
            groups=only(self.groups),
            boxes=[box for box in boxes if not isinstance(box, str)],
            traits={name: only(cells) for name, cells in self.traits.items()},
            unboxed=[i for i, row in enumerate(kept) if row in whole],
            classes=classes,
            makes=[self.makes[self.classes.index(name)] for name in classes],
            problems=self.problems + unclear,
            lost=sorted(set(self.classes).difference(classes)),
        )

    @cached_property
    def train_rows(self) -> list[int]:
        return [row for row, tested in enumerate(self.tested) if not tested]

    @cached_property
    def test_rows(self) -> list[int]:
        return [row for row, tested in enumerate(self.tested) if tested]

    @property
    def train_counts(self) -> Counter[str]:
        """The training rows of each label."""
        return Counter(self.labels[row] for row in self.train_rows)

    @property
    def rare_classes(self) -> list[str]:
        counts = self.train_counts
        return [name for name in self.classes if counts[name] < FEW]

    def source(self, row: int) -> tuple[str, str, Box]:
        """As `load_crops` takes it."""
        return self.paths[row], self.photos[row], self.boxes[row]

    def shown(self, path: str) -> str:
        """The path from the dataset's folder, if it lies there."""
        return path.removeprefix(self.root + os.sep)


def _taught(labels: list[str], tested: list[bool]) -> list[str]:
    trained = {label for label, test in zip(labels, tested, strict=True) if not test}
    return sorted(trained.difference(UNKNOWN_LABELS))
