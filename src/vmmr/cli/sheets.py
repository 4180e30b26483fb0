"""What `vmmr label` writes: a dataset, a contact sheet for each group, and a file of names."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from vmmr.cli.batches import in_batches
from vmmr.data.boxes import Box
from vmmr.data.layouts.table import CORNERS, NAMES
from vmmr.data.scan import load_crops
from vmmr.report.cells import csv_file
from vmmr.report.contact_sheet import SHOWN, contact_sheet

_DATASET = ["path", "label", "sheet", "number", *CORNERS, "suggested"]
_NAMES = ["sheet", "label", "photos", "suggested", "agreeing"]
_AGREED = 0.7  # the share of a group that must get one label for it to be filled in


class Found(NamedTuple):
    path: str
    photo: str
    box: Box
    suggested: str


def write_groups(out: Path, vehicles: list[Found], groups: list[np.ndarray]) -> None:
    """`groups` has the places of each one's vehicles, the most typical first."""
    members = [[vehicles[row] for row in rows] for rows in groups]
    starts = 1 + np.cumsum([0, *map(len, members)])
    (out / "sheets").mkdir()

    def draw(numbers: Sequence[int]) -> list[int]:
        return [
            _write_sheet(out, number + 1, members[number], starts[number]) for number in numbers
        ]

    in_batches("Drawing the sheets", range(len(members)), draw)
    with csv_file(out / "labels.csv", _DATASET) as dataset, csv_file(out / NAMES, _NAMES) as names:
        for sheet, own in enumerate(members, 1):
            for number, each in enumerate(own, starts[sheet - 1]):
                corners = dict(zip(CORNERS, each.box, strict=True))
                dataset.write(each._asdict() | corners | {"sheet": sheet, "number": number})
            names.write({"sheet": sheet, "photos": len(own)} | _suggestion(own))


def _suggestion(own: list[Found]) -> dict[str, Any]:
    if not (counts := Counter(each.suggested for each in own if each.suggested)):
        return {}
    label, votes = counts.most_common(1)[0]
    filled = label if votes >= _AGREED * len(own) else ""
    return {"suggested": label, "agreeing": votes, "label": filled}


def _write_sheet(out: Path, number: int, own: list[Found], first: int) -> int:
    """A large group shows an even sample, down to its least typical vehicle."""
    places = np.unique(np.linspace(0, len(own) - 1, SHOWN).round().astype(int))
    shown = f", {len(places)} shown" if len(places) < len(own) else ""
    picture = contact_sheet(
        f"Sheet {number} (vehicles: {len(own)}{shown})",
        load_crops(own[place][:3] for place in places),
        [f"{first + place}  {own[place].suggested}"[:34] for place in places],
    )
    return (out / "sheets" / f"{number:03}.jpg").write_bytes(picture)
