"""Cache keys: digests of everything that a result depends on, its code included."""

import functools
import hashlib
import json
import re
from pathlib import Path
from typing import Any

KEY = "[0-9a-f]{20}"
PACKAGE = Path(__file__).resolve().parents[1]

_IMPORT = re.compile(r"^\s*from (vmmr[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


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


@functools.cache
def source_digest(module: str) -> str:
    """Changes with the module, with any module of vmmr that it imports, and with their templates.

    The source is read, not imported, so that planning does not wait for Numba and OpenCV.
    """
    files: set[Path] = set()
    pending = [module]
    while pending:
        base = PACKAGE.parent.joinpath(*pending.pop().split("."))
        path = base / "__init__.py" if base.is_dir() else base.with_suffix(".py")
        if path.is_file() and path not in files and base != PACKAGE:
            files.add(path)
            for parent, names in _IMPORT.findall(path.read_text("utf-8")):
                pending += [parent, *(f"{parent}.{name}" for name in re.findall(r"\w+", names))]
    files |= {template for path in files for template in path.parent.glob("templates/*.html")}
    return digest([path.read_text("utf-8") for path in sorted(files)])
