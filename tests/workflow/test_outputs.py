"""What a run publishes and prints."""

import re
import shutil
import sys

import pytest

import vmmr
from tests.project import CLASSES, ROOT, read_csv


def test_the_closing_lines_give_the_shares_and_the_paths(trained):
    for words in ("named rightly", "named wrongly", "turned away", "Unknown vehicles refused"):
        assert re.search(rf"{words}: +[\d.]+% \(\d+ of \d+; 95% interval", trained.first.out)
    assert "results/gate/model.h5" in trained.first.out
    assert "results/gate/report.html" in trained.first.out


def test_the_summary_has_the_promised_columns(trained):
    (row,) = read_csv(trained.published / "summary.csv")
    for name in ("accuracy", "mean_class_accuracy", "accuracy_s2", "open_accuracy", "auroc"):
        assert 0.8 <= float(row[name]) <= 1
    assert float(row["ece"]) < 0.3
    assert float(row["ms_per_image"]) > 0
    assert (row["frame_accuracy"], row["selected"], row["scored_on"]) == ("", "True", "test")


def test_the_published_model_is_the_one_that_was_scored(trained, model):
    rows = read_csv(trained.published / "predictions.csv")
    assert len(rows) == 22
    for row in rows:
        vehicle = model.classify(trained.photos / row["path"])
        assert vehicle.label == row["label"].removeprefix("'")
        assert vehicle.confidence == pytest.approx(float(row["confidence"]), rel=1e-4)


def test_class_names_stay_text(trained, model):
    assert set(model.classes) == set(CLASSES)
    page = (trained.published / "report.html").read_text("utf-8")
    assert "Škoda &lt;b&gt;&amp;" in page
    assert "<b>&" not in page
    assert "'=1+1" in {row["true_label"] for row in read_csv(trained.published / "predictions.csv")}


def test_the_report_has_its_charts_and_needs_no_network(trained):
    page = (trained.published / "report.html").read_text("utf-8")
    for label in ("Confusion matrix", "Reliability diagram", "Known vehicles kept against"):
        assert f'aria-label="{label}' in page
    assert not re.search('https?:|(src|href)="(?!data:|#)', page)


@pytest.mark.slow
def test_snakemake_runs_the_published_settings_again(untrained, trained):
    shutil.copy(trained.published / "config.yaml", untrained.folder / "again.yaml")
    snakemake = (sys.executable, "-m", "snakemake", "--snakefile", ROOT / "Snakefile")
    untrained.run(*snakemake, "--cores", "2", "--configfile", "again.yaml")
    assert untrained.model.read_bytes() == trained.model.read_bytes()


def test_a_replaced_model_moves_to_history_with_its_files(project, trained):
    outcome = project.train("unknown.turn_away=0.4")
    (kept,) = (project.published / "history").iterdir()
    assert kept.name in outcome.out
    for path in trained.published.iterdir():
        assert (kept / path.name).read_bytes() == path.read_bytes()


def test_without_test_rows_the_figures_are_cross_validated(project):
    project.write_rows([row | {"split": ""} for row in project.rows if row["label"] != "unknown"])
    outcome = project.train()
    assert "cross-validated on 64" in outcome.out
    assert "none were tested" in outcome.out
    assert read_csv(project.published / "summary.csv")[0]["scored_on"] == "cross-validation"


@pytest.mark.slow
def test_the_papers_recipe_runs_with_repeats(untrained):
    paper = ("--configfile", str(ROOT / "examples/paper.yaml"))
    untrained.train(
        *paper, "sweep=null", "codebook.sample=9000", "encoding.comparisons=9", "repeats=2"
    )
    (row,) = read_csv(untrained.published / "summary.csv")
    assert float(row["accuracy"]) > 0.7
    assert float(row["accuracy_sd"]) >= 0
    thresholds = vmmr.load(untrained.model).stored.parts.thresholds
    assert (thresholds.t1, thresholds.t2) == (0.87, 0.93)


@pytest.mark.vlfeat
def test_the_vlfeat_engine_gives_nearly_the_same_answers(project, model):
    project.train("descriptors.engine=vlfeat")
    theirs = vmmr.load(project.model)
    photos = [project.photos / row["path"] for row in project.rows if row["label"] in CLASSES]
    best = [[each.classify(p).candidates[0].label for p in photos] for each in (model, theirs)]
    assert sum(a != b for a, b in zip(*best, strict=True)) <= 1


def test_a_misspelt_setting_is_refused_before_any_work(untrained):
    assert "Did you mean codebook.words?" in untrained.train("codebook.word=9", status=2).err
    (untrained.folder / "typo.yaml").write_text("encoding: {neighbours: 3}")
    snakemake = (sys.executable, "-m", "snakemake", "-s", ROOT / "Snakefile", "-c1")
    outcome = untrained.run(*snakemake, "--configfile", "typo.yaml", status=1)
    assert "Did you mean encoding.neighbors?" in outcome.err
    assert not untrained.results.exists()
