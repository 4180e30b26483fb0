"""What a run's jobs cost, from their logs, and which of their results were in the cache before."""

import functools
import platform
from collections.abc import Iterable
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from typing import Any

import yaml

from vmmr.pipeline.plan import STAGES, Plan, artifact

Name = tuple[str, str]  # a stage and a key

_LIBRARIES = ("vmmr", "snakemake", "numpy", "numba", "scipy", "h5py", "opencv-python-headless")
_NEURAL = ("torch", "timm", "transformers", "onnxruntime")


class Costs:
    def __init__(self, plan: Plan) -> None:
        self._plan, self._logged = plan, functools.cache(self._read)

    def by_stage(self) -> list[dict[str, Any]]:
        """A cached result counts with what it cost when it was made."""
        needed, cached, rows = self._plan.needed(), set(map(tuple, self._plan.read("cached"))), []
        for stage in STAGES[:-1]:
            if names := [name for name in needed if name[0] == stage]:
                logs = list(map(self._logged, names))
                sums = {
                    key: sum(log.get(key, 0) for log in logs) for key in ("seconds", "cpu_seconds")
                }
                peak = max(log.get("peak_mb", 0) for log in logs)
                counts = {"jobs": len(names), "cached": len(cached.intersection(names))}
                rows.append({"stage": stage, "peak_mb": peak} | counts | sums)
        return rows

    def cpu_seconds(self, results: Iterable[Name]) -> float:
        """Of making these from nothing."""
        names, pending = set(), list(results)
        while pending:
            if (name := pending.pop()) not in names and name in self._plan.steps:
                names.add(name)
                pending += [
                    (s, k) for s, keys in self._plan.steps[name].inputs.items() for k in keys
                ]
        return sum(self._logged(name).get("cpu_seconds", 0) for name in names)

    def versions(self) -> dict[str, str]:
        found = {"Python": platform.python_version()}
        for name in (*_LIBRARIES, *_NEURAL * self._plan.has_network):
            with suppress(PackageNotFoundError):
                found[name] = version(name)
        return found

    def _read(self, name: Name) -> dict[str, float]:
        """Empty for what a model lent, or whose log is gone."""
        with suppress(OSError, yaml.YAMLError):
            log = yaml.safe_load(
                artifact(self._plan.cache, *name).with_name("job.log").read_bytes()
            )
            return log if isinstance(log, dict) else {}
        return {}
