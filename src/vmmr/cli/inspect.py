"""`vmmr inspect`: what vmmr makes of a dataset, before any training."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from vmmr.cli.batches import checked, on_crops
from vmmr.config.settings import SKETCH
from vmmr.data import audit
from vmmr.data.columns import FEW, Table
from vmmr.data.dataset import read_dataset
from vmmr.data.labels import UNKNOWN_LABELS
from vmmr.data.scan import Scan

_LISTED = 20
_TINY = 16  # pixels


def inspect_dataset(path: Path, *, everything: bool) -> bool:
    """Whether every row can be used."""
    dataset = read_dataset(path)
    table = Table.of(scan := checked(dataset), synthetic=False)
    print(
        f"Layout: {dataset.layout}, in {dataset.root}",
        *_counts(scan, table),
        "",
        sep="\n",
        flush=True,
    )
    for title, lines in _findings(scan, table):
        shown = lines if everything else lines[:_LISTED]
        more = [f"and {len(lines) - len(shown)} more, which --all lists"] * (shown != lines)
        print(f"{title}: {len(lines) or 'none'}", *shown, *more, sep="\n  ", flush=True)
    return not scan.problems


def _counts(scan: Scan, table: Table) -> Iterator[str]:
    crops, rows = scan.crops, (table.train_rows, table.test_rows)
    photos = {crop.path: crop.grey for crop in [*crops, *scan.unnamed]}
    yield f"Photos: {len(photos)}, of which {sum(photos.values())} are grey"
    yield f"Vehicles: {len(crops)}, of which {sum(crop.boxed for crop in crops)} have a box"
    scored = f"{len(rows[1])} test" if rows[1] else "no test rows, so figures are cross-validated"
    yield f"Splits: {len(rows[0])} train, {scored}"
    if scan.unlabelled:
        yield f"Skipped, since they have no label: {scan.unlabelled}"
    if scan.columns:
        yield f"Other columns: {', '.join(scan.columns)}"
    if empty := {crop.path for crop in scan.unnamed} - {crop.path for crop in crops}:
        yield f"Frames without a vehicle: {len(empty)}"
    yield from table.remarks
    yield f"Classes: {len(table.classes)}\n\n   TRAIN    TEST  LABEL"
    training, test = (Counter(table.labels[row] for row in each) for each in rows)
    for name in sorted(training | test):
        remark = "  (too few)" if training[name] < FEW else ""
        remark = remark if training[name] else "  (not trained on, so it counts as unknown)"
        yield f"{training[name]:8}{test[name]:8}  {name}{'' if name in UNKNOWN_LABELS else remark}"


def _findings(scan: Scan, table: Table) -> Iterator[tuple[str, list[str]]]:
    def named(row: int) -> str:
        return table.shown(table.paths[row])

    problems = [(problem, f"{table.shown(problem[0])}: {problem[1]}") for problem in scan.problems]
    yield "Unreadable files", [*dict.fromkeys(t for p, t in problems if p[0] in scan.unreadable)]
    tiny = [
        f"{named(row)}: the box {box} is under {_TINY} pixels across. It is used, but shows little."
        for row, box in enumerate(table.boxes)
        if min(box[2] - box[0], box[3] - box[1]) < _TINY and scan.crops[row].boxed
    ]
    yield "Bad boxes", [t for p, t in problems if p[0] not in scan.unreadable] + tiny
    yield (
        "Names that differ only in case or spacing",
        [" and ".join(map(repr, names)) for names in audit.alike_names(table.labels)],
    )
    yield (
        "Vehicles with two labels",
        [
            "; ".join(f"{named(r)} is {table.labels[r]}" for r in rows)
            for rows in audit.contradictions(table)
        ],
    )
    if not (table.train_rows and table.test_rows):
        return
    copies = dict(audit.copies_across_splits(table))
    yield (
        "Test photos that are also training photos",
        [*dict.fromkeys(f"{named(row)} is {named(other)}" for row, other in copies.items())],
    )
    if any(table.groups):
        yield "Groups that are in both splits", audit.groups_across_splits(table)
    near = [(row, other) for row, other in _near_copies(table) if row not in copies]
    yield (
        "Test photos that are nearly the same as a training photo",
        [f"{named(row)} is like {named(other)}" for row, other in near],
    )


def _near_copies(table: Table) -> list[tuple[int, int]]:
    # Here, so that all else is said before the kernels load.
    from vmmr.classify.folds import near_copies
    from vmmr.methods.hog_code import HogCoder

    sources = list(map(table.source, range(len(table.paths))))
    codes = on_crops("Comparing the photos", sources, HogCoder(SKETCH))
    return near_copies(np.array(codes), table.labels, table.tested)
