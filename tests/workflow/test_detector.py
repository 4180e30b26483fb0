"""A project of whole frames, through the real commands."""

import csv
import io
import json
import shutil
import sys

import cv2
import numpy as np
import pytest

import vmmr
from tests.project import Gate, read_csv
from vmmr.config.reading import build
from vmmr.detect.overlap import iou
from vmmr.pipeline.prepare import prepare

pytestmark = pytest.mark.slow

CAR, OTHER = "photos/00014.jpg", "photos/04014.jpg"


@pytest.fixture(scope="module")
def gate(tmp_path_factory):
    project = Gate.drawn(tmp_path_factory.mktemp("gate"))
    project.first = project.train()
    return project


@pytest.fixture
def copy(gate, tmp_path):
    return gate.copy(tmp_path / "copy")


def true_box(project, path):
    (row,) = (row for row in project.rows if path.endswith(row["path"]))
    return [int(row[corner]) for corner in ("x1", "y1", "x2", "y2")]


def both_cars(project):
    return np.hstack([cv2.imread(str(project.folder / path)) for path in (CAR, OTHER)])


def test_the_run_scores_whole_frames(gate):
    (row,) = read_csv(gate.published / "summary.csv")
    assert min(float(row[name]) for name in ("average_precision", "frame_accuracy")) >= 0.9
    assert "From 22 whole frames" in gate.first.out
    assert "no detector" not in gate.first.out
    page = (gate.published / "report.html").read_text()
    assert "Precision against recall" in page
    assert "The filters of component 1" in page


def test_predict_gives_what_the_run_scored(gate):
    model = vmmr.load(gate.model)
    rows = [row for row in read_csv(gate.published / "predictions.csv") if row["frame_label"]]
    assert len(rows) >= 20
    for row in rows:
        vehicle = model.predict(gate.photos / row["path"])[0]
        assert vehicle.box == tuple(int(row[f"found_{c}"]) for c in ("x1", "y1", "x2", "y2"))
        assert vehicle.label == row["frame_label"].removeprefix("'")
        assert vehicle.box_confidence == pytest.approx(float(row["box_confidence"]), abs=1e-5)


def test_every_vehicle_is_returned_the_surest_first(gate):
    model = vmmr.load(gate.model)
    vehicles = model.predict(both_cars(gate))
    assert vehicles[0].box_confidence >= vehicles[1].box_confidence
    left, right = sorted(vehicles, key=lambda vehicle: vehicle.box)
    assert (left.label, right.label) == ("208", "Škoda <b>&")
    assert iou([right.box], [np.add(true_box(gate, OTHER), (640, 0, 640, 0))]).item() > 0.8
    assert left.confidence == pytest.approx(left.candidates[0].confidence)
    assert left.confidence < left.box_confidence
    assert model.predict(cv2.cvtColor(both_cars(gate), cv2.COLOR_BGR2GRAY)) == vehicles
    assert model.predict(np.full((480, 640), 90, np.uint8)) == []


def test_the_command_lists_frames_with_many_vehicles_and_with_none(gate, tmp_path):
    cv2.imwrite(str(tmp_path / "both.png"), both_cars(gate))
    cv2.imwrite(str(tmp_path / "empty.png"), np.zeros((48, 64), np.uint8))

    def predict(*options):
        return gate.vmmr("predict", gate.model, tmp_path, *options).out

    both, empty = map(json.loads, predict("--format", "jsonl", "--expect", "208").splitlines())
    verdicts = {vehicle["label"]: vehicle["verdict"] for vehicle in both["vehicles"]}
    assert verdicts == {"208": "match", "Škoda <b>&": "mismatch"}
    assert empty["vehicles"] == []
    rows = list(csv.DictReader(io.StringIO(predict("--format", "csv"))))
    assert [bool(row["label"]) for row in rows] == [True, True, False]
    assert predict().splitlines()[3].startswith("no vehicle")
    whole = json.loads(predict("--format", "jsonl", "--crops").splitlines()[0])["vehicles"]
    assert [(each["box"], each["box_confidence"]) for each in whole] == [([0, 0, 1280, 480], None)]


