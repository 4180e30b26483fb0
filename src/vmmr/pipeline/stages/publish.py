"""Copying a finished run from the cache to `<results>/<name>/`, without losing an older one."""

import json
import os
import shutil
import time
from contextlib import ExitStack
from itertools import count
from pathlib import Path

from vmmr import store
from vmmr.files import UNFINISHED, replacing, unfinished
from vmmr.pipeline.artifacts import opened
from vmmr.pipeline.plan import Job

MODEL = "model.h5"


def run(job: Job, threads: int) -> None:
    cache, name = job.plan.cache, job.attachment["name"]
    folder = cache.parent / name
    with opened(job.output) as file:
        contents = {name: data[()].tobytes() for name, data in file["files"].items()}
        closing = store.get(file, "closing", list)
    for leftover in folder.glob(UNFINISHED):
        shutil.rmtree(leftover) if leftover.is_dir() else leftover.unlink()

    # All files are on disk before any is replaced. The model, entered last, is replaced first:
    # a run that is killed halfway then has nothing left to file under the old one's history.
    with ExitStack() as stack:
        for each in sorted(contents, key=lambda each: each == MODEL):
            _write_through(stack.enter_context(replacing(folder / each)), contents[each])
        model = folder / MODEL
        if model.exists() and model.read_bytes() != contents[MODEL]:
            kept = _keep(folder, list(contents))
            closing.append(f"The model that this one replaces has moved to {kept}.")

    with replacing(cache / "runs" / f"{name}.json") as manifest:
        manifest.write_text(json.dumps(list(map("/".join, job.plan.needed()))))
    closing += [f"Model:  {model}", f"Report: {folder / 'report.html'}"]
    job.plan.closing.write_text("\n".join(closing), "utf-8", "backslashreplace")


def _write_through(path: Path, content: bytes) -> None:
    with path.open("wb") as stream:
        stream.write(content)
        stream.flush()
        os.fsync(stream.fileno())


def _keep(folder: Path, names: list[str]) -> Path:
    """Copy the present files to a new folder in `history`."""
    stamp = time.strftime("%Y-%m-%dT%H-%M-%S")
    choices = (folder / "history" / (f"{stamp}-{n}" if n > 1 else stamp) for n in count(1))
    target = next(choice for choice in choices if not choice.exists())
    staging = unfinished(folder / "history")
    staging.mkdir()
    for name in names:
        if (folder / name).is_file():
            _write_through(staging / name, (folder / name).read_bytes())
    target.parent.mkdir(exist_ok=True)
    return staging.rename(target)
