"""The detector's accuracy that the docs promise, at default settings, on real frames."""

import pytest

import vmmr
from benchmarks import frames, labelling, video
from benchmarks.measure import train

pytestmark = pytest.mark.photos


def main_car_found(model, dataset):
    scenes = frames.scenes_in(dataset, tested=True)
    return frames.main_car_found(frames.detections(model.detector, scenes), scenes).value


@pytest.fixture(scope="module")
def run(shared, tmp_path_factory):
    return train(shared / "frontal/labels.csv", tmp_path_factory.mktemp("frontal"))


def test_frontal(shared, run):
    model = vmmr.load(run.model)
    assert main_car_found(model, shared / "frontal/labels.csv") >= 0.99
    assert float(run.summary[0]["frame_accuracy"]) >= 0.97
    assert frames.false_vehicles(shared, model).value <= 0.02


def test_made_clips_give_one_answer_for_each_car(shared, run, tmp_path):
    scenes = frames.scenes_in(shared / "frontal/labels.csv", tested=True)[::8]
    figures = video.judge(run.model, video.made_clip(tmp_path / "cars.mp4", scenes), scenes)
    assert figures["One answer"].value >= 0.98
    assert figures["Named rightly, by pass"].value >= figures["Named rightly, by frame"].value


def test_naming_75_groups_labels_the_frames(shared, run, tmp_path):
    assert labelling.purity(shared, tmp_path / "out", "--model", run.model).value >= 0.95


def test_frontal_scaled_and_placed_anywhere(shared, tmp_path):
    dataset = frames.write_placed(shared, tmp_path / "placed")
    assert main_car_found(vmmr.load(train(dataset, tmp_path).model), dataset) >= 0.97


def test_street(shared, tmp_path):
    dataset = frames.write_one_class(shared / "street", tmp_path / "boxes.csv")
    assert float(train(dataset, tmp_path).summary[0]["average_precision"]) >= 0.70
