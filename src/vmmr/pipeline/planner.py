"""From settings and a scanned dataset to the steps of a plan.

A step's key covers its stage's source, the settings that `_READS` lists, and whatever else the
planner names as its content. Steps with one key are one step, so the points of a sweep, and
separate runs, share all that they have in common.
"""

import functools
import heapq
import math
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from vmmr.config.reading import as_values
from vmmr.config.settings import Settings
from vmmr.config.sweep import Point
from vmmr.config.writing import as_yaml
from vmmr.data.columns import Table
from vmmr.data.labels import UNKNOWN_LABELS
from vmmr.data.scan import Crop, Scan, content_digest
from vmmr.pipeline import needs
from vmmr.pipeline.keys import digest, source_digest, stage_module
from vmmr.pipeline.plan import Needs, Step, artifact
from vmmr.pipeline.shards import cut_shards

CLUTTER = 400  # drawn pictures of no vehicle
_SAMPLED = 500  # descriptors that a crop gives to the codebook, where there are crops enough

_DESCRIBING = ("preprocess.", "descriptors.")
_READS = {
    "descriptors": _DESCRIBING,
    "sample": (*_DESCRIBING, "codebook.sample", "seed"),
    "codebook": ("codebook.words", "codebook.mirror", "codebook.iterations", "seed"),
    "codes": (*_DESCRIBING, "codebook.mirror", "encoding."),
    "scores": ("svm.", "seed"),
    "mlps": ("mlp.", "seed"),
    "thresholds": ("unknown.turn_away", "unknown.t1", "unknown.t2"),
    "report": (),
}


@dataclass(frozen=True)
class _Crops:
    """Crops that one job works on."""

    attachment: str
    content: str  # a digest of their pixels, and of nothing else
    keys: frozenset[str]
    count: int
    pixels: int  # a guess at the largest photo


