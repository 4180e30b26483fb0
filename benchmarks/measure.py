"""What the benchmarks share: timing side by side, running the command, and printing tables."""

import csv
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import psutil
import yaml

from vmmr.data.demo import write_demo
from vmmr.data.listing import photos_under

Result = TypeVar("Result")

ROOT = Path(__file__).resolve().parents[1]
PHOTOS, EXAMPLES = ROOT.parent / "shared" / "data", ROOT / "examples"
VMMR = (sys.executable, "-m", "vmmr")


def find_images(folder: Path) -> list[Path]:
    return [Path(path) for path in sorted(photos_under(folder))]


def timed(function: Callable[[], Result]) -> tuple[float, Result]:
    start = time.perf_counter()
    result = function()
    return time.perf_counter() - start, result


def side_by_side(
    rivals: Mapping[str, Callable[[Any], object]], inputs: Sequence[Any], turn: int = 10
) -> dict[str, float]:
    """Each rival's mean seconds for an input. They take turns, each after a call to warm up."""
    seconds: dict[str, list[float]] = {name: [] for name in rivals}
    for first in range(0, len(inputs), turn):
        for name, rival in rivals.items():
            rival(inputs[first - 1])
            for each in inputs[first : first + turn]:
                start = time.perf_counter()
                rival(each)
                seconds[name].append(time.perf_counter() - start)
    return {name: statistics.mean(values) for name, values in seconds.items()}


@dataclass(frozen=True)
class Run:
    folder: Path
    seconds: float
    peak_gb: float  # of all its processes together
    screen: str

    @property
    def model(self) -> Path:
        return self.folder / "model.h5"

    @property
    def summary(self) -> list[dict[str, str]]:
        with (self.folder / "summary.csv").open(encoding="utf-8") as file:
            return list(csv.DictReader(file))

    @property
    def cache(self) -> Path:
        return self.folder.parent / "cache"

    @property
    def cache_gb(self) -> float:
        return sum(path.stat().st_size for path in self.cache.rglob("*")) / 1e9

    def costs(self, stage: str) -> list[dict[str, float]]:
        """What each job of the stage, in this run or an earlier one, wrote in its log."""
        return [yaml.safe_load(log.read_text()) for log in self.cache.glob(f"{stage}/*/job.log")]


def on_cores(count: int) -> Callable[[], None]:
    """For a child process to call, so that it and its own children have only so many."""
    return lambda: os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:count])


def train(
    dataset: Path, results: Path, *settings: str, name: str = "run", cores: int = 2, until: str = ""
) -> Run:
    """`vmmr train`, perhaps only `until` a stage. Each of `settings` is KEY=VALUE, or a file."""
    results.mkdir(parents=True, exist_ok=True)
    command = [*VMMR, "train", str(dataset.absolute()), *[f"all_{until}"] * bool(until)]
    for setting in (*settings, "results=.", f"name={name}"):
        command += ["--set" if "=" in setting else "--configfile", setting]
    command += ["--cores", str(cores)]
    start, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile("w+") as log:
        options = {"cwd": results, "stdout": log, "stderr": log, "preexec_fn": on_cores(cores)}
        process = psutil.Popen(command, **options)
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            with suppress(psutil.TimeoutExpired, subprocess.TimeoutExpired):
                process.wait(0.25)
        log.seek(0)
        run = Run(results / name, time.perf_counter() - start, peak / 1e9, log.read())
    if process.returncode:
        raise RuntimeError(run.screen)
    return run


def compile_kernels(scratch: Path) -> None:
    """By a small run, so that no timed one pays for it."""
    train(
        write_demo(scratch / "drawn"), scratch / "warm", "codebook.words=64", "codebook.sample=5000"
    )


def amount(value: float, unit: str) -> str:
    """To about three digits."""
    return f"{value:,.{0 if value >= 100 else 1 if value >= 10 else 2}f}{unit}"


def ms(seconds: float) -> str:
    return amount(1000 * seconds, " ms")


def times(ours: float, theirs: float) -> str:
    return f"{theirs / ours:.{0 if theirs >= 10 * ours else 1}f}x"


def accuracy_of(row: Mapping[str, str]) -> str:
    """Of a row of summary.csv, with its interval."""
    share, low, high = (100 * float(row[f"accuracy{end}"]) for end in ("", "_low", "_high"))
    return f"{share:.1f}% ({low:.1f} to {high:.1f})"


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """In Markdown, each row as soon as it is known."""
    print("", _line(header), _line(["---"] * len(header)), sep="\n")
    for row in rows:
        print(_line(row), flush=True)


def _line(cells: Sequence[object]) -> str:
    return f"| {' | '.join(map(str, cells))} |"
