"""A dataset's crops, in the lists that jobs are handed: shards, and samples of training rows."""

import functools
import heapq
import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from vmmr.data.scan import Crop, content_digest
from vmmr.pipeline.detector_planner import Detecting
from vmmr.pipeline.keys import digest
from vmmr.pipeline.shards import cut_shards
from vmmr.pipeline.steps import Steps

CLUTTER = 400  # drawn pictures of no vehicle


@dataclass(frozen=True)
class CropList:
    """Crops that one job works on."""

    attachment: str
    content: str  # a digest of their pixels, and of nothing else
    keys: frozenset[str]
    count: int
    pixels: int  # of the largest photo
    detections: tuple[str, ...] = ()  # the keys of those that have their boxes

    @property
    def inputs(self) -> dict[str, list[str]]:
        return {"detections": list(self.detections)} if self.detections else {}


class CropLists:
    """For one dataset, whose unboxed photos are all taken whole or all boxed by one network."""

    def __init__(self, steps: Steps, crops: list[Crop], detecting: Detecting) -> None:
        self._steps, self.boxed_in = steps, detecting.boxed_in
        self.crops = [
            crop._replace(key=content_digest(f"{crop.photo} {detecting.boxed_by}".encode()))
            if self.is_unboxed(crop)
            else crop
            for crop in crops
        ]
        self.training = [crop for crop in self.crops if crop.split == "train"]
        for method in ("shards", "sampled"):  # sweeps ask again and again
            setattr(self, method, functools.cache(getattr(self, method)))

    def is_unboxed(self, crop: Crop) -> bool:
        return not crop.boxed and crop.photo in self.boxed_in

    def shards(self, size: int) -> list[CropList]:
        """The dataset's shards, and then the clutter as one more."""
        clutter = self._listed([(f"{number:x}", number) for number in range(CLUTTER)], 2**20)
        return [*(self.of(self.crops[span]) for span in cut_shards(self.crops, size)), clutter]

    def sampled(self, count: int, seed: int) -> CropList:
        return self.of(drawn(self.training, count, seed))

    def of(self, crops: list[Crop]) -> CropList:
        sources = [(c.key, (c.path, c.photo, None if self.is_unboxed(c) else c.box)) for c in crops]
        detections = {self.boxed_in[crop.photo] for crop in crops if self.is_unboxed(crop)}
        return self._listed(sources, max(math.prod(crop.size) for crop in crops), detections)

    def _listed(
        self, sources: list[tuple[str, Any]], pixels: int, detections: Iterable[str] = ()
    ) -> CropList:
        keys, name = [key for key, _ in sources], self._steps.attach(sources)
        return CropList(
            name, digest(keys), frozenset(keys), len(keys), pixels, tuple(sorted(detections))
        )


def drawn(crops: list[Crop], count: int, seed: int) -> list[Crop]:
    """By their content, so that neither labels nor names matter."""
    distinct = {crop.key: crop for crop in crops}
    keys = heapq.nsmallest(count, distinct, key=lambda k: content_digest(f"{seed} {k}".encode()))
    return [distinct[key] for key in keys]
