"""The pages point at things that exist."""

import re
import tomllib
from importlib.util import find_spec

import pytest

from benchmarks.__main__ import PAGE, parts_of, rewrite
from tests.project import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}


@each_page
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


@each_page
def test_named_files_targets_and_extras_exist(page):
    text, makefile = page.read_text(), (ROOT / "Makefile").read_text()
    for name in re.findall(r"`((?:\w+/)+\w+\.py|(?:envs|examples)/\w+\.yaml)`", text):
        assert (ROOT / name).exists() or (ROOT / "src/vmmr" / name).exists(), name
    for target in re.findall(r"(?:^|`)make (\w+)", text, re.MULTILINE):
        assert f"\n{target}:" in makefile
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert set(re.findall(r"'\.\[(\w+)\]'", text)) <= project["optional-dependencies"].keys()
    assert set(re.findall(r"vmmr-([\d.]+)-py3", text)) <= {project["version"]}


def test_a_benchmark_replaces_its_own_tables_and_nothing_else(tmp_path):
    assert all(find_spec(f"benchmarks.{part}") for part in parts_of(PAGE))
    (page := tmp_path / "figures.md").write_text(PAGE.read_text())
    for tables in ("| old |", r"| new \1 |"):
        rewrite(page, "kernels", tables)
    before, after = page.read_text().split(r"| new \1 |")
    assert before.endswith("<!-- python -m benchmarks kernels -->\n\n")
    assert PAGE.read_text().startswith(before)
    assert PAGE.read_text().endswith(after)
