"""Naming outputs, and writing a file so that it appears whole or not at all."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

UNFINISHED = ".*.part"  # the pattern of a file that is being written


def name_of(given: Path) -> str:
    """What to call the results of a folder or file. A link gives its own name, not its target's."""
    path = Path(os.path.abspath(given))  # noqa: PTH100
    return path.name if path.is_dir() else path.stem


def unfinished(path: Path) -> Path:
    """A new hidden name beside `path`."""
    return path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.part")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A name to write to, which replaces `path` if the block ends without an error."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = unfinished(path)
    try:
        yield temporary
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
