"""Whatever goes wrong, a run ends in the right result or in a message that names the cause."""

import os
import random
import shlex
import signal
import time
from contextlib import suppress

import psutil
import pytest

from tests.project import Project

pytestmark = pytest.mark.slow


def pytest_generate_tests(metafunc):
    if "moment" in metafunc.fixturenames:
        metafunc.parametrize("moment", range(metafunc.config.getoption("kills")))


def read_until(process, text):
    assert any(text in line for line in process.stdout), f"it ended without saying {text}"


def standby_of(process):
    """It starts before any job."""
    first = min(psutil.Process(process.pid).children(), key=psutil.Process.create_time)
    assert "vmmr.pipeline.standby" in first.cmdline()
    return first


def test_a_killed_run_carries_on_to_the_same_model(untrained, trained, moment):
    """The moment is a number of finished jobs and a delay, so that it suits any machine."""
    rng, process = random.Random(moment), untrained.start(*untrained.training())
    for _ in range(rng.randint(0, trained.first.jobs.total())):
        read_until(process, "Finished jobid")
    time.sleep(rng.uniform(0, 0.8))
    os.killpg(process.pid, signal.SIGKILL)
    process.communicate()
    untrained.train()
    assert untrained.model.read_bytes() == trained.model.read_bytes()
    assert not (untrained.published / "history").exists()


def test_a_run_that_is_killed_before_it_hears_of_a_finished_job_carries_on(untrained, trained):
    process = untrained.start(*untrained.training())
    for written, then in (("settings.yaml", signal.SIGSTOP), ("codebook.h5", signal.SIGKILL)):
        while not any(untrained.cache.glob(f"codebook/*/{written}")):
            assert process.poll() is None
            time.sleep(0.002)
        process.send_signal(then)
    process.communicate()
    assert "codebook" not in untrained.train().jobs
    assert untrained.model.read_bytes() == trained.model.read_bytes()


def test_a_job_that_is_killed_is_named_and_nothing_outlives_the_run(untrained):
    """As when memory runs out. The jobs are forks of the process that stands by."""
    process = untrained.start(*untrained.training())
    read_until(process, "Finished jobid")
    standby = standby_of(process)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            for job in standby.children():
                job.kill()
    assert process.returncode == 1
    assert "perhaps for lack of memory" in process.communicate()[0]
    assert not standby.is_running()


def test_the_standby_ends_with_a_main_process_that_is_killed(untrained):
    process = untrained.start(*untrained.training())
    read_until(process, "Finished jobid")
    standby = standby_of(process)
    process.kill()
    process.communicate(timeout=60)  # which ends once no process holds its output
    assert not psutil.wait_procs([standby], 10)[1] or standby.status() == psutil.STATUS_ZOMBIE


def test_a_folder_named_default_is_no_profile(project):
    (project.folder / "default").mkdir()
    (project.folder / "default/config.yaml").write_text("no-such-flag: true")
    assert not project.train().jobs.keys() - {"report"}


@pytest.mark.parametrize("stage", ["codes", "report"])
def test_a_damaged_cache_file_never_gives_a_wrong_model(project, trained, stage):
    project.train()
    for path in project.cache.glob(f"{stage}/*/*.h5"):
        content = bytearray(path.read_bytes())
        content[len(content) // 2] ^= 1
        path.write_bytes(content)
    for path in project.cache.glob("scores/*/*.h5" if stage == "codes" else "none"):
        path.unlink()
    project.model.unlink()
    changed = ["mlp.hidden=3"] if stage == "codes" else []
    outcome = project.train(*changed, status=1)
    assert "damaged" in outcome.err
    assert not project.model.exists()
    project.train(*changed)
    project.train()
    assert project.model.read_bytes() == trained.model.read_bytes()


def test_a_photo_that_vanishes_is_named_and_the_old_model_stays(project, trained):
    process = project.start(*project.training("preprocess.size=100"))
    read_until(process, "Building DAG")
    (project.photos / "08015.jpg").unlink()
    screen = process.communicate()[0]
    assert process.returncode == 1
    assert "vanished" in screen
    assert "08015.jpg" in screen
    assert project.model.read_bytes() == trained.model.read_bytes()
    assert "Left out" in project.train().err


def test_two_runs_at_once_take_turns(project, trained):
    first = project.start(*project.training("svm.cost=1"))
    read_until(first, "Building DAG")
    os.killpg(first.pid, signal.SIGSTOP)
    try:
        assert "Another run" in project.vmmr("cache", "--clean", status=1).err
        second = project.start(*project.training())
        read_until(second, "Waiting for it")
    finally:
        os.killpg(first.pid, signal.SIGCONT)
    for process in (first, second):
        screen = process.communicate()[0]
        assert process.returncode == 0, screen
    assert project.model.read_bytes() == trained.model.read_bytes()
    assert len(list(project.published.glob("history/*/model.h5"))) == 2


@pytest.mark.mounts
def test_a_full_disk_is_named_and_the_old_model_stays(project, tmp_path):
    """It fills at the plan, in the first jobs, and in a later one."""
    train = shlex.join(project.training("preprocess.size=100"))
    script = f"""
        set -e
        mv results before && mkdir results && mount -t tmpfs -o size=500m full results
        cp -a before/. results
        for spare in 0 300 6000; do
            mount -o remount,size=$(($(df --output=used results | tail -1) + spare))k results
            if {train} 2> said; then exit 9; fi
            if grep Traceback said; then exit 8; fi
            grep -m 1 "No space left on device" said
            cmp results/gate/model.h5 before/gate/model.h5
        done
        mount -o remount,size=500m results
        {train}
        cp results/gate/model.h5 resumed.h5
    """
    outcome = project.run("unshare", "--map-root-user", "--mount", "sh", "-c", script)
    assert outcome.out.count("No space left on device") == 3
    undisturbed = Project.drawn(tmp_path / "undisturbed")
    undisturbed.train("preprocess.size=100")
    assert (project.folder / "resumed.h5").read_bytes() == undisturbed.model.read_bytes()
