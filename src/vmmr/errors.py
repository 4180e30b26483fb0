"""Errors that are the user's to fix. Anything else that is raised is a bug in vmmr."""

import difflib
import errno
from collections.abc import Iterable


class VmmrError(Exception):
    """Its message names the file or setting, what is wrong with it, and what to do."""


class SettingsError(VmmrError):
    """A setting that does not exist, or a value that it cannot take."""


class DatasetError(VmmrError):
    """A dataset that cannot be read or trained on."""


class ImageError(VmmrError):
    """A picture that cannot be used. Other pictures are unaffected."""


class VideoError(VmmrError):
    """A video or a stream that cannot be read, or not to its end."""


class CacheError(VmmrError):
    """A file in the cache that is not as it was written."""


class ModelError(VmmrError):
    """A file that is no model, or none that this release can open."""


def nearest_name(name: str, names: Iterable[str]) -> str:
    """The one of `names` that is spelt most like `name`, whatever the letter case."""
    folded = {candidate.casefold(): candidate for candidate in names}
    return folded[difflib.get_close_matches(name.casefold(), folded, n=1, cutoff=0)[0]]


def explain(error: Exception) -> str:
    """An expected error, one of vmmr's or of the system's, as a sentence for the user."""
    if isinstance(error, MemoryError):
        return "There is not enough memory. Free some, or lower codebook.words or codebook.sample."
    if not isinstance(error, OSError):
        return str(error)
    place = f" ({error.filename})" if error.filename else ""
    full = error.errno in (errno.ENOSPC, errno.EDQUOT)
    advice = " Free some, perhaps with `vmmr cache --clean`, and run again." if full else ""
    return f"{error.strerror or error}{place}.{advice}"
