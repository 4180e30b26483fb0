"""What was found in each file, kept between runs so that only changed files are read again."""

import contextlib
import hashlib
import json
import os
from pathlib import Path
from typing import NamedTuple

from vmmr.files import replacing


class Finding(NamedTuple):
    """A file's digest and upright size, or why it is of no use. Holds while `stamp` does."""

    stamp: str
    digest: str = ""
    width: int = 0
    height: int = 0
    grey: bool = False
    error: str = ""


def stamp_of(path: str) -> str:
    """Changes whenever the file does; empty if there is no such file.

    Copying tools restore a file's size and modification time, but not its change time.
    """
    try:
        status = os.stat(path)  # noqa: PTH116 (building a Path would double the cost)
    except (OSError, ValueError):
        return ""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"


def read_memo(memo: Path) -> dict[str, Finding]:
    """The findings by path; none if the memo is missing, damaged or from other code."""
    try:
        seal, _, body = memo.read_bytes().partition(b"\n")
    except OSError:
        return {}
    if seal != _seal(body):
        return {}
    return {path: Finding._make(fields) for path, fields in json.loads(body).items()}


def write_memo(memo: Path, findings: dict[str, Finding]) -> None:
    """Replaces the memo in one step. Failing to do so costs only time, so it is no error."""
    body = json.dumps(findings, separators=(",", ":")).encode()
    with contextlib.suppress(OSError), replacing(memo) as draft:
        draft.write_bytes(_seal(body) + b"\n" + body)


def _seal(body: bytes) -> bytes:
    """A digest of the findings and of the code that makes them."""
    seal = hashlib.sha256(body)
    for module in ("images.py", "memo.py", "scan.py"):
        seal.update(Path(__file__).with_name(module).read_bytes())
    return seal.hexdigest().encode()
