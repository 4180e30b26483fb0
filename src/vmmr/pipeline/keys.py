"""Cache keys: digests of everything that a result depends on."""

import hashlib
import json
from pathlib import Path
from typing import Any

KEY = "[0-9a-f]{20}"


def digest(*parts: Any) -> str:
    """A key for anything that JSON can hold."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:20]


def folder_digest(name: str) -> list[tuple[str, str]]:
    """The name and the digest of each file, where a setting names a folder and not a download."""
    found = []
    for path in sorted(filter(Path.is_file, Path(name).glob("*"))):
        with path.open("rb") as stream:
            found.append((path.name, hashlib.file_digest(stream, "sha256").hexdigest()))
    return found


def stage_module(stage: str) -> str:
    return f"vmmr.pipeline.stages.{stage}"
