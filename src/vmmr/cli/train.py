"""`vmmr train`: check the settings, and hand over to Snakemake."""

import os
import re
import signal
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import NoReturn

from vmmr.config.reading import as_values, combine, read_assignments
from vmmr.config.sweep import expand
from vmmr.config.writing import as_yaml
from vmmr.errors import SettingsError
from vmmr.files import replacing
from vmmr.pipeline.keys import digest
from vmmr.source import PACKAGE

# A wheel carries the workflow in the package. In a checkout it is at the root.
WORKFLOW = PACKAGE / "workflow" if (PACKAGE / "workflow").is_dir() else PACKAGE.parents[1]


def launch(
    dataset: str | None,
    files: list[Path],
    assignments: list[str],
    cores: str | None,
    profile: str | None,
    flags: list[str],
) -> NoReturn:
    if not re.fullmatch(r"all|[1-9]\d*", cores or "all"):  # given 0, Snakemake waits for ever
        raise SettingsError(f"--cores is {cores}, but must be 1 or more, or all.")
    if profile == "slurm" and not find_spec("snakemake_executor_plugin_slurm"):
        raise SettingsError("Slurm needs its plugin: pip install snakemake-executor-plugin-slurm")
    overrides = read_assignments(assignments) | ({"dataset.path": dataset} if dataset else {})
    settings = combine(files, overrides)
    for point in expand(settings):
        values = as_values(point.seeds[0])
        for key in ("dataset.path", "dataset.exclude", "types.dataset"):
            if values[key] and not Path(values[key]).expanduser().exists():
                raise SettingsError(
                    f"{key} is {values[key]}, which does not exist. Check its path."
                )
    if not settings.dataset.path and any(Path(flag).exists() for flag in flags[1:2]):
        raise SettingsError(f"If {flags[1]} is the dataset, give it before {flags[0]}.")

    # In the results folder, because cluster jobs are given the same file.
    text = as_yaml(settings)
    path = settings.cache_folder / "plans" / f"{digest(text)}.yaml"
    with replacing(path) as temporary:
        temporary.write_text(text, "utf-8")

    options = ["--snakefile", str(WORKFLOW / "Snakefile"), "--configfile", str(path)]
    if profile:
        shipped = WORKFLOW / "profiles" / profile
        is_ours = shipped.is_dir() and not Path(profile, "config.yaml").exists()
        options += ["--profile", str(shipped) if is_ours else profile]
    if cores or not profile:
        options += ["--cores", cores or "all"]
    signal.signal(signal.SIGPIPE, signal.SIG_IGN)
    # Left to itself, Snakemake would take a `default` or `profiles/default` in the working folder.
    defaults = ["--workflow-profile", str(WORKFLOW / "profiles/default/config.yaml")]
    os.execv(sys.executable, [sys.executable, "-P", "-m", "snakemake", *defaults, *flags, *options])
