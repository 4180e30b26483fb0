"""Listing the photos in folders. Paths are strings: a `Path` for each costs more than the walk."""

import os
from pathlib import Path
from typing import NamedTuple

from vmmr.errors import DatasetError

SUFFIXES = (
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".avif", ".gif"),
    *(".tif", ".tiff", ".bmp", ".ppm", ".pgm", ".pbm", ".pnm"),
    *(".heic", ".heif"),  # Cannot be decoded, but a phone's photos must not go missing in silence.
)
LITTER = frozenset(
    {"__macosx", "__pycache__", "@eadir", "@recycle", "@recently-snapshot", "#recycle", "#snapshot"}
    | {"$recycle.bin", "system volume information", "lost+found", "thumbs.db", "desktop.ini"}
)


class Listing(NamedTuple):
    """The sorted names of what lies directly in a folder."""

    folders: list[str]
    photos: list[str]
    others: list[str]


def list_folder(folder: Path) -> Listing:
    """Leaves out what is hidden, and what operating systems and file servers leave behind."""
    listing = Listing([], [], [])
    try:
        with os.scandir(folder) as entries:
            for entry in entries:
                name = entry.name.lower()
                if name.startswith(".") or name in LITTER:
                    continue
                if _is_folder(entry):
                    listing.folders.append(entry.name)
                else:
                    kind = listing.photos if name.endswith(SUFFIXES) else listing.others
                    kind.append(entry.name)
    except OSError as error:
        raise DatasetError(f"{folder} cannot be read: {error.strerror}.") from None
    for names in listing:
        names.sort()
    return listing


def photos_under(
    folder: Path, above: tuple[Path, ...] = (), also: tuple[str, ...] = ()
) -> list[str]:
    """The photos at any depth, and the files that end in one of `also`.

    `above` holds the resolved folders that led here.
    """
    real = Path(os.path.realpath(folder))
    if any(ancestor.is_relative_to(real) for ancestor in above):
        return []  # A link that leads back up.
    listing = list_folder(folder)
    prefix = f"{folder}{os.sep}"
    more = [name for name in listing.others if name.lower().endswith(also)]
    photos = [prefix + name for name in listing.photos + more]
    for name in listing.folders:
        photos += photos_under(folder / name, (*above, real), also)
    return photos


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # A link to itself, or to somewhere forbidden.
        return False
