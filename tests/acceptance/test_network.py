"""Frames without boxes, with the real pretrained network."""

import shutil
import sys

import cv2
import numpy as np
import pytest

import vmmr
from tests.project import Project, read_csv
from vmmr.data.dataset import read_dataset
from vmmr.detect.network import Network, NetworkDetector
from vmmr.detect.overlap import iou

pytestmark = pytest.mark.neural


@pytest.fixture(scope="module")
def rows(shared):
    """Eight training and two test frames of each of two classes."""
    every = read_dataset(shared / "frontal/labels.csv").rows
    return [
        row
        for label in sorted({row.label for row in every})[:2]
        for split, count in (("train", 8), ("test", 2))
        for row in [row for row in every if (row.label, row.split) == (label, split)][:count]
    ]


@pytest.fixture(scope="module")
def project(shared, rows, tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("unboxed"))
    (project.folder / "small.yaml").write_text(
        "{name: gate, codebook: {words: 256, sample: 20000}}"
    )
    for row in rows:
        (folder := project.photos / row.split / row.label).mkdir(parents=True, exist_ok=True)
        shutil.copy(row.path, folder)
    pair = np.hstack([cv2.imread(rows[0].path), cv2.imread(rows[-1].path)])
    cv2.imwrite(str(project.photos / "train" / rows[0].label / "pair.jpg"), pair)
    (project.photos / "train" / "a ghost").mkdir()
    shutil.copy(min((shared / "backgrounds").glob("*.jpg")), project.photos / "train" / "a ghost")
    project.first = project.train("photos", "detector.kind=neural")
    return project


def finds_and_names(model, rows):
    for row in (row for row in rows if row.split == "test"):
        vehicle = max(model.predict(row.path), key=lambda each: each.box[2] - each.box[0])
        assert iou([vehicle.box], [row.box]).item() >= 0.7
        assert vehicle.candidates[0].label == row.label


def test_the_network_is_in_the_model_and_needs_no_torch(project, rows):
    finds_and_names(vmmr.load(project.model), rows)
    code = "import sys, vmmr; vmmr.load(sys.argv[1]).predict(sys.argv[2]); print(*sys.modules)"
    assert (
        "torch"
        not in project.run(sys.executable, "-c", code, project.model, rows[0].path).out.split()
    )


def test_unclear_frames_are_listed_and_left_out(project, rows):
    assert "model-labelled" in project.first.out
    assert "no frame has one clear vehicle: a ghost" in project.first.out
    assert "pair.jpg: two of its vehicles" in (project.published / "report.html").read_text()
    listed = read_dataset(project.published / "model-labelled.csv").rows
    assert len(listed) == len(rows)
    assert iou([row.box for row in listed], [row.box for row in rows]).max(axis=1).min() > 0.85
    (summary,) = read_csv(project.published / "summary.csv")
    assert (summary["frame_accuracy"], summary["average_precision"]) == ("1", "")


def test_its_boxes_train_a_dpm_without_another_look(project, rows):
    jobs = project.train("photos", "detector.kind=dpm", "name=dpm").jobs
    assert jobs == {"detector": 1, "detections": 1, "detected_codes": 1, "report": 1}
    path = project.results / "dpm" / "model.h5"
    assert path.stat().st_size < 2e6
    finds_and_names(vmmr.load(path), rows)
    assert "best known class: 100.0%" in project.vmmr("evaluate", path, "photos").out


def test_frames_without_classes_give_a_detector_alone(project, rows):
    (folder := project.folder / "loose").mkdir()
    for number, row in enumerate(rows[:12]):
        shutil.copy(row.path, folder / f"{number}.jpg")
    project.train("loose", "detector.kind=dpm", "name=loose")
    vehicle = vmmr.load(project.results / "loose" / "model.h5").predict(rows[-1].path)[0]
    assert vehicle.label == "vehicle"
    assert iou([vehicle.box], [rows[-1].box]).item() >= 0.7


def test_onnx_agrees_with_transformers(project, rows):
    import torch

    from vmmr.detect.export import Vehicles

    model, frame = vmmr.load(project.model), cv2.imread(rows[0].path)
    peer = Vehicles(model.settings.detector.network)
    inputs = peer.processor(frame[..., ::-1].copy(), do_resize=False, return_tensors="pt")
    with torch.no_grad():
        outputs = peer.detector(**inputs)
    (found,) = peer.processor.post_process_object_detection(outputs, 0.95, [frame.shape[:2]])
    ours = [vehicle.box for vehicle in model.predict(frame)]
    assert iou(found["boxes"].numpy(), ours).max(axis=1).min() > 0.97


def test_a_network_cannot_read_other_files(tmp_path, monkeypatch):
    from onnx import TensorProto, helper

    monkeypatch.chdir(tmp_path)
    (tmp_path / "weights").write_bytes(bytes(4))
    outside = TensorProto(
        name="w", data_type=TensorProto.FLOAT, dims=[1], data_location=TensorProto.EXTERNAL
    )
    outside.external_data.add(key="location", value="weights")
    output = helper.make_tensor_value_info("y", TensorProto.FLOAT, [1])
    graph = helper.make_graph(
        [helper.make_node("Identity", ["w"], ["y"])], "g", [], [output], [outside]
    )
    content = helper.make_model(graph, ir_version=9, opset_imports=[helper.make_opsetid("", 17)])
    network = Network(np.frombuffer(content.SerializeToString(), np.uint8), np.array([9, 9]), False)
    with pytest.raises(vmmr.ModelError, match=r"(?i)external|weights"):
        NetworkDetector(network)
