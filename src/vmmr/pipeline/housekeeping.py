"""What takes the space in a cache, and which of it no kept run needs.

A run is kept while its model.h5 is in the results folder. Only files that vmmr names itself, in
the folders where it puts them, are ever counted or removed.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from vmmr.errors import VmmrError
from vmmr.files import UNFINISHED
from vmmr.pipeline.keys import KEY
from vmmr.pipeline.plan import SHOWN, STAGES


@dataclass(frozen=True)
class Item:
    stage: str
    path: Path
    size: int
    needed: bool


def kept_runs(cache: Path) -> dict[str, set[str]]:
    """For each kept run, the `stage/key` of the results that it needs."""
    runs = {}
    for manifest in sorted((cache / "runs").glob("*.json")):
        if (cache.parent / manifest.stem / "model.h5").exists():
            try:
                runs[manifest.stem] = set(json.loads(manifest.read_bytes()))
            except ValueError:
                raise VmmrError(f"{manifest} is damaged. Delete it, or run that again.") from None
    return runs


def inventory(cache: Path) -> list[Item]:
    needed = set().union(*kept_runs(cache).values())
    return [
        Item(stage, path, path.stat().st_size, name in needed and not path.match(UNFINISHED))
        for stage, name, path in _own_files(cache)
        if path.is_file() and not path.is_symlink()
    ]


def _own_files(cache: Path) -> Iterator[tuple[str, str, Path]]:
    for stage in STAGES:
        for folder in sorted((cache / stage).glob("*")):
            if re.fullmatch(KEY, folder.name) and not folder.is_symlink():
                for pattern in (f"{stage}.h5", "settings.yaml", "job.log", *SHOWN, UNFINISHED):
                    for path in folder.glob(pattern):
                        yield stage, f"{stage}/{folder.name}", path
    for path in sorted((cache / "plans").glob("*")):  # every run writes its own anew
        if re.fullmatch(rf"{KEY}\.(zip|yaml)", path.name) or path.match(UNFINISHED):
            yield "plans", "", path


def remove(items: list[Item]) -> None:
    for item in items:
        item.path.unlink()
        with suppress(OSError):  # unless something is left in it
            item.path.parent.rmdir()
