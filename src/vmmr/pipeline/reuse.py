"""`codebook.reuse`: putting a model's codebook, extractor and detector in the cache."""

import filecmp
import functools
from pathlib import Path

from vmmr import store
from vmmr.config.reading import DEFAULTS, as_values, build
from vmmr.config.settings import Settings
from vmmr.data.scan import content_digest
from vmmr.detect.dpm import Dpm
from vmmr.errors import SettingsError
from vmmr.files import unfinished
from vmmr.pipeline.artifacts import write
from vmmr.pipeline.plan import artifact
from vmmr.pipeline.steps import SHAPE_A_DPM
from vmmr.recognizer.model_file import Model

_DETECTORS = ("detector", "network")
_FIXED = ("preprocess.", "descriptors.", "codebook.")  # by the words that were learnt
_SHAPE_AN_EXTRACTOR = ("backbone.name", "backbone.size", "backbone.quantise", "fusion.patches")


class Reusable:
    def __init__(self, cache: Path, model: Model) -> None:
        self._cache, self._model, self._theirs = cache, model, as_values(model.settings)
        self._seed = functools.cache(self._seed_cache)

    def adopt(self, settings: Settings) -> tuple[Settings, dict[str, str]]:
        """`settings` with the model's values for all that is taken from it, and its keys by stage.

        Settings that ask for another detector get a new one. Another codebook is an error.
        """
        model, theirs, values, stages = self._model, self._theirs, as_values(settings), []
        differing = [key for key in values if values[key] not in (theirs[key], DEFAULTS[key])]
        if model.parts and model.parts.codebook and settings.uses_words:
            fixed = [key for key in values if key.startswith(_FIXED) and key != "codebook.reuse"]
            for key in (key for key in differing if key in fixed):
                raise SettingsError(
                    f"{key} is {values[key]}, but the codebook of {settings.codebook.reuse} was "
                    f"learnt with {theirs[key]}. Leave {key} out, or codebook.reuse."
                )
            values |= {key: theirs[key] for key in fixed}
            stages.append("codebook")
        frozen = settings.uses_backbone and not settings.tunes
        if model.parts and frozen and settings.method == model.settings.method:
            ours = as_values(settings.recipe())  # which names a folder as a model does
            if all(ours[key] in (theirs[key], DEFAULTS[key]) for key in _SHAPE_AN_EXTRACTOR):
                values |= {key: theirs[key] for key in _SHAPE_AN_EXTRACTOR}
                stages.append("extractor")
        is_dpm = isinstance(model.detector, Dpm)
        shaping = SHAPE_A_DPM if is_dpm else ("detector.network",)
        wanted = settings.detector.kind in ("auto", "dpm" if is_dpm else "neural")
        if model.detector and wanted and not set(shaping) & set(differing):
            values |= {key: theirs[key] for key in shaping}
            if model.model_labelled or not is_dpm:
                values["detector.kind"] = theirs["detector.kind"]
            stages.append("detector" if is_dpm else "network")
        return build(values), {stage: self._seed(stage) for stage in stages}

    def _seed_cache(self, stage: str) -> str:
        """The key under which that part is now cached: its own, unless that holds another."""
        holder, name = (
            (self._model, "detector") if stage in _DETECTORS else (self._model.parts, stage)
        )
        value, key = getattr(holder, name), getattr(holder, f"{name}_key")
        path = artifact(self._cache, stage, key)
        write(draft := unfinished(path), **{stage: value})
        if path.exists() and store.is_whole(path) and not filecmp.cmp(draft, path, shallow=False):
            key = content_digest(draft.read_bytes())[:20]
            (path := artifact(self._cache, stage, key)).parent.mkdir(exist_ok=True)
        draft.replace(path)
        return key
