"""HDF5 files that appear whole or not at all, and that are checked before they are believed.

HDF5 reads zeros where nothing was written, and does not notice a changed byte. So each file
starts with a user block, which HDF5 tools skip, that holds a checksum of all the rest.
"""

import dataclasses
import json
import types
import typing
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import h5py
import numpy as np

from vmmr.files import replacing

Record = TypeVar("Record")

_USER_BLOCK = 512


@contextmanager
def writing(path: Path) -> Iterator[h5py.File]:
    # Through a Python file, a full disk is an OSError. HDF5's own driver crashes on closing.
    with replacing(path) as temporary, temporary.open("w+b") as stream:
        with h5py.File(stream, "w", userblock_size=_USER_BLOCK) as file:
            yield file
        seal = _seal(stream)
        stream.seek(0)
        stream.write(seal)


def reading(path: Path) -> h5py.File:
    return h5py.File(path, "r", locking=False)


def is_whole(path: Path) -> bool:
    """Whether the file is as `writing` left it."""
    with path.open("rb") as stream:
        return stream.read(_USER_BLOCK).startswith(_seal(stream))


def _seal(stream: typing.BinaryIO) -> bytes:
    stream.seek(_USER_BLOCK)
    checksum = 0
    while chunk := stream.read(2**18):
        checksum = zlib.crc32(chunk, checksum)
    return f"vmmr crc32 {checksum:08x} of {stream.tell()} bytes\n".encode()


def put(group: h5py.Group, **values: Any) -> None:
    """Store arrays and numbers as datasets, dataclasses as groups, and the rest as JSON bytes."""
    for name, value in values.items():
        if dataclasses.is_dataclass(value):
            fields = {each.name: getattr(value, each.name) for each in dataclasses.fields(value)}
            put(group.create_group(name), **fields)
        elif isinstance(value, str | list | dict):
            group[name] = np.frombuffer(json.dumps(value).encode(), np.uint8)
        elif value is not None:
            group[name] = value


def get(group: h5py.Group, name: str, kind: type[Record]) -> Record:
    """What `put` stored under `name`, as a `kind`. `X | None` may be absent."""
    found: Any
    if isinstance(kind, types.UnionType):
        found = optional(group, name, kind.__args__[0])
    elif dataclasses.is_dataclass(kind):
        fields = typing.get_type_hints(kind)
        found = kind(**{field: get(group[name], field, fields[field]) for field in fields})
    elif (typing.get_origin(kind) or kind) in (str, list, dict):
        found = json.loads(group[name][()].tobytes())
    else:
        found = group[name][()]
        found = np.asarray(found) if kind is np.ndarray else found.item()
    return found


def optional(group: h5py.Group, name: str, kind: type[Record]) -> Record | None:
    return get(group, name, kind) if name in group else None
