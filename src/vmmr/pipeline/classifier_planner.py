"""The steps from a dataset's crops to a classifier."""

import functools
import math

from vmmr.config.settings import SKETCH, Settings
from vmmr.data.columns import Table
from vmmr.data.labels import UNKNOWN_LABELS
from vmmr.data.scan import Crop
from vmmr.pipeline import needs
from vmmr.pipeline.crop_lists import CLUTTER, CropList, CropLists, drawn
from vmmr.pipeline.detector_planner import Detecting
from vmmr.pipeline.extractor_planner import ExtractorPlanner
from vmmr.pipeline.keys import digest
from vmmr.pipeline.steps import Steps, read_by

_BACKGROUNDS = 200  # pictures that the statistics of HOG are estimated from
_SAMPLED = 500  # descriptors that a crop gives to the codebook, where there are crops enough
_DOING = {"descriptors": "Describing", "codes": "Encoding", "embeddings": "Embedding"}


class ClassifierPlanner:
    def __init__(
        self, steps: Steps, lists: CropLists, table: Table, stored: dict[str, float]
    ) -> None:
        """`stored` has the gigabytes of the run's descriptors, by what they describe."""
        self._steps, self._lists, self._table, self._stored = steps, lists, table, stored
        self._extractors = ExtractorPlanner(steps, lists)
        self._rows = functools.cache(self._attach_rows)

    def plan(
        self, settings: Settings, reused: dict[str, str], backgrounds: list[Crop] | None
    ) -> dict[str, str]:
        """The keys of the classifier's parts.

        `reused` has those that are cached already, and `backgrounds` is `lda.background`'s photos.
        """
        table, add = self._table, self._steps.add
        keys, inputs = self._features(settings, reused)
        if settings.reads("lda.background"):
            inputs["background"] = [self._background(settings, backgrounds)]
        rows, classes = len(table.train_rows) + CLUTTER, len(table.classes)
        training = self._rows(with_views="background" in inputs)
        task = f"Fitting the classifier of {classes} classes to {len(table.train_rows)} crops"
        asked = needs.for_scores(settings, rows, classes)
        boxes = {"detections": sorted(set(self._lists.boxed_in.values()))}
        scores = add("scores", settings, [inputs, training], inputs | boxes, training, task, asked)
        inputs = {"scores": [scores]}
        asked = needs.for_held_out(rows, classes, threads=2)
        mlps = add("mlps", settings, scores, inputs, None, "Fitting the MLPs", asked)
        inputs, makes = inputs | {"mlps": [mlps]}, self._steps.attach(table.makes)
        task, asked = "Choosing the thresholds", asked._replace(threads=1)
        thresholds = add("thresholds", settings, [mlps, makes], inputs, makes, task, asked)
        return keys | {"scores": scores, "mlps": mlps, "thresholds": thresholds}

    def _features(
        self, settings: Settings, reused: dict[str, str]
    ) -> tuple[dict[str, str], dict[str, list[str]]]:
        """The keys of what makes the codes, and of what the SVMs read."""
        shards, stored = self._lists.shards(settings.cache.shard_size), {}
        keys = {stage: key for stage, key in reused.items() if stage in ("codebook", "extractor")}
        own = settings
        if settings.uses_backbone:  # its codes are those that other methods would make
            like = {"method": "llc"} if settings.uses_words else {"cache": settings.cache}
            own = (settings if settings.uses_words else SKETCH).model_copy(update=like)
        if own.uses_words and "codebook" not in keys:
            stored = self._descriptors(own, shards)
            keys["codebook"] = self._codebook(own, stored)
        inputs = {"codes": self.plan_codes(own, keys, stored)}
        if settings.uses_backbone:
            keys |= {} if "extractor" in keys else self._extractors.plan(settings)
            extractor = _among(keys, "extractor")
            inputs["embeddings"] = self._per_shard("embeddings", settings, shards, {}, extractor)
        return keys, inputs | _among(keys, "tuning")

    def plan_codes(
        self, settings: Settings, keys: dict[str, str], stored: dict[CropList, str]
    ) -> list[str]:
        """The keys of the shards' codes. `keys` has the codebook's, if the method uses one."""
        shards = self._lists.shards(settings.cache.shard_size)
        return self._per_shard("codes", settings, shards, stored, _among(keys, "codebook"))

    def plan_detected(
        self, settings: Settings, parts: dict[str, str], detecting: Detecting
    ) -> list[str]:
        """The keys of the codes of what the detector finds in each shard of the test frames."""
        least = settings.detector.least(neural="network" in detecting.keys)
        detector = settings.detector.model_copy(update={"threshold": least})
        settings, keys = settings.model_copy(update={"detector": detector}), []
        for key, scenes in detecting.shards.items() if self._table.test_rows else ():
            inputs = {"detections": [key]} | _among(parts, "codebook", "extractor")
            name = self._steps.steps["detections", key].attachment
            count = 2 * sum(len(scene.labels) + 1 for scene in scenes)
            pixels = max(math.prod(scene.size) for scene in scenes)
            asked = needs.for_crops(settings, count, pixels)
            task = f"Encoding the vehicles found in {len(scenes)} frames"
            keys.append(
                self._steps.add("detected_codes", settings, inputs, inputs, name, task, asked)
            )
        return keys

    def _descriptors(self, settings: Settings, shards: list[CropList]) -> dict[CropList, str]:
        """The key of each shard's descriptors, or nothing if they would outgrow the budget."""
        size = 136e-9 * needs.descriptors_per_crop(settings) * sum(shard.count for shard in shards)
        name = digest(read_by("descriptors", settings), [shard.content for shard in shards])
        if sum((self._stored | {name: size}).values()) > settings.cache.descriptors_gb:
            return {}
        self._stored[name] = size
        return dict(
            zip(shards, self._per_shard("descriptors", settings, shards, {}, {}), strict=True)
        )

    def _codebook(self, settings: Settings, stored: dict[CropList, str]) -> str:
        count = math.ceil(settings.codebook.sample / _SAMPLED)
        crops = self._lists.sampled(count, settings.seed)
        holders = [key for shard, key in stored.items() if shard.keys & crops.keys]
        sample = self._steps.add(
            "sample",
            settings,
            crops.content,
            {"descriptors": holders} | crops.inputs,
            crops.attachment,
            f"Sampling the descriptors of {crops.count} crops",
            needs.for_crops(settings, crops.count, crops.pixels, encode=False),
        )
        task, asked = f"Learning {settings.codebook.words} words", needs.for_codebook(settings)
        return self._steps.add(
            "codebook", settings, sample, {"sample": [sample]}, None, task, asked
        )

    def _background(self, settings: Settings, photos: list[Crop] | None) -> str:
        own = self._lists.of(drawn(photos, _BACKGROUNDS, settings.seed)) if photos else None
        crops = own or self._lists.sampled(_BACKGROUNDS, settings.seed)
        task = f"Estimating the statistics of HOG from {crops.count} pictures"
        asked = needs.for_crops(settings, crops.count, crops.pixels)
        return self._steps.add(
            "background", settings, crops.content, crops.inputs, crops.attachment, task, asked
        )

    def _per_shard(
        self,
        stage: str,
        settings: Settings,
        shards: list[CropList],
        stored: dict[CropList, str],
        inputs: dict[str, list[str]],
    ) -> list[str]:
        """Whether descriptors are stored is no part of a key: they are the same bytes."""
        return [
            self._steps.add(
                stage,
                settings,
                [shard.content, inputs],
                inputs | {"descriptors": [stored[shard]] if stored else []} | shard.inputs,
                shard.attachment,
                f"{_DOING[stage]} {shard.count} crops",
                needs.for_crops(settings, shard.count, shard.pixels, encode=stage != "descriptors"),
            )
            for shard in shards
        ]

    def _attach_rows(self, *, with_views: bool) -> str:
        """All that the SVMs read of the dataset. Test rows give only their places."""
        table, lists = self._table, self._lists
        crops = lists.training
        numbers = {label: i for i, label in enumerate([*table.classes, *UNKNOWN_LABELS])}
        return self._steps.attach(
            {
                "classes": len(table.classes),
                "tested": table.tested,
                "targets": [numbers[crop.label] for crop in crops],
                "groups": [crop.group for crop in crops],
                "views": [crop.view for crop in crops if with_views],
                "keys": [crop.key for crop in crops],
                "unboxed": [(i, c.photo) for i, c in enumerate(lists.crops) if lists.is_unboxed(c)],
            }
        )


def _among(keys: dict[str, str], *stages: str) -> dict[str, list[str]]:
    return {stage: [keys[stage]] for stage in stages if stage in keys}
