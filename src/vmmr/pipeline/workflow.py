"""What the Snakefile calls."""

import os
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from vmmr.pipeline.plan import Plan

PLAN = "VMMR_PLAN"  # the environment variable by which jobs on other nodes find the plan

_held = ExitStack()  # never closed: the lock lasts as long as the main process


def start(base: Path, files: Iterable[Path], overrides: Mapping[str, Any]) -> None:
    """In the main process: lock the results folder, and write the plan for `current_plan`."""
    # Here, because every cluster job parses the Snakefile twice and needs none of this.
    from vmmr.config.reading import combine, flatten
    from vmmr.pipeline.lock import lock
    from vmmr.pipeline.prepare import prepare
    from vmmr.threads import usable_cores

    settings = combine(files, flatten(overrides), base=base)
    _held.enter_context(lock(settings.cache_folder, wait=True))
    os.environ[PLAN] = str(prepare(settings, threads=min(usable_cores(), 8)))
    current_plan().closing.unlink(missing_ok=True)


def current_plan() -> Plan:
    return Plan(os.environ[PLAN])


def print_closing(plan: Plan) -> None:
    """The figures and paths of a published run. A run up to an earlier stage has none."""
    if plan.closing.exists():
        print(f"\n{plan.closing.read_text('utf-8')}", flush=True)
