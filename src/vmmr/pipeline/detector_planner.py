"""The steps that make a detector, box the frames that have no boxes, and search test frames."""

import functools
from dataclasses import dataclass, field

from vmmr.config.settings import Settings
from vmmr.data.scan import Scan, content_digest
from vmmr.data.scenes import FEWEST, Scene, scenes_of, training_boxes
from vmmr.errors import DatasetError
from vmmr.extras import NEURAL, require
from vmmr.pipeline import needs
from vmmr.pipeline.keys import folder_digest, stage_module
from vmmr.pipeline.shards import cut_shards
from vmmr.pipeline.steps import Steps
from vmmr.source import source_digest

_SLOWER = 8  # a network's shards have this many times fewer frames


@dataclass(frozen=True)
class Detecting:
    """What is planned for one setting. Without a detector, nothing."""

    keys: dict[str, str] = field(default_factory=dict)  # of its `detector` or its `network`
    scored: str | None = None  # the attachment that has the scenes on which it is scored
    shards: dict[str, list[Scene]] = field(default_factory=dict)  # those, by their detections' key
    boxed_in: dict[str, str] = field(default_factory=dict)  # an unboxed photo's detections' key
    boxed_by: str = ""  # changes whenever those detections would


class DetectorPlanner:
    """For one dataset."""

    def __init__(self, steps: Steps, scan: Scan) -> None:
        self._steps, self._scan = steps, scan
        self._scenes = functools.cache(lambda unboxed: scenes_of(scan, unboxed=unboxed))
        for method in ("_drawn", "_shards", "_scored", "_network"):  # sweeps ask again and again
            setattr(self, method, functools.cache(getattr(self, method)))

    def plan(self, settings: Settings, reused: dict[str, str]) -> Detecting:
        """`reused` has the key of a `detector` or a `network` that is in the cache already."""
        kind, size = settings.detector.kind, settings.cache.shard_size
        if kind == "none":
            return Detecting()
        given = training_boxes(self._scenes(False))
        if kind == "auto" and given < FEWEST and not reused:
            return Detecting()
        unboxed = kind == "neural" or (kind == "dpm" and not given)
        scenes, boxed_in, network = self._scenes(unboxed), {}, ""
        if unboxed:
            network = reused.get("network") or self._network(settings.detector.network)
            shards = self._shards("network", network, Settings(), size, unboxed, "unboxed")
            boxed_in = {scene.photo: key for key, own in shards.items() for scene in own}
        if kind == "neural":
            stage, key, used = "network", network, Settings()
        else:
            stage, used = "detector", Settings(detector=settings.detector)
            key = reused.get("detector") or self._dpm(settings, unboxed, boxed_in)
        # A network has seen none of the frames, so it can be scored on those for training too.
        which = "all" if kind == "neural" and not any(s.tested for s in scenes) else "tested"
        shards = self._shards(stage, key, used, size, unboxed, which)
        boxed_by = network + source_digest(stage_module("detections")) if boxed_in else ""
        return Detecting({stage: key}, self._scored(unboxed, which), shards, boxed_in, boxed_by)

    def _network(self, name: str) -> str:
        require("neural", "Finding vehicles without training boxes", *NEURAL)
        content = folder_digest(name)
        settings = Settings.model_validate({"detector": {"network": name}})
        task = f"Turning {name} into ONNX"
        return self._steps.add("network", settings, content, {}, None, task, needs.FOR_NETWORK)

    def _dpm(self, settings: Settings, unboxed: bool, boxed_in: dict[str, str]) -> str:
        drawn, name = self._drawn(unboxed, settings.detector.boxes, settings.seed)
        if not unboxed and training_boxes(drawn) < FEWEST:
            raise DatasetError(
                f"A detector needs {FEWEST} training boxes or more, and {self._scan.root} has "
                f"{training_boxes(drawn)}. Add boxes, or set detector.kind to neural."
            )
        inputs = {"detections": sorted({boxed_in[s.photo] for s in drawn if s.unboxed})}
        content = [inputs, [(s.photo, s.group, s.boxes, s.ignored, s.unboxed) for s in drawn]]
        task, asked = f"Training the detector on {len(drawn)} frames", needs.for_detector(drawn)
        return self._steps.add("detector", settings, content, inputs, name, task, asked)

    def _drawn(self, unboxed: bool, boxes: int, seed: int) -> tuple[list[Scene], str]:
        """Training frames, by content, up to so many boxes and a quarter as many empty ones."""
        scenes = [scene for scene in self._scenes(unboxed) if not scene.tested]
        scenes.sort(key=lambda scene: content_digest(f"{seed} {scene.photo}".encode()))
        drawn, room = [], {True: boxes, False: boxes // 4}
        for scene in scenes:
            if room[bool(scene.labels)] > 0:
                room[bool(scene.labels)] -= max(len(scene.boxes), 1)
                drawn.append(scene)
        return drawn, self._steps.attach(drawn)

    def _chosen(self, unboxed: bool, which: str) -> list[Scene]:
        scenes = self._scenes(unboxed)
        return [s for s in scenes if which == "all" or getattr(s, which)]

    def _scored(self, unboxed: bool, which: str) -> str:
        return self._steps.attach(self._chosen(unboxed, which))

    def _shards(
        self, stage: str, key: str, settings: Settings, size: int, unboxed: bool, which: str
    ) -> dict[str, list[Scene]]:
        """No shard mixes kinds of scene, so that boxing frames and scoring them share jobs."""
        size = max(size // _SLOWER, 4) if stage == "network" else size
        chosen, shards = self._chosen(unboxed, which), []
        for kind in sorted({(scene.tested, scene.unboxed) for scene in chosen}):
            own = [scene for scene in chosen if (scene.tested, scene.unboxed) == kind]
            shards += [own[span] for span in cut_shards(own, size)]
        planned = {}
        for shard in shards:
            content = [key, [scene.photo for scene in shard]]
            name = self._steps.attach([(scene.path, scene.photo) for scene in shard])
            task = f"Finding the vehicles in {len(shard)} frames"
            asked = needs.for_detections(shard, neural=stage == "network")
            found = self._steps.add(
                "detections", settings, content, {stage: [key]}, name, task, asked
            )
            planned[found] = shard
        return planned
