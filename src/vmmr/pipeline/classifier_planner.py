"""The steps from a dataset's crops to a classifier."""

import functools
import heapq
import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from vmmr.config.settings import Settings
from vmmr.data.columns import Table
from vmmr.data.labels import UNKNOWN_LABELS
from vmmr.data.scan import Crop, content_digest
from vmmr.pipeline import needs
from vmmr.pipeline.detector_planner import Detecting
from vmmr.pipeline.keys import digest
from vmmr.pipeline.shards import cut_shards
from vmmr.pipeline.steps import Steps, read_by

CLUTTER = 400  # drawn pictures of no vehicle
_BACKGROUNDS = 200  # pictures that the statistics of HOG are estimated from
_SAMPLED = 500  # descriptors that a crop gives to the codebook, where there are crops enough


@dataclass(frozen=True)
class _Crops:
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


class ClassifierPlanner:
    """For one dataset, whose unboxed photos are all taken whole or all boxed by one network."""

    def __init__(
        self,
        steps: Steps,
        crops: list[Crop],
        table: Table,
        detecting: Detecting,
        stored: dict[str, float],
    ) -> None:
        """`stored` has the gigabytes of the run's descriptors, by what they describe."""
        self._steps, self._table, self._stored = steps, table, stored
        self._boxed_in = detecting.boxed_in
        self._crops = [
            crop._replace(key=content_digest(f"{crop.photo} {detecting.boxed_by}".encode()))
            if self._is_unboxed(crop)
            else crop
            for crop in crops
        ]
        self._unboxed = [row for row, crop in enumerate(crops) if self._is_unboxed(crop)]
        for method in ("_shards", "_sampled", "_rows"):  # sweeps ask again and again
            setattr(self, method, functools.cache(getattr(self, method)))

    def plan(
        self, settings: Settings, reused: str | None, backgrounds: list[Crop] | None
    ) -> dict[str, str]:
        """The keys of the classifier's parts.

        `reused` is that of a cached codebook, and `backgrounds` the photos of `lda.background`.
        """
        table, add, keys, stored = self._table, self._steps.add, {}, {}
        if settings.uses_words:
            stored = (
                {}
                if reused
                else self._descriptors(settings, self._shards(settings.cache.shard_size))
            )
            keys["codebook"] = reused or self._codebook(settings, stored)
        codes = self.plan_codes(settings, keys, stored)
        background = (
            [self._background(settings, backgrounds)] if settings.method == "exemplar_lda" else []
        )

        rows, classes = len(table.train_rows) + CLUTTER, len(table.classes)
        training = self._rows(with_views=bool(background))
        task = f"Fitting the classifier of {classes} classes to {len(table.train_rows)} crops"
        asked = needs.for_scores(settings, rows, classes)
        inputs = {
            "codes": codes,
            "detections": sorted(set(self._boxed_in.values())),
            "background": background,
        }
        scores = add(
            "scores", settings, [codes, training, background], inputs, training, task, asked
        )
        inputs = {"scores": [scores]}
        asked = needs.for_held_out(rows, classes, threads=2)
        mlps = add("mlps", settings, scores, inputs, None, "Fitting the MLPs", asked)
        inputs, makes = inputs | {"mlps": [mlps]}, self._steps.attach(table.makes)
        task, asked = "Choosing the thresholds", asked._replace(threads=1)
        thresholds = add("thresholds", settings, [mlps, makes], inputs, makes, task, asked)
        return keys | {"scores": scores, "mlps": mlps, "thresholds": thresholds}

    def plan_codes(
        self, settings: Settings, keys: dict[str, str], stored: dict[_Crops, str]
    ) -> list[str]:
        """The keys of the shards' codes. `keys` has the codebook's, if the method uses one."""
        shards = self._shards(settings.cache.shard_size)
        return self._per_shard("codes", settings, shards, stored, _codebook_in(keys))

    def plan_detected(
        self, settings: Settings, parts: dict[str, str], detecting: Detecting
    ) -> list[str]:
        """The keys of the codes of what the detector finds in each shard of the test frames."""
        least = settings.detector.least(neural="network" in detecting.keys)
        detector = settings.detector.model_copy(update={"threshold": least})
        settings, keys = settings.model_copy(update={"detector": detector}), []
        for key, scenes in detecting.shards.items() if self._table.test_rows else ():
            inputs = {"detections": [key]} | _codebook_in(parts)
            name = self._steps.steps["detections", key].attachment
            count = 2 * sum(len(scene.labels) + 1 for scene in scenes)
            pixels = max(math.prod(scene.size) for scene in scenes)
            asked = needs.for_crops(settings, count, pixels, 1, encode=True)
            task = f"Encoding the vehicles found in {len(scenes)} frames"
            keys.append(
                self._steps.add("detected_codes", settings, inputs, inputs, name, task, asked)
            )
        return keys

    def _is_unboxed(self, crop: Crop) -> bool:
        return not crop.boxed and crop.photo in self._boxed_in

    def _descriptors(self, settings: Settings, shards: list[_Crops]) -> dict[_Crops, str]:
        """The key of each shard's descriptors, or nothing if they would outgrow the budget."""
        size = 136e-9 * needs.descriptors_per_crop(settings) * sum(shard.count for shard in shards)
        name = digest(read_by("descriptors", settings), [shard.content for shard in shards])
        if sum((self._stored | {name: size}).values()) > settings.cache.descriptors_gb:
            return {}
        self._stored[name] = size
        return dict(
            zip(shards, self._per_shard("descriptors", settings, shards, {}, {}), strict=True)
        )

    def _codebook(self, settings: Settings, stored: dict[_Crops, str]) -> str:
        count = math.ceil(settings.codebook.sample / _SAMPLED)
        crops = self._sampled(count, settings.seed)
        holders = [key for shard, key in stored.items() if shard.keys & crops.keys]
        sample = self._steps.add(
            "sample",
            settings,
            crops.content,
            {"descriptors": holders} | crops.inputs,
            crops.attachment,
            f"Sampling the descriptors of {crops.count} crops",
            needs.for_crops(settings, crops.count, crops.pixels, threads=4, encode=False),
        )
        task, asked = f"Learning {settings.codebook.words} words", needs.for_codebook(settings)
        return self._steps.add(
            "codebook", settings, sample, {"sample": [sample]}, None, task, asked
        )

    def _background(self, settings: Settings, photos: list[Crop] | None) -> str:
        own = self._photos(_drawn(photos, _BACKGROUNDS, settings.seed)) if photos else None
        crops = own or self._sampled(_BACKGROUNDS, settings.seed)
        task = f"Estimating the statistics of HOG from {crops.count} pictures"
        asked = needs.for_crops(settings, crops.count, crops.pixels, threads=2, encode=True)
        return self._steps.add(
            "background", settings, crops.content, crops.inputs, crops.attachment, task, asked
        )

    def _per_shard(
        self,
        stage: str,
        settings: Settings,
        shards: list[_Crops],
        stored: dict[_Crops, str],
        inputs: dict[str, list[str]],
    ) -> list[str]:
        """Whether descriptors are stored is no part of a key: they are the same bytes."""
        contents, encode = [[shard.content, inputs] for shard in shards], stage == "codes"
        threads = self._steps.threads_for(stage, settings, contents)
        return [
            self._steps.add(
                stage,
                settings,
                content,
                inputs | {"descriptors": [stored[shard]] if stored else []} | shard.inputs,
                shard.attachment,
                f"{'Encoding' if encode else 'Describing'} {shard.count} crops",
                needs.for_crops(settings, shard.count, shard.pixels, threads, encode=encode),
            )
            for shard, content in zip(shards, contents, strict=True)
        ]

    def _listed(
        self, sources: list[tuple[str, Any]], pixels: int, detections: Iterable[str] = ()
    ) -> _Crops:
        keys, name = [key for key, _ in sources], self._steps.attach(sources)
        return _Crops(
            name, digest(keys), frozenset(keys), len(keys), pixels, tuple(sorted(detections))
        )

    def _photos(self, crops: list[Crop]) -> _Crops:
        sources = [
            (c.key, (c.path, c.photo, None if self._is_unboxed(c) else c.box)) for c in crops
        ]
        detections = {self._boxed_in[crop.photo] for crop in crops if self._is_unboxed(crop)}
        return self._listed(sources, max(math.prod(crop.size) for crop in crops), detections)

    def _shards(self, size: int) -> list[_Crops]:
        """The dataset's shards, and then the clutter as one more."""
        clutter = self._listed([(f"{number:x}", number) for number in range(CLUTTER)], 2**20)
        return [
            *(self._photos(self._crops[span]) for span in cut_shards(self._crops, size)),
            clutter,
        ]

    def _sampled(self, count: int, seed: int) -> _Crops:
        return self._photos(_drawn([c for c in self._crops if c.split == "train"], count, seed))

    def _rows(self, *, with_views: bool) -> str:
        """All that the SVMs read of the dataset. Test rows give only their places."""
        table = self._table
        crops = [self._crops[row] for row in table.train_rows]
        numbers = {label: i for i, label in enumerate([*table.classes, *UNKNOWN_LABELS])}
        return self._steps.attach(
            {
                "classes": len(table.classes),
                "tested": table.tested,
                "targets": [numbers[crop.label] for crop in crops],
                "groups": [crop.group for crop in crops],
                "views": [crop.view for crop in crops if with_views],
                "keys": [crop.key for crop in crops],
                "unboxed": [(row, table.photos[row]) for row in self._unboxed],
            }
        )


def _drawn(crops: list[Crop], count: int, seed: int) -> list[Crop]:
    """By their content, so that neither labels nor names matter."""
    distinct = {crop.key: crop for crop in crops}
    drawn = heapq.nsmallest(count, distinct, key=lambda k: content_digest(f"{seed} {k}".encode()))
    return [distinct[key] for key in drawn]


def _codebook_in(keys: dict[str, str]) -> dict[str, list[str]]:
    return {"codebook": [keys["codebook"]]} if "codebook" in keys else {}
