"""Running one job of a plan, and leaving its cost, or the reason for its failure, in its log."""

import importlib
import os
import resource
import sys
import time
import traceback
from contextlib import suppress
from pathlib import Path

import yaml
from threadpoolctl import threadpool_limits

from vmmr.errors import CacheError, VmmrError, explain
from vmmr.pipeline.artifacts import remove_damaged
from vmmr.pipeline.keys import stage_module
from vmmr.pipeline.plan import STAGES, Job, artifact
from vmmr.pipeline.workflow import current_plan
from vmmr.source import source_digest


def execute(stage: str, key: str | None, *, threads: int, log: str) -> int:
    """Returns the exit status. `publish` is the stage without a key."""
    start = time.perf_counter()
    try:
        plan = current_plan()
        job = Job(plan, plan.report if key is None else plan.steps[stage, key])
        # On a busy machine, torch's threads would spin in each other's way.
        os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
        module = importlib.import_module(stage_module(stage))
        if stage in STAGES:
            if source_digest(stage_module(stage)) != job.step.source:
                raise VmmrError("vmmr's code has changed since the run was planned. Run again.")
            _describe(job)
        _compute_on_one_thread()
        try:
            module.run(job, threads)
        except CacheError:
            # What damaged one file may have damaged many, and one more run should mend them all.
            remove_damaged(artifact(plan.cache, *name) for name in plan.needed())
            raise
    except Exception as error:
        expected = isinstance(error, VmmrError | OSError | MemoryError)
        reason = f"Error: {explain(error)}" if expected else traceback.format_exc()
        print(reason, file=sys.stderr)
        with suppress(OSError):
            Path(log).write_text(f"{reason}\n", errors="backslashreplace")
        return 1
    cost = {
        "seconds": round(time.perf_counter() - start, 2),
        "cpu_seconds": round(time.process_time(), 2),
        "threads": threads,
        "peak_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024,
    }
    Path(log).write_text(yaml.safe_dump(cost, sort_keys=False))
    return 0


def _describe(job: Job) -> None:
    step = job.step
    readable = {"task": step.task, "settings": step.settings, "inputs": step.inputs}
    job.output.parent.mkdir(parents=True, exist_ok=True)
    job.output.with_name("settings.yaml").write_text(yaml.safe_dump(readable, sort_keys=False))


def _compute_on_one_thread() -> None:
    """Stages divide their work themselves, so that the number of threads changes no sum."""
    if "cv2" in sys.modules:
        sys.modules["cv2"].setNumThreads(1)
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # for a BLAS that has yet to be loaded
    threadpool_limits(1)
