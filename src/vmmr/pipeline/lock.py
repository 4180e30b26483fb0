"""One run at a time in a results folder.

Snakemake's lock covers a working directory and outlives a killed run. This one covers the folder,
and the system lifts it when its process ends, however that happens.
"""

import fcntl
import sys
from pathlib import Path
from typing import IO

from vmmr.errors import VmmrError


def lock(cache: Path, *, wait: bool) -> IO[str]:
    """Held until the file that is returned is closed."""
    cache.mkdir(parents=True, exist_ok=True)
    file = (cache / "lock").open("a")
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        busy = f"Another run is using {cache.parent}."
        if not wait:
            file.close()
            raise VmmrError(f"{busy} Try again when it has ended.") from None
        print(f"{busy} Waiting for it to end.", file=sys.stderr)
        fcntl.flock(file, fcntl.LOCK_EX)
    return file
