"""The conda environment of a run's jobs, under `--sdm conda`."""

import shlex
from importlib.metadata import requires, version
from importlib.util import find_spec
from pathlib import Path

from packaging.requirements import Requirement

from vmmr.extras import NEURAL
from vmmr.files import replacing
from vmmr.pipeline.plan import Plan
from vmmr.source import PACKAGE


def environment_file(envs: Path, plan: Plan) -> Path:
    """A copy of the run's file in `envs`, beside a script that puts this very vmmr in it.

    Snakemake builds an environment anew only if those two texts change. So the script names the
    package's place and the versions of its libraries.
    """
    name, folder = plan.environment, plan.cache.absolute() / "envs"
    libraries = [each.name for each in map(Requirement, requires("vmmr") or []) if not each.marker]
    libraries += filter(find_spec, NEURAL if plan.has_network else ())
    script = [
        "#!/usr/bin/env bash",
        f"requirements=({' '.join(f'{each}=={version(each)}' for each in libraries)})",
        f"package={shlex.quote(str(PACKAGE))}",
        (envs / "install-vmmr.sh").read_text(),
        (envs / "install-cyvlfeat.sh").read_text() if name == "vlfeat" else "",
    ]
    texts = {"yaml": (envs / f"{name}.yaml").read_text(), "post-deploy.sh": "\n".join(script)}
    for suffix, text in texts.items():
        with replacing(folder / f"{name}.{suffix}") as temporary:
            temporary.write_text(text, "utf-8")
    return folder / f"{name}.yaml"
