"""Every command and program in the docs, in a folder that has the files which they name."""

import csv
import json
import os
import re
import shutil
import signal
import socket
import sys
from pathlib import Path

import cv2
import pytest

from benchmarks.clips import write_clip
from tests.gate.conftest import MODEL, frames_of, photo
from tests.project import ROOT, Project, read_csv
from tests.test_docs import PAGES
from tests.workflow.test_types import write_types
from vmmr.config.reading import combine
from vmmr.config.sweep import expand
from vmmr.source import PACKAGE

pytestmark = pytest.mark.slow

# .ci/run, test_installed.py and test_slurm.py do the like of these, but for LSF and conda.
ELSEWHERE = r"^(make|source|pip install|sudo apt-get) |slurm|--executor lsf|--sdm conda"
ONLY_PLANNED = r"^snakemake |=fused|(compare|types)\.yaml|kind=dpm"  # they take minutes
STAND_INS = {
    "INPUT...": "frame.jpg",
    "--cores N": "--cores 2",
    "'rtsp://user:password@camera/stream'": "monday.mp4",
    "--host 0.0.0.0": "--host 127.0.0.1",
    "vmmr label frames": "vmmr label frames --crops",
}
OPTIONAL = r" \[[^]]*\](?:\.\.\.)?"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


@pytest.fixture(scope="module")
def user(trained, tmp_path_factory):
    user = trained.copy(tmp_path_factory.mktemp("documented") / "user")
    folder = user.folder
    for row in user.rows:
        (own := folder / "cars" / row["split"] / row["label"].replace("/", "")).mkdir(
            parents=True, exist_ok=True
        )
        shutil.copy(user.photos / row["path"], own)
    links = {"DATASET": "photos", "gate": "photos", "frames": "cars/train", "MODEL": MODEL}
    links |= {name: ROOT / name for name in ("examples", "Snakefile", "rules", "envs")}
    links |= {name: ROOT / name for name in ("workflow_scripts", "config.yaml")}
    for name, target in links.items():
        (folder / name).symlink_to(target)
    for name in ("cars", "photos"):
        shutil.copytree(user.published, user.results / name)
    write_types(folder / "types")
    types = re.sub(r"(?m)^(?=\d)", "types/", (folder / "types/labels.csv").read_text())
    (folder / "types.csv").write_text(types)
    (folder / "gate.yaml").write_text(blocks(ROOT / "docs/settings.md", "yaml")[0])
    (folder / "token.txt").write_text("a long and secret token")
    for name in ("frame.jpg", "car.jpg"):
        cv2.imwrite(str(folder / name), photo(40))
    write_clip(folder / "monday.mp4", frames_of(40))
    return user


@pytest.fixture(autouse=True)
def _activated(monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}:{os.environ['PATH']}")


def as_typed(user, line):
    """Without the parts in brackets, whose flags the command must know."""
    line = line.partition(" #")[0].strip()
    if flags := re.findall(r"--\w+", "".join(re.findall(OPTIONAL, line))):
        known = user.run(*line.split()[: 1 + line.startswith("vmmr")], "--help").out
        assert [flag for flag in flags if flag not in known] == []
    for written, meant in STAND_INS.items():
        line = line.replace(written, meant)
    line = re.sub(OPTIONAL, "", line)
    return f"{line} -n" if re.search(ONLY_PLANNED, line) else line


def name_the_groups(path):
    rows = [row | {"label": f"model {i % 3}"} for i, row in enumerate(read_csv(path))]
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])


def call_the_service(user, serve, *calls):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    process = user.start("bash", "-c", f"{serve} --port {port}")
    try:
        assert any(f":{port}/" in line for line in process.stdout)
        for call in calls:
            local = re.sub(r"\w+:8000", f"127.0.0.1:{port}", call)
            answer = user.run("bash", "-c", f"{local} --noproxy '*'").out
            assert json.loads(answer)["vehicles"][0]["candidates"]
    finally:
        os.killpg(process.pid, signal.SIGTERM)
        process.communicate()


@pytest.mark.neural
@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "sh")], ids=lambda p: p.name)
def test_the_commands_succeed(user, page):
    for block in blocks(page, "sh"):
        kept = (line for line in block.splitlines() if line and not re.search(ELSEWHERE, line))
        lines = [as_typed(user, line) for line in kept]
        if any("vmmr serve" in line for line in lines):
            call_the_service(user, *lines)
            continue
        for line in lines:
            if line.startswith("# Look at"):
                name_the_groups(user.folder / "frames-groups/names.csv")
            user.run("bash", "-c", line)


def test_the_programs_print_vehicles(user):
    pages = (page for page in PAGES if page.name != "development.md")
    program = "".join(block for page in pages for block in blocks(page, "python"))
    assert len(re.findall(r"(?m)^\(\d+, ", user.run(sys.executable, "-c", program).out)) == 2


def test_the_settings_are_valid(tmp_path):
    points = []
    for block in (block for page in PAGES for block in blocks(page, "yaml")):
        (path := tmp_path / "my.yaml").write_text(block)
        points.append(len(expand(combine([path], {}))))
    assert sorted(points) == [1, 1, 2, 4]


def test_a_method_and_a_layout_are_added_as_the_page_says(tmp_path):
    page, checkout = ROOT / "docs/development.md", tmp_path / "checkout"
    shutil.copytree(PACKAGE, checkout / "src/vmmr")
    for name in ("Snakefile", "rules", "envs", "profiles", "workflow_scripts", "config.yaml"):
        (checkout / name).symlink_to(ROOT / name)
    for block in blocks(page, "python"):
        (checkout / block.split()[1]).write_text(block)
    for block in blocks(page, "diff"):
        path = checkout / block.split()[1]
        for kept, added in re.findall(r"(?m)^ (.*\n)\+(.*\n)", block):
            path.write_text(path.read_text().replace(kept, kept + added))

    project = Project.drawn(tmp_path / "user")
    entries = (json.dumps({"photo": row["path"], "model": row["label"]}) for row in project.rows)
    (project.photos / "gate.jsonl").write_text("\n".join(entries))
    project.table.unlink()
    own = os.environ | {"PYTHONPATH": str(checkout / "src")}
    assert "codebook" not in project.train("photos", "method=thumbnail", env=own).jobs
    found = project.vmmr("predict", project.model, "photos/04000.jpg", "--format=jsonl", env=own)
    assert json.loads(found.out)["vehicles"][0]["candidates"][0]["label"] == "Škoda <b>&"
