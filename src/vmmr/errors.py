"""Errors that are the user's to fix. Anything else that is raised is a bug in vmmr."""

import difflib
from collections.abc import Iterable


class VmmrError(Exception):
    """Its message names the file or setting, what is wrong with it, and what to do."""


class SettingsError(VmmrError):
    """A setting that does not exist, or a value that it cannot take."""


class DatasetError(VmmrError):
    """A dataset that cannot be read or trained on."""


class ImageError(VmmrError):
    """A picture that cannot be used. Other pictures are unaffected."""


class ModelError(VmmrError):
    """A file that is no model, or none that this release can open."""


def nearest_name(name: str, names: Iterable[str]) -> str:
    """The one of `names` that is spelt most like `name`, whatever the letter case."""
    folded = {candidate.casefold(): candidate for candidate in names}
    return folded[difflib.get_close_matches(name.casefold(), folded, n=1, cutoff=0)[0]]
