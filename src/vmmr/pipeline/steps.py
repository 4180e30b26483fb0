"""The steps of a plan, as planners add them.

A step's key covers its stage's source, those settings that `_READS` lists and its method reads,
and whatever else the planner names as its content. Steps with one key are one step, so the points
of a sweep, and separate runs, share all that they have in common.
"""

from typing import Any

from vmmr.config.methods import is_listed
from vmmr.config.reading import as_values
from vmmr.config.settings import Settings
from vmmr.pipeline.keys import digest, stage_module
from vmmr.pipeline.plan import Needs, Step
from vmmr.source import source_digest

_CLEANING = ("detector.clahe", "detector.median")
_LEARNING = ("components", "parts", "cost", "smallest")
SHAPE_A_DPM = (*_CLEANING, *(f"detector.{name}" for name in _LEARNING))
_DESCRIBING = ("preprocess.", "descriptors.")
_ENCODING = ("method", *_DESCRIBING, "codebook.mirror", "encoding.", "hog.", "lda.pool")
_TUNING = ("backbone.size", "cnn.", "seed")
_READS = {
    "network": ("detector.network",),
    "detector": (*SHAPE_A_DPM, "seed"),
    "detections": (*_CLEANING, "detector.cascade"),
    "descriptors": _DESCRIBING,
    "sample": (*_DESCRIBING, "codebook.sample", "seed"),
    "codebook": ("codebook.words", "codebook.mirror", "codebook.iterations", "seed"),
    "background": ("method", "preprocess.", "hog.", "lda.pool", "lda.window"),
    "codes": _ENCODING,
    "weights": ("backbone.name",),
    "tuning": _TUNING,
    "regions": (*_TUNING, "regions."),
    "extractor": ("backbone.size", "backbone.quantise", "fusion.patches"),
    "embeddings": (),
    "detected_codes": (*_ENCODING, "detector.threshold"),
    "scores": ("method", "svm.", "hog.", "lda.", "forest.", "fusion.weight", "seed"),
    "mlps": ("mlp.", "seed"),
    "thresholds": ("unknown.turn_away", "unknown.t1", "unknown.t2"),
    "report": (),
}


class Steps:
    def __init__(self) -> None:
        self.steps: dict[tuple[str, str], Step] = {}
        self.attachments: dict[str, Any] = {}

    def add(
        self,
        stage: str,
        settings: Settings,
        content: Any,
        inputs: dict[str, list[str]],
        attachment: str | None,
        task: str,
        asked: Needs,
    ) -> str:
        """Returns the step's key."""
        source, read = source_digest(stage_module(stage)), read_by(stage, settings)
        key = digest(source, read, content)
        step = Step(stage, key, source, read, inputs, attachment, task, asked)
        self.steps.setdefault((stage, key), step)
        return key

    def attach(self, value: Any) -> str:
        """Returns the name under which jobs find `value`."""
        name = digest(value)
        self.attachments[name] = value
        return name


def read_by(stage: str, settings: Settings) -> dict[str, Any]:
    values = as_values(settings)
    del values["lda.background"]  # which counts by its photos
    if settings.encoding.search == "exact":
        del values["encoding.comparisons"]
    read = (key for key in values if is_listed(key, _READS[stage]) and settings.reads(key))
    return {key: values[key] for key in read}
