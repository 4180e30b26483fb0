"""Faults of a dataset that do not stop a run, but mislead it."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from vmmr.data.columns import Table
from vmmr.data.labels import composed


def alike_names(labels: Iterable[str]) -> list[list[str]]:
    """The sets of names that differ only in letter case, spaces, hyphens and underscores."""
    names = sorted(set(labels))
    keys = (re.sub(r"[\s_-]", "", composed(name).casefold()) for name in names)
    return [[names[i] for i in rows] for rows in _repeated(keys)]


def copies_across_splits(table: Table) -> list[tuple[int, int]]:
    """Each test row whose file has the content of a training row's, and that row."""
    trained = {table.photos[row]: row for row in reversed(table.train_rows)}
    return [(r, trained[table.photos[r]]) for r in table.test_rows if table.photos[r] in trained]


def groups_across_splits(table: Table) -> list[str]:
    training = {table.groups[row] for row in table.train_rows}
    test = {table.groups[row] for row in table.test_rows}
    return sorted(training & test - {""})


def contradictions(table: Table) -> list[list[int]]:
    """The sets of rows that are the same box of the same picture, under different labels."""
    same = _repeated((photo, *box) for photo, box in zip(table.photos, table.boxes, strict=True))
    return [rows for rows in same if len({table.labels[row] for row in rows}) > 1]


def _repeated(keys: Iterable[Any]) -> list[list[int]]:
    places = defaultdict(list)
    for place, key in enumerate(keys):
        places[key].append(place)
    return [rows for rows in places.values() if len(rows) > 1]
