"""The package as users install it: from a wheel, into a fresh environment, perhaps read-only."""

import json
import os
import shlex
import subprocess
import sys

import pytest

from tests.project import ROOT

pytestmark = [pytest.mark.install, pytest.mark.mounts]


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    subprocess.run([sys.executable, "-m", "build", "--outdir", folder, ROOT], check=True)
    subprocess.run([sys.executable, "-m", "venv", folder / "env"], check=True)
    install = [folder / "env/bin/pip", "install", "--quiet", "-c", ROOT / "constraints.txt"]
    subprocess.run([*install, "--compile", *folder.glob("*.whl")], check=True)
    return folder / "env"


def read_only(folder, *command):
    """A mount, because permissions do not stop root."""
    quoted = shlex.quote(str(folder))
    script = f'mount --bind -o ro {quoted} {quoted} && exec "$@"'
    return ["unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh", *command]


def with_home(folder):
    kept = {k: v for k, v in os.environ.items() if not k.startswith(("XDG_", "NUMBA_", "PYTHON"))}
    return kept | {"HOME": str(folder)}


def test_a_read_only_install_trains_the_same_model(environment, untrained, trained, tmp_path):
    command = untrained.training(vmmr=[environment / "bin/vmmr"])
    untrained.run(*read_only(environment, *command), env=with_home(tmp_path))
    ours, theirs = (each.published / "predictions.csv" for each in (untrained, trained))
    assert ours.read_bytes() == theirs.read_bytes()


def test_it_predicts_with_nowhere_to_keep_its_kernels(environment, trained):
    command = [environment / "bin/vmmr", "predict", trained.model, "photos/00000.jpg"]
    outcome = trained.run(
        *read_only(environment, *command, "--crops", "--format", "jsonl"),
        env=with_home(environment / "no home"),
    )
    assert json.loads(outcome.out)["vehicles"][0]["label"] == "208"
