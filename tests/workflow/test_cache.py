"""What a change recomputes, by counting the jobs of real runs."""

import os
import shutil

import numpy as np
import pytest

import vmmr
from tests.project import read_csv

AFTER_CODES = {"scores": 1, "mlps": 1, "thresholds": 1, "report": 1}


@pytest.fixture
def shards(trained):
    """With that of the drawn clutter."""
    assert trained.first.jobs["codes"] >= 3
    return trained.first.jobs["codes"]


def test_a_second_run_and_a_touched_photo_recompute_nothing(project):
    assert project.train().jobs == {"report": 1}  # which names the folder that was copied to
    assert project.train().jobs == {}
    for path in [*project.photos.iterdir(), *project.cache.glob("codebook/*/*")]:
        path.touch()
    assert project.train().jobs == {}
    assert not (project.published / "history").exists()


@pytest.mark.parametrize("setting", ["encoding.neighbors=3", "encoding.comparisons=20"])
def test_a_new_search_keeps_descriptors_and_codebook(project, shards, setting):
    assert project.train(setting).jobs == {"codes": shards, **AFTER_CODES}


@pytest.mark.slow
def test_a_forced_stage_is_followed_by_the_later_ones(project, shards):
    jobs = project.train("svm.cost=3", "--forcerun=codes").jobs
    assert jobs == {"codes": shards, **AFTER_CODES}
    assert vmmr.load(project.model).settings.svm.cost == 3


def test_a_new_m_keeps_descriptors(project, shards):
    assert project.train("codebook.words=64").jobs == {
        "codebook": 1,
        "codes": shards,
        **AFTER_CODES,
    }


def test_a_new_cost_keeps_the_codes_and_going_back_recomputes_nothing(project):
    first = project.model.read_bytes()
    assert project.train("svm.cost=1").jobs == AFTER_CODES
    assert project.train("svm.cost=1.0").jobs == {}
    assert project.train().jobs == {"report": 1}
    assert project.train("svm.cost=1").jobs == {}
    assert first in [path.read_bytes() for path in project.published.glob("history/*/model.h5")]


def test_sweeping_mlps_and_thresholds_fits_no_svm(project):
    outcome = project.train("sweep={mlp.hidden: [32, 4], unknown.turn_away: [0.05, 0.3]}")
    assert outcome.jobs == {"mlps": 1, "thresholds": 3, "report": 1}
    summary = read_csv(project.published / "summary.csv")
    assert [(row["mlp.hidden"], row["unknown.turn_away"]) for row in summary] == [
        ("32", "0.05"), ("32", "0.3"), ("4", "0.05"), ("4", "0.3"),
    ]  # fmt: skip
    (chosen,) = (row for row in summary if row["selected"] == "True")
    assert vmmr.load(project.model).settings.mlp.hidden == int(chosen["mlp.hidden"])


def test_a_corrected_label_encodes_nothing_again(project):
    project.edit_row(0, label="Ram C/V")
    assert project.train().jobs == AFTER_CODES


def test_a_corrected_test_label_changes_only_the_report(project, trained):
    project.edit_row(15, label="Ram C/V")
    assert project.train().jobs == {"report": 1}
    assert project.model.read_bytes() == trained.model.read_bytes()


def test_a_corrected_split_is_noticed(project):
    project.edit_row(0, split="test")
    jobs = project.train().jobs
    assert (jobs["descriptors"], jobs["scores"]) == (0, 1)
    assert "00000.jpg" in [row["path"] for row in read_csv(project.published / "predictions.csv")]


def correct_box(project):
    project.edit_row(15, x1=9)


def add_photo(project):
    project.write_rows([*project.rows, project.draw("208", 0, "test", seed=30_000)])


def remove_photo(project):
    project.write_rows(project.rows[:-1])


def replace_by_an_older_file(project):
    path = project.photos / project.rows[15]["path"]
    shutil.copyfile(project.photos / project.rows[31]["path"], path)
    os.utime(path, (1e9, 1e9))


@pytest.mark.slow
@pytest.mark.parametrize("change", [correct_box, add_photo, remove_photo, replace_by_an_older_file])
def test_a_changed_test_photo_is_noticed_and_teaches_nothing(project, trained, shards, change):
    project.train("-n")  # so that the photos' sizes and times are remembered
    change(project)
    jobs = project.train().jobs
    assert 1 <= jobs["descriptors"] == jobs["codes"] < shards
    assert project.model.read_bytes() == trained.model.read_bytes()
    before, after = (each.published / "predictions.csv" for each in (trained, project))
    assert before.read_bytes() != after.read_bytes()


@pytest.mark.slow
def test_one_core_without_stored_descriptors_gives_the_same_model(untrained, trained):
    assert "descriptors" not in untrained.train("cache.descriptors_gb=0", "--cores", "1").jobs
    assert untrained.model.read_bytes() == trained.model.read_bytes()


def test_a_reused_codebook_encodes_only_the_shards_of_a_new_class(project, model, shards):
    new = [project.draw("New", 120, "train", seed=40_000 + i) for i in range(8)]
    project.write_rows([*project.rows, *new])
    jobs = project.train("codebook.reuse=results/gate/model.h5").jobs
    assert 1 <= jobs.pop("codes") < shards
    assert jobs == AFTER_CODES
    grown = vmmr.load(project.model)
    assert grown.classify(project.photos / new[0]["path"]).label == "New"
    np.testing.assert_array_equal(
        grown.stored.parts.codebook.words, model.stored.parts.codebook.words
    )


@pytest.mark.slow
def test_a_codebook_is_reused_without_its_cache_but_not_with_other_descriptors(untrained, trained):
    reuse = f"codebook.reuse={trained.model}"
    assert "learnt with 5" in untrained.train(reuse, "descriptors.step=7", status=None).err
    assert "codebook" not in untrained.train(reuse).jobs
    assert untrained.model.read_bytes() == trained.model.read_bytes()


@pytest.mark.slow
def test_cleaning_removes_only_what_no_kept_run_needs(project):
    project.train("svm.cost=1")
    mine = [project.cache / "notes.txt", project.cache / "scores" / "mine.h5"]
    for path in mine:
        path.write_text("mine")
    published = {path: path.read_bytes() for path in project.published.rglob("*.*")}
    assert "--clean removes" in project.vmmr("cache").out
    assert "--clean removes" not in project.vmmr("cache", "--clean").out
    assert len(list(project.cache.glob("scores/*/scores.h5"))) == 1
    assert all(path.exists() for path in mine)
    assert all(path.read_bytes() == content for path, content in published.items())
    assert project.train("svm.cost=1").jobs == {}