def test_drawing_overwrites_nothing_and_does_not_draw_its_own_drawings(gate, tmp_path):
    (tmp_path / "monday").mkdir()
    for name in ("a.jpg", "monday/a.jpg"):
        shutil.copy(gate.folder / CAR, tmp_path / name)
    for _ in range(2):
        gate.vmmr("predict", gate.model, tmp_path, "--draw", tmp_path / "seen")
    drawn = sorted(str(path.relative_to(tmp_path)) for path in tmp_path.glob("seen/**/*.jpg"))
    assert drawn == ["seen/a.jpg", "seen/monday/a.jpg"]
    x1, y1, _, y2 = vmmr.load(gate.model).predict(gate.folder / CAR)[0].box
    blue, green, red = cv2.imread(str(tmp_path / "seen/a.jpg"))[(y1 + y2) // 2, x1].tolist()
    assert green > max(blue, red) + 30
    gate.vmmr("predict", gate.model, tmp_path / "a.jpg", "--draw", tmp_path)
    assert (tmp_path / "a.jpg").read_bytes() == (gate.folder / CAR).read_bytes()
    assert (tmp_path / "a-2.jpg").exists()


def test_evaluate_repeats_the_figures_and_takes_frames_without_boxes(gate, copy):
    figures = {line for line in gate.first.out.splitlines() if line.startswith("  ")}
    assert len(figures) == 10
    assert figures < set(gate.vmmr("evaluate", gate.model, gate.table).out.splitlines())
    known = [row for row in copy.rows if row["label"] != "unknown"]
    copy.write_rows([{key: row[key] for key in ("path", "label", "split")} for row in known])
    assert (
        "best known class: 100.0%" in copy.vmmr("evaluate", copy.model, copy.table, "--frames").out
    )


def test_a_label_or_the_threshold_does_not_train_the_detector_again(copy):
    copy.edit_row(0, label="Ram C/V")
    jobs = copy.train("detector.threshold=0.5").jobs
    assert set(jobs) == {"detected_codes", "scores", "mlps", "thresholds", "report"}


def test_a_reused_model_lends_its_detector(gate, copy):
    shutil.rmtree(copy.results)
    jobs = copy.train(f"codebook.reuse={gate.model}").jobs
    assert {"detector", "codebook"}.isdisjoint(jobs)
    assert copy.model.read_bytes() == gate.model.read_bytes()


def test_one_class_gives_a_detector_alone(copy):
    copy.write_rows([row | {"label": "car", "make": ""} for row in copy.rows])
    outcome = copy.train("sweep.detector.cascade=[true, false]")
    assert set(outcome.jobs) == {"detections", "report"}
    assert "detector alone" in outcome.out
    quick, exhaustive = read_csv(copy.published / "summary.csv")
    assert (quick["accuracy"], quick["selected"]) == ("", "True")
    assert float(quick["average_precision"]) >= float(exhaustive["average_precision"]) - 0.01
    model = vmmr.load(copy.model)
    vehicles = model.predict(both_cars(copy))
    assert [(each.label, each.known) for each in vehicles] == [("car", True)] * 2
    assert model.classify(np.zeros((200, 300), np.uint8)).label == "unknown"
    assert model.verify(copy.folder / CAR, "car").answer == "match"
    assert "Vehicles found" in copy.vmmr("evaluate", copy.model, copy.table).out


def test_the_papers_cleaning_and_no_test_rows(copy):
    copy.write_rows([row | {"split": ""} for row in copy.rows])
    outcome = copy.train("detector.clahe=true", "detector.median=3", "detector.parts=0")
    assert "Cross-validated, the detector's average precision" in outcome.out
    (vehicle,) = vmmr.load(copy.model).predict(copy.folder / CAR)
    assert iou([vehicle.box], [true_box(copy, CAR)]).item() > 0.8


def test_too_few_boxes_are_an_error_only_if_a_detector_is_asked_for(copy):
    blank = dict.fromkeys(("x1", "y1", "x2", "y2"), "")
    copy.write_rows([row | (blank if i > 4 else {}) for i, row in enumerate(copy.rows)])
    assert "needs 10 training boxes" in copy.train("detector.kind=dpm", status=1).err
    assert "detector" not in copy.train("-n").out


def test_a_model_without_a_detector_names_the_way_to_one(trained):
    assert "detector.kind=neural" in trained.first.out
    assert "detector.kind=neural" in trained.vmmr("predict", trained.model, CAR).err


def test_without_the_extra_a_network_says_what_to_install(gate, monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "timm", None)
    values = {"dataset.path": str(gate.table), "results": str(tmp_path), "detector.kind": "neural"}
    with pytest.raises(vmmr.VmmrError, match=r"timm.*pip install '.\[neural\]'"):
        prepare(build(values), threads=1)
