"""Digests of vmmr's own code, so that nothing cached outlives the code that made it."""

import functools
import hashlib
import re
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent

_IMPORT = re.compile(r"^\s*from (vmmr[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
# What a module loads by name, and so does not import.
_LOADED = {"vmmr.methods.choice": "*.py", "vmmr.report.page": "templates/*.html"}


@functools.cache
def source_digest(module: str) -> str:
    """Changes with the module, and with all of vmmr that it imports or loads.

    The source is read, not imported, so that planning does not wait for Numba and OpenCV.
    """
    digests: dict[Path, bytes] = {}
    pending = _files_of(module)
    while pending:
        if (path := pending.pop()) not in digests:
            digests[path], imported = _read(path)
            pending += imported
    return hashlib.sha256(b"".join(digests[path] for path in sorted(digests))).hexdigest()[:20]


@functools.cache
def _read(path: Path) -> tuple[bytes, list[Path]]:
    """The file's own digest, and the files that it needs."""
    text, modules = path.read_text("utf-8"), []
    for parent, names in _IMPORT.findall(text):
        modules += [parent, *(f"{parent}.{name}" for name in re.findall(r"\w+", names))]
    return hashlib.sha256(text.encode()).digest(), [p for each in modules for p in _files_of(each)]


def _files_of(module: str) -> list[Path]:
    """None for a name that is no module, or for the package itself, which imports everything."""
    base = PACKAGE.parent.joinpath(*module.split("."))
    path = base / "__init__.py" if base.is_dir() else base.with_suffix(".py")
    if base == PACKAGE or not path.is_file():
        return []
    return [path, *path.parent.glob(_LOADED[module])] if module in _LOADED else [path]
