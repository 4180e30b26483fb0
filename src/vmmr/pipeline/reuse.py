"""`codebook.reuse`: putting a model's codebook in the cache, where it stands in for a stage."""

import dataclasses
from pathlib import Path

import numpy as np

from vmmr import store
from vmmr.config.reading import DEFAULTS, as_values, build
from vmmr.config.settings import Settings
from vmmr.errors import SettingsError
from vmmr.features.codebook import Codebook
from vmmr.pipeline.artifacts import write
from vmmr.pipeline.keys import digest
from vmmr.pipeline.plan import artifact
from vmmr.recognizer.model_file import Model

_FIXED = ("preprocess.", "descriptors.", "codebook.")  # by the words that were learnt


def adopt_settings(settings: Settings, model: Model) -> Settings:
    """`settings`, with the model's values for all that its codebook depends on."""
    values = as_values(settings)
    for key, theirs in as_values(model.settings).items():
        if key.startswith(_FIXED) and key != "codebook.reuse":
            if values[key] not in (theirs, DEFAULTS[key]):
                raise SettingsError(
                    f"{key} is {values[key]}, but the codebook of {settings.codebook.reuse} was "
                    f"learnt with {theirs}. Leave {key} out, or codebook.reuse."
                )
            values[key] = theirs
    return build(values)


def seed_cache(cache: Path, model: Model) -> str:
    """The key under which the model's codebook is now cached: its own, unless that is taken."""
    codebook, key = model.parts.codebook, model.parts.codebook_key
    arrays = dataclasses.astuple(codebook)
    if (path := artifact(cache, "codebook", key)).exists() and store.is_whole(path):
        with store.reading(path) as file:
            cached = dataclasses.astuple(store.get(file, "codebook", Codebook))
        if all(map(np.array_equal, cached, arrays)):
            return key
        key = digest([array.tobytes().hex() for array in arrays])
    write(artifact(cache, "codebook", key), codebook=codebook)
    return key
