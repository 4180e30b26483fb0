"""Runs through a real one-node Slurm."""

import subprocess
import time

import pytest

from tests.project import ROOT, Project, read_csv

pytestmark = pytest.mark.slurm

SLURM = str(ROOT / "scripts" / "local-slurm")
SWEEP = (
    "sweep={codebook.words: [64, 128], encoding.neighbors: [3, 5], encoding.comparisons: [16, 48]}"
)
PROFILE = ("--profile", "slurm", "--slurm-init-seconds-before-status-checks", "7")


@pytest.fixture
def cluster():
    """A function that runs a command on a new cluster, and returns its output."""
    subprocess.run([SLURM, "start"], check=True)
    yield lambda *command: subprocess.check_output([SLURM, "run", *command], text=True)
    subprocess.run([SLURM, "stop"], check=True)


def cancel_a_running_job(cluster, process, rule):
    while process.poll() is None:
        for line in cluster("squeue", "-h", "--states=RUNNING", "-o", "%i %k").splitlines():
            if f"rule_{rule}" in line:
                cluster("scancel", line.split()[0])
                return line.split()[1]
        time.sleep(0.1)
    raise AssertionError(process.communicate()[0])


def test_a_sweep_survives_a_cancelled_job_and_equals_a_local_run(tmp_path, request):
    local, remote = (Project.drawn(tmp_path / name) for name in ("local", "remote"))
    settings = (SWEEP, "cache.shard_size=500")
    local.train(*settings)

    cluster = request.getfixturevalue("cluster")
    command = [SLURM, "run", *remote.training(*settings, *PROFILE)]
    with (tmp_path / "screen").open("w") as screen:
        process = subprocess.Popen(command, cwd=remote.folder, stdout=screen, stderr=screen)
        cancelled = cancel_a_running_job(cluster, process, "codebook")
        assert process.wait(900) == 0, (tmp_path / "screen").read_text()

    jobs = cluster("squeue", "-h", "--states=all", "--sort=i", "-o", "%k %T %m").splitlines()
    first, second = (job.split()[1:] for job in jobs if job.startswith(cancelled))
    assert (first[0], second[0]) == ("CANCELLED", "COMPLETED")
    assert first[1] != second[1], "a retry asks for more memory"
    assert remote.model.read_bytes() == local.model.read_bytes()
    answers = [read_csv(each.published / "predictions.csv") for each in (local, remote)]
    assert len(answers[0]) == 8 * 22
    assert answers[0] == answers[1]
    logs = list(remote.cache.glob("codebook/*/job.log"))
    assert ["threads: 2" in log.read_text() for log in logs] == [True, True]
