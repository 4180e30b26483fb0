"""A dataset as a detector sees it: frames, each with all its boxes."""

from typing import NamedTuple

from vmmr.data.boxes import Box
from vmmr.data.scan import Scan

FEWEST = 10  # boxes that a detector can be trained from
NO_DETECTOR = (
    "The model has no detector, so it takes each picture as one vehicle: give it crops that are "
    f"cut like the training photos. For whole frames, train on {FEWEST} boxes or more, or with "
    "--set detector.kind=neural."
)


class Scene(NamedTuple):
    path: str
    photo: str  # the digest of its content
    size: tuple[int, int]  # width and height
    tested: bool
    group: str
    boxes: list[Box]
    labels: list[str]  # of each box; in a frame that is yet to be boxed, of its largest vehicle
    ignored: list[Box]  # regions that count neither way

    @property
    def key(self) -> str:
        return self.photo

    @property
    def unboxed(self) -> bool:
        return bool(self.labels) and not self.boxes


def scenes_of(scan: Scan, *, unboxed: bool = False) -> list[Scene]:
    """In path order. A photo that is one vehicle as a whole is a crop, and no scene.

    With `unboxed`, a photo that has a label but no box is a frame that is yet to be boxed.
    """
    scenes = []
    for path, crops in sorted(scan.by_path().items()):
        first, named = crops[0], [crop for crop in crops if crop.label]
        vehicles = [crop for crop in named if crop.box != (0, 0, *crop.size)]
        if vehicles or not named or (unboxed and not any(crop.boxed for crop in named)):
            scenes.append(
                Scene(
                    path=path,
                    photo=first.photo,
                    size=first.size,
                    tested=any(crop.split == "test" for crop in crops),
                    group=first.group,
                    boxes=[crop.box for crop in vehicles],
                    labels=[crop.label for crop in vehicles or named[:1]],
                    ignored=[crop.box for crop in crops if crop.boxed and not crop.label],
                )
            )
    return scenes


def training_boxes(scenes: list[Scene]) -> int:
    return sum(len(scene.boxes) for scene in scenes if not scene.tested)
