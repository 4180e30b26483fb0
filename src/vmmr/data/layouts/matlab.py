"""What the layouts share whose annotations are MATLAB's files."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from vmmr.errors import DatasetError

MAX_FILE_MB = 200


@contextmanager
def matlab_file(path: Path, expected: str) -> Iterator[dict[str, Any]]:
    """The file's variables. A fault in using them is reported as the file's."""
    from scipy.io import loadmat  # slow to load, and seldom needed

    if path.stat().st_size > MAX_FILE_MB * 2**20:
        raise DatasetError(f"{path} is larger than the limit of {MAX_FILE_MB} MB.")
    try:
        content = loadmat(path, squeeze_me=True)
    except Exception as error:  # scipy's parser has no error class in common
        raise DatasetError(f"{path} is damaged, or no MATLAB file up to 7.2: {error}.") from None
    try:
        yield content
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise DatasetError(f"{path} does not hold {expected}: {error!r}.") from None


def numbered(names: list[Any], number: Any) -> Any:
    """MATLAB counts from 1."""
    if not 1 <= int(number) <= len(names):
        raise ValueError(f"there is no class {number}")
    return names[int(number) - 1]
