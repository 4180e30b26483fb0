"""What the inputs of `vmmr predict` stand for."""

import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from vmmr.data import listing
from vmmr.errors import SettingsError
from vmmr.video import names


class Input(NamedTuple):
    source: str  # a path or a URL
    name: Path  # from the folder that was given, for the files that are made from it

    @property
    def is_video(self) -> bool:
        return names.is_video(self.source) and not os.path.isdir(self.source)  # noqa: PTH112


def expand(given: Sequence[str], written: list[Path]) -> Iterator[Input]:
    """Folders are searched, but not where this run's own files are `written`. `-` is a list."""
    if any(map(names.is_url, given[:-1])):
        raise SettingsError("A stream never ends, so it must be the last input. Run one for each.")
    return (found for each in given for name in _listed(each) for found in _found(name, written))


def _listed(name: str) -> Iterator[str]:
    """Standard input is read as it comes, so that another program can feed it."""
    if name != "-":
        yield name
        return
    # Unbuffered, or a thread that waits here would hold a lock that Python needs in order to exit.
    streaming = False
    for line in map(os.fsdecode, sys.stdin.buffer.raw):  # type: ignore[union-attr]
        if path := line.removeprefix("\ufeff").rstrip("\r\n"):
            if streaming:
                print(
                    "A live stream never ends, so the inputs after it must wait.", file=sys.stderr
                )
            streaming = names.is_url(path)
            yield path if os.path.lexists(path) else path.strip(' \t"') or path


def _found(source: str, written: list[Path]) -> list[Input]:
    if names.is_url(source):
        return [Input(source, Path("stream"))]
    given = Path(source)
    if not os.path.isdir(given):  # noqa: PTH112 (which raises for a name that is too long)
        return [Input(source, Path(given.name))]
    root = given.resolve()
    own = [path.relative_to(root) for path in map(Path.resolve, written) if root in path.parents]
    paths = sorted(listing.photos_under(given, also=names.SUFFIXES))
    found = (Input(str(Path(path)), Path(path).relative_to(given)) for path in paths)
    kept = [each for each in found if not any(map(each.name.is_relative_to, own))]
    return kept or [Input(source, Path(given.name))]
