"""The type paper's methods, through the real commands."""

import csv
import dataclasses

import cv2
import numpy as np
import pytest

import vmmr
from tests.project import ROOT, Gate, Project, read_csv
from vmmr.data.clutter import draw_clutter
from vmmr.data.demo import design, draw_crop
from vmmr.recognizer.model_file import read_model, write_model

pytestmark = pytest.mark.slow

SMALL = ("hog.size=128", "lda.window=3", "forest.trees=20")
TYPES = ("types.dataset=types/labels.csv", *SMALL)


def crop_of(number, heavy):
    return draw_crop(design(number, heavy=heavy), np.random.default_rng(number), width=160)


def write_types(folder):
    folder.mkdir()
    with (folder / "labels.csv").open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(("path", "label", "view"))
        for number in range(300, 360):
            cv2.imwrite(str(folder / f"{number}.jpg"), crop_of(number, heavy := number % 2 == 0))
            writer.writerow((f"{number}.jpg", "Truck" if heavy else "car", "front" * heavy))


@pytest.fixture(scope="module")
def typed(trained, tmp_path_factory):
    project = trained.copy(tmp_path_factory.mktemp("typed") / "copy")
    write_types(project.folder / "types")
    project.first = project.train(*TYPES, "unknown.turn_away=0.3")
    return project


def test_every_vehicle_has_a_type_and_an_unknown_one_a_weight(typed):
    model = vmmr.load(typed.model)
    trucks, cars = (
        [model.classify(crop_of(n, heavy)) for n in range(400, 412)] for heavy in (True, False)
    )
    assert [each.type for each in trucks + cars] == ["Truck"] * 12 + ["car"] * 12
    assert {each.label for each in trucks if not each.known} == {"unknown_heavy"}
    assert {each.label for each in cars if not each.known} == {"unknown_light"}
    assert model.classify(draw_clutter(1007)).label == "unknown"
    assert model.classify(typed.photos / "00000.jpg").label == "208"


def test_the_run_scored_what_the_model_answers(typed):
    model = vmmr.load(typed.model)
    rows = read_csv(typed.published / "predictions.csv")
    assert any(row["label"].startswith("unknown_") for row in rows)
    for row in rows:
        vehicle = model.classify(typed.photos / row["path"])
        assert vehicle.label == row["label"].removeprefix("'")
        assert vehicle.confidence == pytest.approx(float(row["confidence"]), abs=1e-4)


def test_the_types_are_reported_and_cost_the_classifier_nothing(typed):
    assert "Accuracy of the type" in typed.first.out
    assert "Truck front, 30 photos" in (typed.published / "report.html").read_text()
    assert typed.first.jobs["scores"] == 1
    assert "codebook" not in typed.first.jobs
    assert typed.folder.name.encode() not in typed.model.read_bytes()


def test_a_model_with_types_is_stored_whole_and_checked(typed, tmp_path):
    model = read_model(typed.model)
    write_model(tmp_path / "m.h5", model)
    assert (tmp_path / "m.h5").read_bytes() == typed.model.read_bytes()
    scorer, replace = model.types.parts.scorer, dataclasses.replace
    for change in ({"side": 99}, {"size": 7}, {"count": 5}):
        own = replace(scorer.own, windows=replace(scorer.own.windows, **change))
        types = replace(
            model.types, parts=replace(model.types.parts, scorer=replace(scorer, own=own))
        )
        write_model(tmp_path / "m.h5", replace(model, types=types))
        with pytest.raises(vmmr.ModelError):
            vmmr.load(tmp_path / "m.h5")


def test_a_heavy_type_that_does_not_exist_is_refused(typed):
    assert (
        "the types are Truck, car" in typed.train(*TYPES, "types.heavy=lorry", "-n", status=1).err
    )


def test_which_types_are_heavy_trains_nothing_again(typed, tmp_path):
    project = typed.copy(tmp_path / "copy")
    assert set(project.train(*TYPES, "unknown.turn_away=0.3", "types.heavy=[]").jobs) == {"report"}
    assert vmmr.load(project.model).classify(crop_of(400, True)).label == "unknown_light"


def test_the_example_sweeps_all_methods_and_each_model_answers_as_scored(project):
    example = ("--configfile", str(ROOT / "examples/types.yaml"), "name=gate")
    jobs = project.train(*example, *SMALL).jobs
    assert (jobs["scores"], jobs["background"], jobs["codebook"]) == (3, 1, 0)
    accuracy = {
        row["method"]: float(row["accuracy"]) for row in read_csv(project.published / "summary.csv")
    }
    assert min(accuracy.values()) >= 0.6, accuracy
    assert "Each class under each setting" in (project.published / "report.html").read_text()
    for method in ("exemplar_lda", "bow", "hog_forest"):
        assert set(project.train(f"method={method}", *SMALL).jobs) == {"report"}
        model = vmmr.load(project.model)
        for row in read_csv(project.published / "predictions.csv"):
            vehicle = model.classify(project.photos / row["path"])
            assert vehicle.confidence == pytest.approx(float(row["confidence"]), abs=1e-4)


def test_one_photo_a_class_and_a_folder_of_backgrounds(tmp_path):
    project = Project(tmp_path)
    (tmp_path / "small.yaml").write_text("{name: gate, method: exemplar_lda}")
    for folder, picture in (
        (project.photos / "car", crop_of(1, False)),
        (project.photos / "truck", crop_of(2, True)),
        *((tmp_path / "scenery" / str(number), draw_clutter(number)) for number in range(5)),
    ):
        folder.mkdir(parents=True)
        cv2.imwrite(str(folder / "a.png"), picture)
    settings = ("photos", "lda.background=scenery", "lda.vote=best", *SMALL)
    assert "from 5 pictures" in project.train(*settings).err
    assert vmmr.load(project.model).classify(crop_of(2, True)).candidates[0].label == "truck"
    cv2.imwrite(str(tmp_path / "scenery/0/a.png"), draw_clutter(9))
    assert "background" in project.train(*settings, "-n").out


def test_types_of_detected_vehicles(tmp_path):
    project = Gate.drawn(tmp_path / "gate")
    write_types(project.folder / "types")
    project.train(*TYPES, "method=exemplar_lda", "detector.parts=0", "unknown.turn_away=0.3")
    model = vmmr.load(project.model)
    rows = [row for row in read_csv(project.published / "predictions.csv") if row["frame_label"]]
    vehicles = [model.predict(project.photos / row["path"])[0] for row in rows]
    assert [each.label for each in vehicles] == [
        row["frame_label"].removeprefix("'") for row in rows
    ]
    assert {each.type for each in vehicles} <= {"car", "Truck"}
    project.write_rows([row | {"label": "vehicle", "make": ""} for row in project.rows])
    project.train(*TYPES, "detector.parts=0")
    assert (
        vmmr.load(project.model).predict(project.photos / rows[0]["path"])[0].type
        == vehicles[0].type
    )
