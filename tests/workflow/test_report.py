"""The report of a dataset with faults that it should bring out."""

import html
import re
import shutil
import sys
import zipfile

import cv2
import numpy as np
import pytest

from tests.project import ROOT, read_csv
from vmmr.classify.metrics import paired_difference

pytestmark = pytest.mark.slow

HOSTILE = "<img src=x onerror=document.title='run'>"


@pytest.fixture(scope="module")
def faulty(trained, tmp_path_factory):
    """Two wrong labels, a copy across the splits, and a camera whose test photos are ruined."""
    project = trained.copy(tmp_path_factory.mktemp("faulty") / "p")
    rows = [row | {"Camera no.": "north"} for row in project.rows]
    for i in range(32):
        label, number = [("208", 0), ("=1+1", 80)][i % 2]
        row = project.draw(label, number, "test", seed=50_000 + i)
        rows.append(row | {"Camera no.": HOSTILE if i < 16 else "north"})
        if i < 16:
            path = str(project.photos / row["path"])
            cv2.imwrite(path, cv2.blur(cv2.imread(path, 0), (25, 25))[::-1])
    rows[2] |= {"label": "=1+1", "make": ""}
    rows[50] |= {"label": "Ram C/V", "make": ""}
    project.write_rows([*rows, rows[5] | {"split": "test"}])
    project.first = project.train("sweep={svm.cost: [0.001, 20]}")
    project.page = html.unescape((project.published / "report.html").read_text("utf-8"))
    return project


def test_the_top_says_how_good_it_is_and_what_to_do(faulty):
    top = faulty.page.partition("</ol>")[0]
    assert re.search(r"names <b>[\d.]+%</b> rightly\s+\(95% interval [\d.]+% to", top)
    assert re.search(r"<b>[\d,]+ frames per second", top)
    assert top.count("<li>") == 3
    assert f"whose Camera no. is {HOSTILE}" in top
    assert "also training photos, or nearly so, which flatters: 00005.jpg" in faulty.first.out


def test_grey_photos_and_a_bad_camera_stand_out(faulty):
    assert re.findall(r'<tr class="worse"><td>(.*?)</td>', faulty.page) == ["grey", HOSTILE]


def test_costs_say_what_came_from_the_cache(faulty):
    assert "<td>codebook</td><td>1</td><td>1</td>" in faulty.page
    assert "<td>scores</td><td>2</td><td>0</td>" in faulty.page
    assert f"numpy {np.__version__}" in faulty.page


def test_settings_are_compared_in_pairs(faulty):
    hits = {}
    for row in read_csv(faulty.published / "predictions.csv"):
        if row["true_label"] != "unknown":
            hits.setdefault(row["svm.cost"], []).append(row["best_class"] == row["true_label"])
    other, selected = sorted(
        read_csv(faulty.published / "summary.csv"), key=lambda r: r["selected"]
    )
    expected = paired_difference(*(np.array(hits[row["svm.cost"]]) for row in (other, selected)))
    found = [float(other[f"difference{end}"]) for end in ("", "_low", "_high")]
    assert found == pytest.approx(expected, abs=1e-5)
    assert 'aria-label="Accuracy against time"' in faulty.page


def test_the_suspects_can_be_excluded_where_they_lie(faulty, tmp_path):
    project = faulty.copy(tmp_path / "p")
    listed = project.published / "suspects.csv"
    assert {row["path"]: row["looks_like"] for row in read_csv(listed)} == {
        "00002.jpg": "208",
        "08002.jpg": "'=1+1",
    }
    before = listed.read_bytes()
    assert "left out by dataset.exclude: 2" in project.train(f"dataset.exclude={listed}").out
    assert listed.read_bytes() == before
    assert read_csv(project.published / "more-suspects.csv") == []


def test_snakemakes_own_report_has_ours(faulty):
    shutil.copy(faulty.published / "config.yaml", faulty.folder / "again.yaml")
    snakemake = (sys.executable, "-m", "snakemake", "--snakefile", ROOT / "Snakefile")
    faulty.run(*snakemake, "--configfile", "again.yaml", "--report", "all.zip")
    names = zipfile.ZipFile(faulty.folder / "all.zip").namelist()
    assert sum(name.endswith(("report.html", "summary.csv")) for name in names) == 3


@pytest.mark.browser
@pytest.mark.parametrize("width", [1280, 375])
def test_in_a_browser(faulty, open_page, width):
    page = open_page((faulty.published / "report.html").as_uri(), width)
    assert page.title() == "gate: vmmr report"
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    table = page.locator("h2:text('Accuracy per class') + div table")

    def column(title, number):
        table.get_by_role("button", name=title).first.click()
        return table.locator(f"td:nth-child({number})").all_inner_texts()

    assert column("Class", 1) == ["=1+1", "208", "Ram C/V", "Škoda <b>&"]
    assert column("Training photos", 2) == ["11", "12", "12", "13"]
    assert column("Training photos", 2) == ["13", "12", "12", "11"]


@pytest.mark.browser
def test_with_281_classes_it_is_small_and_readable(untrained, open_page):
    untrained.write_rows(
        [
            untrained.draw(f"Model {n}", n, "test" if i == 2 else "train", seed=60_000 + 3 * n + i)
            for n in range(281)
            for i in range(3)
        ]
    )
    untrained.train("cache.shard_size=512", "svm.folds=2")
    path = untrained.published / "report.html"
    assert path.stat().st_size < 2e6
    page = open_page(path.as_uri(), 375)
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert page.locator("img.pixels").count() == 1
    assert page.locator("svg.matrix").bounding_box()["width"] < 1000
