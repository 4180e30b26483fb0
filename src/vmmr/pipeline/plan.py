"""The plan: every job of a run, fixed before the first one starts.

Only the main process looks at the dataset. It writes the plan to a file named by its content,
from which the rules and the jobs read, on whatever node they are.
"""

import hashlib
import io
import json
import math
import zipfile
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from vmmr.files import replacing

if TYPE_CHECKING:
    from vmmr.config.settings import Settings

STAGES = (
    *("network", "detector", "detections"),
    *("descriptors", "sample", "codebook", "background", "codes"),
    *("weights", "tuning", "regions", "extractor", "embeddings", "detected_codes"),
    *("scores", "mlps", "thresholds", "report"),
)
LENT = ("network", "detector", "codebook", "extractor")  # by the model of `codebook.reuse`
SHOWN = ("report.html", "summary.csv")  # beside the report's result too, for `snakemake --report`


class Needs(NamedTuple):
    """What a job asks a cluster for, on its first attempt."""

    threads: int
    mem_mb: int
    seconds: int  # of one fast core
    gpus: int = 0
    thread_mb: int = 0  # for each thread, beside `mem_mb`
    light: bool = False  # whether several such jobs can as well run side by side on fewer threads

    def among(self, jobs: int, cores: int) -> "Needs":
        """Many jobs fill the cores best at a thread each, where a few would leave them idle."""
        enough = math.ceil(2 * cores / max(jobs, 1))
        return self._replace(threads=min(self.threads, enough)) if self.light else self


class Step(NamedTuple):
    """A job, as the plan holds it. `inputs` has, for each stage, the keys of the results read."""

    stage: str
    key: str
    source: str  # the digest of the stage's code
    settings: dict[str, Any]  # only those that are in the key
    inputs: dict[str, list[str]]
    attachment: str | None  # names something large that several steps may share
    task: str  # what it does, in words
    needs: Needs


def artifact(cache: Path, stage: str, key: str) -> Path:
    return cache / stage / key / f"{stage}.h5"


def write_plan(cache: Path, steps: list[Step], attachments: dict[str, Any], cores: int) -> Path:
    """A zip file, so that a job reads its own attachment and not those of the whole dataset."""
    content = io.BytesIO()
    cached = [step[:2] for step in steps if artifact(cache, *step[:2]).exists()]
    waiting = Counter(step.stage for step in steps) - Counter(stage for stage, _ in cached)
    steps = [step._replace(needs=step.needs.among(waiting[step.stage], cores)) for step in steps]
    with zipfile.ZipFile(content, "w") as archive:
        for name, value in {"steps": steps, "cached": cached, **attachments}.items():
            archive.writestr(zipfile.ZipInfo(f"{name}.json"), json.dumps(value))
    path = cache / "plans" / f"{hashlib.sha256(content.getbuffer()).hexdigest()[:20]}.zip"
    with replacing(path) as temporary:
        temporary.write_bytes(content.getbuffer())
    return path


class Plan:
    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        self.cache = self.path.parents[1]
        steps = (Step(*fields)._replace(needs=Needs(*fields[-1])) for fields in self.read("steps"))
        self.steps = {(step.stage, step.key): step for step in steps}
        # The lines that `publish` leaves, to be printed after all of Snakemake's.
        self.closing = self.cache / "runs" / "closing.txt"
        # The last step is the report. Publishing, which has no key, is done in its name.
        self.report = next(reversed(self.steps.values()))

    def read(self, name: str) -> Any:
        with zipfile.ZipFile(self.path) as archive:
            return json.loads(archive.read(f"{name}.json"))

    def outputs(self, stage: str) -> list[str]:
        return [str(artifact(self.cache, *name)) for name in self.steps if name[0] == stage]

    def needed(self) -> list[tuple[str, str]]:
        """The stage and the key of every result that the run makes or reads."""
        names = set(self.steps)
        for step in self.steps.values():
            names |= {(stage, key) for stage, keys in step.inputs.items() for key in keys}
        return sorted(names)

    @property
    def environment(self) -> str:
        """The name of the conda environment that has what the jobs need."""
        engines = (step.settings.get("descriptors.engine") for step in self.steps.values())
        return "vlfeat" if "vlfeat" in engines else "vmmr"

    @property
    def has_network(self) -> bool:
        return any(stage in ("network", "extractor") for stage, _ in self.needed())


@dataclass(frozen=True)
class Job:
    """A step, as its stage sees it."""

    plan: Plan
    step: Step

    @cached_property
    def settings(self) -> "Settings":
        """Those outside the key are at their defaults, so no result can depend on them."""
        from vmmr.config.reading import build

        return build(self.step.settings, partial=True)

    @cached_property
    def attachment(self) -> Any:
        return self.plan.read(str(self.step.attachment))

    @property
    def output(self) -> Path:
        return artifact(self.plan.cache, self.step.stage, self.step.key)

    def inputs(self, stage: str) -> list[Path]:
        return [artifact(self.plan.cache, stage, key) for key in self.step.inputs.get(stage, [])]
