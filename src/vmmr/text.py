"""Reading the text files that users write."""

import math
from pathlib import Path

import charset_normalizer

from vmmr.errors import VmmrError

# Only encodings that the bytes prove. Nearly any file passes for cp1252, so with that in the list
# Cyrillic and Central European class names come out as other letters.
ENCODINGS = ["utf_8", "utf_16"]


def read_text(path: Path, *, limit_mb: int) -> str:
    """The file's text, without its byte-order mark."""
    try:
        if path.stat().st_size > limit_mb * 2**20:
            raise VmmrError(f"{path} is larger than the limit of {limit_mb} MB.")
        # No threshold, because a valid table full of symbols can look like noise to the library.
        text = charset_normalizer.from_path(path, cp_isolation=ENCODINGS, threshold=math.inf).best()
    except OSError as error:
        raise VmmrError(f"{path} cannot be read: {error.strerror}.") from None
    if text is None:
        raise VmmrError(f"{path} is not text in an encoding that vmmr reads. Save it as UTF-8.")
    return str(text)
