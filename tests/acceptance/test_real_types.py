"""The type classifier's accuracy that the docs promise, at default settings, on real photos."""

import pytest

from benchmarks.measure import train
from benchmarks.vehicle_types import EXAMPLE, Hogs, weighed_by_type

pytestmark = pytest.mark.photos


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return tmp_path_factory.mktemp("results")


def test_the_dual_layer_classifier_beats_a_plain_svm(shared, results):
    """The paper's two baselines take minutes, and are left to benchmarks/vehicle_types.py."""
    dataset = shared / "street/types.csv"
    (row,) = train(dataset, results, str(EXAMPLE), "sweep.method=[exemplar_lda]").summary
    assert float(row["accuracy"]) >= 0.93
    assert float(row["accuracy"]) > Hogs(dataset).plain_svm().value


def test_types_weigh_unknown_vehicles_without_examples(shared, results):
    trained = weighed_by_type(shared, results)
    pairs = zip(trained.rows, map(trained.model.classify, trained.crops()), strict=True)
    refused = [
        (row.label, each.label)
        for row, each in pairs
        if row.label.startswith("unknown") and not each.known
    ]
    assert len(refused) >= 85
    assert sum(true == given for true, given in refused) >= 0.9 * len(refused)
