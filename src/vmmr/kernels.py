"""Compiling functions with Numba, and keeping their machine code for each kind of processor."""

import functools
import hashlib
import logging
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from numba.core import caching, serialize
from numba.core.runtime import rtsys

from vmmr.files import replacing
from vmmr.source import source_digest


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile on first use, keep the machine code on disk, and run without the GIL."""
    compiled = numba.njit(function, nogil=True, error_model="numpy")
    try:
        compiled._cache = _Cache(function)
    except RuntimeError:  # neither the package nor the home folder can be written to
        compiled._cache = _NoShelf()
    return compiled


def inlined(function: Callable[..., Any]) -> Callable[..., Any]:
    """A part of a kernel, which costs no call."""
    return numba.njit(function, forceinline=True, error_model="numpy")


class _Cache(caching.FunctionCache):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file = _Shelf(Path(self.cache_path), function)

    def load_overload(self, signature: object, context: object) -> object:
        """Machine code needs only Numba's runtime. Its own cache loads the whole compiler first."""
        rtsys.initialize(context)
        return self._load_overload(signature, context)


class _Shelf:
    """A file for each processor and signature, named by all that its code depends on.

    Numba's own files are numbered through an index that is written without a lock, so two nodes
    that compile at once can leave one with the other's instructions. Nor does it notice an edit
    to a constant of another file, or survive a damaged file or a full disk.
    """

    def __init__(self, folder: Path, function: Callable[..., Any]) -> None:
        self._folder, self._name = folder, f"{function.__module__}.{function.__name__}"
        self._versions = source_digest(function.__module__), numba.__version__, sys.version

    def load(self, key: object) -> object:
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            return pickle.loads(self._path(key).read_bytes())
        _explain_the_wait("This takes some seconds, and is done only once.")
        return None

    def save(self, key: object, code: object) -> None:
        with suppress(OSError), replacing(self._path(key)) as temporary:
            temporary.write_bytes(serialize.dumps(code))

    def _path(self, key: object) -> Path:
        """Numba's `key` has the signature, the processor and its features."""
        name = hashlib.sha256(repr((self._versions, key)).encode()).hexdigest()[:20]
        return self._folder / f"{self._name}.{name}.nbc"


class _NoShelf(caching.NullCache):
    def load_overload(self, signature: object, context: object) -> None:
        _explain_the_wait("To keep them, set NUMBA_CACHE_DIR to a folder that can be written to.")


@functools.cache  # so that it is said once
def _explain_the_wait(advice: str) -> None:
    logging.getLogger("vmmr").warning("Compiling vmmr's kernels for this processor. %s", advice)
