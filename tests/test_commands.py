"""`vmmr predict` and `vmmr evaluate`, as a user calls them."""

import csv
import dataclasses
import io
import json
import re
import shlex
import sys

import pytest

from tests.project import VMMR

CAR, OTHER = "photos/00013.jpg", "photos/08013.jpg"


def test_jsonl_has_a_line_for_each_input_and_a_failure_spoils_no_other(trained, model):
    inputs = (CAR, "missing.jpg", "small.yaml", OTHER)
    outcome = trained.vmmr("predict", trained.model, *inputs, "--crops", "--format=jsonl", status=1)
    lines = [json.loads(line) for line in outcome.out.splitlines()]
    assert [line["source"] for line in lines] == list(inputs)
    assert ["error" in line for line in lines] == [False, True, True, False]
    expected = dataclasses.asdict(model.classify(trained.folder / CAR))
    assert lines[0]["vehicles"] == [json.loads(json.dumps(expected))]


def test_a_folder_gives_a_csv_row_for_each_photo(trained):
    outcome = trained.vmmr("predict", trained.model, "photos", "--crops", "--format", "csv")
    rows = {row["source"]: row for row in csv.DictReader(io.StringIO(outcome.out))}
    assert len(rows) == len(trained.rows)
    assert (rows[CAR]["label"], rows[CAR]["make"]) == ("208", "Alder")
    assert rows[OTHER]["label"] == "'=1+1"


def test_without_crops_it_says_that_there_is_no_detector(trained):
    outcome = trained.vmmr("predict", trained.model, CAR)
    assert "no detector" in outcome.err
    assert outcome.out.splitlines()[1].startswith("208 ")


def test_expect_checks_a_claim(trained):
    arguments = (CAR, OTHER, "--crops", "--expect", "208", "--format", "jsonl")
    lines = trained.vmmr("predict", trained.model, *arguments).out.splitlines()
    assert [json.loads(line)["vehicles"][0]["verdict"] for line in lines] == ["match", "mismatch"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("predict", "nothing.h5", CAR), "no model file"),
        (("predict", "results/gate", CAR), "Did you mean results/gate/model.h5"),
        (("predict", "results/gate/model.h5"), "Missing argument"),
        (("evaluate", "results/gate/model.h5", "nowhere"), "does not exist"),
        (("train", "nowhere"), "does not exist"),
        (("train", "--cores", "0"), "1 or more"),
        (("train", "--configfile", "no.yaml"), "does not exist"),
        (("cache", "photos"), "holds no cache"),
    ],
)
def test_a_wrong_call_exits_with_2(trained, arguments, message):
    assert message in trained.vmmr(*arguments, status=2).err


def test_evaluate_repeats_the_figures_of_training(trained):
    out = trained.vmmr("evaluate", trained.model, trained.table).out
    figures = [line for line in trained.first.out.splitlines() if "95% interval" in line]
    assert len(figures) == 5
    assert set(figures) < set(out.splitlines())
    assert "photos of 0 of them" in out


def test_evaluate_counts_the_photos_that_were_trained_on(project):
    project.write_rows([row | {"split": ""} for row in project.rows])
    assert "photos of 48 of them" in project.vmmr("evaluate", project.model, project.table).out


def test_prediction_loads_nothing_that_only_training_needs(trained):
    code = "import sys, vmmr; vmmr.load(sys.argv[1]).classify(sys.argv[2]); print(*sys.modules)"
    loaded = trained.run(sys.executable, "-c", code, trained.model, CAR).out.split()
    assert {"snakemake", "pandas", "sklearn", "matplotlib", "jinja2"}.isdisjoint(loaded)


@pytest.mark.slow
def test_against_lists_the_classes_that_got_better_and_worse(project, trained):
    swapped = {"208": "=1+1", "=1+1": "208"}
    rows = [
        row | {"label": swapped.get(row["label"], row["label"]), "make": ""} for row in project.rows
    ]
    project.write_rows(rows)
    project.train()
    for table, kept, changed in (
        (project.table, "Worse", "Better"),
        (trained.table, "Better", "Worse"),
    ):
        out = project.vmmr("evaluate", project.model, table, "--against", trained.model).out
        listed = out.partition(f"{changed}: ")[2].partition(kept)[0]
        assert re.search(r"(0 to [34]|[34] to 0) +of 4 +208\n", listed)
        assert "=1+1" in listed
        assert "Difference, in points" in out


def test_a_reader_that_leaves_early_leaves_no_worker_behind(trained):
    command = shlex.join([*VMMR, "predict", str(trained.model), *["photos"] * 20, "--crops"])
    out = trained.run("sh", "-c", f"{command} | head -n 3", timeout=60).out  # waits for all writers
    assert [line.split()[-1] for line in out.splitlines()[1:]] == [
        f"photos/0000{n}.jpg" for n in (0, 1)
    ]


def test_predicting_loads_nothing_that_only_training_needs(trained):
    """Each would add to the start of every call. The first call may have to compile."""
    command = (sys.executable, "-X", "importtime", *VMMR[1:], "predict", trained.model)
    for _ in range(2):
        loaded = set(trained.run(*command, "photos/00000.jpg").err.split())
    assert "vmmr.recognizer.classifier" in loaded
    assert not loaded & {"scipy.linalg", "scipy.sparse", "numba.np.arraymath", "snakemake", "av"}