class Planner:
    """Plans one run. `scans` holds the dataset of each `dataset.path` among its settings."""

    def __init__(self, cache: Path, scans: dict[str | None, Scan]) -> None:
        self.steps: dict[tuple[str, str], Step] = {}
        self.attachments: dict[str, Any] = {}
        self._cache, self._scans = cache, scans
        self._tables = {path: Table.of(scan, synthetic=not path) for path, scan in scans.items()}
        self._stored: dict[str, float] = {}  # gigabytes of descriptors, by what they describe
        for method in ("_shards", "_sampled", "_rows", "_table"):  # sweeps ask again and again
            setattr(self, method, functools.cache(getattr(self, method)))

    def plan(self, settings: Settings, points: list[Point], reused: dict[str, str]) -> None:
        """`reused` has the key of the codebook in each model that `codebook.reuse` names."""
        entries: list[dict[str, Any]] = [
            {"columns": point.columns, "seeds": [self._model(seed, reused) for seed in point.seeds]}
            for point in points
        ]
        runs = [entry for point in entries for entry in point["seeds"]]
        details = {
            "name": settings.name,
            "config": as_yaml(settings),
            "points": entries,
            "tables": sorted({run["table"] for run in runs}),
        }
        inputs = {stage: sorted({run["keys"][stage] for run in runs}) for stage in runs[0]["keys"]}
        rows = max(len(table.paths) for table in self._tables.values())
        classes = max(len(table.classes) for table in self._tables.values())
        name, task = self._attach(details), "Scoring, timing and reporting"
        self._add(
            "report", settings, name, inputs, name, task, needs.for_report(len(runs), rows, classes)
        )

    def _model(self, settings: Settings, reused: dict[str, str]) -> dict[str, Any]:
        """Plan one model. Returns what the report needs to know of it."""
        path = settings.dataset.path
        table, shards = self._tables[path], self._shards(path, settings.cache.shard_size)
        reuse = settings.codebook.reuse
        stored = {} if reuse else self._descriptors(settings, shards)
        codebook = reused[reuse] if reuse else self._codebook(settings, stored)
        codes = self._per_shard("codes", settings, shards, stored, {"codebook": [codebook]})

        rows, classes = len(table.train_rows) + CLUTTER, len(table.classes)
        training = self._rows(path)
        task = f"Fitting the SVMs of {classes} classes to {len(table.train_rows)} crops"
        asked = needs.for_scores(settings, rows, classes)
        scores = self._add(
            "scores", settings, [codes, training], {"codes": codes}, training, task, asked
        )
        inputs = {"scores": [scores]}
        asked = needs.for_held_out(rows, classes, threads=2)
        mlps = self._add("mlps", settings, scores, inputs, None, "Fitting the MLPs", asked)
        inputs, makes = inputs | {"mlps": [mlps]}, self._attach(table.makes)
        task, asked = "Choosing the thresholds", asked._replace(threads=1)
        thresholds = self._add("thresholds", settings, [mlps, makes], inputs, makes, task, asked)
        return {
            "settings": as_values(settings.recipe()),
            "table": self._table(path),
            "keys": {
                "codebook": codebook,
                "scores": scores,
                "mlps": mlps,
                "thresholds": thresholds,
            },
        }

    def _descriptors(self, settings: Settings, shards: list[_Crops]) -> dict[_Crops, str]:
        """The key of each shard's descriptors, or nothing if they would outgrow the budget."""
        size = 136e-9 * needs.descriptors_per_crop(settings) * sum(shard.count for shard in shards)
        name = digest(_read_by("descriptors", settings), [shard.content for shard in shards])
        if sum((self._stored | {name: size}).values()) > settings.cache.descriptors_gb:
            return {}
        self._stored[name] = size
        return dict(
            zip(shards, self._per_shard("descriptors", settings, shards, {}, {}), strict=True)
        )

    def _codebook(self, settings: Settings, stored: dict[_Crops, str]) -> str:
        count = math.ceil(settings.codebook.sample / _SAMPLED)
        crops = self._sampled(settings.dataset.path, count, settings.seed)
        holders = [key for shard, key in stored.items() if shard.keys & crops.keys]
        sample = self._add(
            "sample",
            settings,
            crops.content,
            {"descriptors": holders},
            crops.attachment,
            f"Sampling the descriptors of {crops.count} crops",
            needs.for_crops(settings, crops.count, crops.pixels, threads=4, encode=False),
        )
        task, asked = f"Learning {settings.codebook.words} words", needs.for_codebook(settings)
        return self._add("codebook", settings, sample, {"sample": [sample]}, None, task, asked)

    def _per_shard(
        self,
        stage: str,
        settings: Settings,
        shards: list[_Crops],
        stored: dict[_Crops, str],
        inputs: dict[str, list[str]],
    ) -> list[str]:
        """Whether descriptors are stored is no part of a key: they are the same bytes."""
        keys = [_key(stage, settings, [shard.content, inputs]) for shard in shards]
        # Many jobs fill the cores best at a thread each. A few should not leave them idle.
        missing = sum(not artifact(self._cache, stage, key).exists() for key in keys)
        threads, encode = (1 if missing > 3 else 4), stage == "codes"
        for shard in shards:
            self._add(
                stage,
                settings,
                [shard.content, inputs],
                inputs | {"descriptors": [stored[shard]] if stored else []},
                shard.attachment,
                f"{'Encoding' if encode else 'Describing'} {shard.count} crops",
                needs.for_crops(settings, shard.count, shard.pixels, threads, encode=encode),
            )
        return keys

    def _add(
        self,
        stage: str,
        settings: Settings,
        content: Any,
        inputs: dict[str, list[str]],
        attachment: str | None,
        task: str,
        asked: Needs,
    ) -> str:
        key, source = _key(stage, settings, content), source_digest(stage_module(stage))
        step = Step(stage, key, source, _read_by(stage, settings), inputs, attachment, task, asked)
        self.steps.setdefault((stage, key), step)
        return key

    def _attach(self, value: Any) -> str:
        name = digest(value)
        self.attachments[name] = value
        return name

    def _listed(self, sources: list[tuple[str, Any]], pixels: int) -> _Crops:
        keys = [key for key, _ in sources]
        return _Crops(self._attach(sources), digest(keys), frozenset(keys), len(keys), pixels)

    def _photos(self, crops: list[Crop]) -> _Crops:
        sources = [(crop.key, crop.source) for crop in crops]
        return self._listed(sources, max(crop.box[2] * crop.box[3] for crop in crops))

    def _shards(self, path: str | None, size: int) -> list[_Crops]:
        """The dataset's shards, and then the clutter as one more."""
        crops = self._scans[path].crops
        clutter = self._listed([(f"{number:x}", number) for number in range(CLUTTER)], 2**20)
        return [*(self._photos(crops[span]) for span in cut_shards(crops, size)), clutter]

    def _sampled(self, path: str | None, count: int, seed: int) -> _Crops:
        """Training crops drawn by their content, so that neither labels nor names matter."""
        crops = {crop.key: crop for crop in self._scans[path].crops if crop.split == "train"}
        drawn = heapq.nsmallest(count, crops, key=lambda k: content_digest(f"{seed} {k}".encode()))
        return self._photos([crops[key] for key in drawn])

    def _rows(self, path: str | None) -> str:
        """All that the SVMs read of the dataset. Test rows give only their places."""
        table = self._tables[path]
        crops = [self._scans[path].crops[row] for row in table.train_rows]
        numbers = {label: i for i, label in enumerate([*table.classes, *UNKNOWN_LABELS])}
        return self._attach(
            {
                "classes": len(table.classes),
                "tested": table.tested,
                "targets": [numbers[crop.label] for crop in crops],
                "groups": [crop.group for crop in crops],
                "keys": [crop.key for crop in crops],
            }
        )

    def _table(self, path: str | None) -> str:
        table = self._tables[path]
        return self._attach({field.name: getattr(table, field.name) for field in fields(table)})


def _read_by(stage: str, settings: Settings) -> dict[str, Any]:
    values = as_values(settings)
    if settings.encoding.search == "exact":
        del values["encoding.comparisons"]
    return {key: value for key, value in values.items() if key.startswith(_READS[stage])}


def _key(stage: str, settings: Settings, content: Any) -> str:
    return digest(source_digest(stage_module(stage)), _read_by(stage, settings), content)
