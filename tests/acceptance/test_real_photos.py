"""The accuracy that the docs promise, at default settings, on real photos."""

import pytest

from benchmarks import labelling
from benchmarks.measure import EXAMPLES, train
from benchmarks.unknowns import (
    Trained,
    claims,
    left_out,
    makes_of_unknowns,
    mean,
    no_vehicles_named,
    tenth_mislabelled,
)

pytestmark = pytest.mark.photos


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return tmp_path_factory.mktemp("results")


@pytest.fixture(scope="module")
def frontal(shared, results):
    return Trained(shared / "frontal/labels.csv", results, "frontal")


def test_frontal(shared, frontal):
    assert frontal.figures.accuracy.value >= 0.98
    assert frontal.figures.ece <= 0.05
    assert no_vehicles_named(shared, frontal).value <= 0.02


def test_cars49(shared, results):
    cars = Trained(shared / "cars49", results, "cars49")
    assert cars.figures.accuracy.value >= 0.70
    assert cars.figures.ece <= 0.05
    assert cars.figures.turned_away.value <= 0.065
    assert no_vehicles_named(shared, cars).value <= 0.02


@pytest.mark.parametrize(("dataset", "resnet"), [("frontal/labels.csv", 0.965), ("cars49", 0.522)])
def test_the_fast_example_beats_a_frozen_resnet(shared, results, dataset, resnet):
    run = train(shared / dataset, results, str(EXAMPLES / "fast.yaml"), "detector.kind=none")
    assert float(run.summary[0]["accuracy"]) > resnet


def test_claims(frontal):
    verdicts = claims(frontal)
    assert verdicts[True]["mismatch"] <= 0.01 * verdicts[True].total()
    assert verdicts[False]["mismatch"] >= 0.95 * verdicts[False].total()


def test_the_open_set(shared, results):
    figures = Trained(shared / "frontal/open-set.csv", results, "open").figures
    assert figures.open_accuracy.value > 0.924
    assert figures.unknown_accuracy.value > 0.81


@pytest.mark.neural
def test_the_open_set_with_fused(shared, results):
    run = train(shared / "frontal/open-set.csv", results, "detector.kind=none", "method=fused")
    assert float(run.summary[0]["open_accuracy"]) >= 0.945
    assert "with weights of 8 bits" in run.screen


def test_classes_that_were_never_seen(shared, results):
    runs = [left_out(shared, results, draw) for draw in range(2)]
    right, confidence = makes_of_unknowns(runs)
    assert abs(right.value - confidence) <= 0.1
    figures = [run.figures for run in runs]
    assert mean(figures, "named_rightly") >= 0.93
    assert mean(figures, "refused") >= 0.85
    assert mean(figures, "auroc") >= 0.98


def test_wrong_labels(shared, results, frontal):
    noisy = tenth_mislabelled(shared, results)
    assert noisy.figures.accuracy.value >= frontal.figures.accuracy.value - 0.03
    wrong = labelling.suspects_found(shared, results / "wrong.csv", noisy.run.folder)
    assert min(share.value for share in wrong) >= 0.75
