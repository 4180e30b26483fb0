import dataclasses
from pathlib import Path

import h5py
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import vmmr
from vmmr import store
from vmmr.config.reading import DEFAULTS
from vmmr.data.boxes import cut
from vmmr.data.demo import design, draw_crop, draw_frame
from vmmr.recognizer.model_file import FORMAT, read_model, write_model

FORMATS = Path(__file__).with_name("formats")


def rewritten(source, target, edit):
    """A changed model with a valid checksum."""
    with store.reading(source) as old, store.writing(target) as new:
        for name in old:
            old.copy(name, new)
        new.attrs.update(old.attrs)
        edit(new)
    return target


def test_a_new_setting_needs_a_new_format():
    """Or an earlier release would call the model damaged, and not ask for an upgrade."""
    with store.reading(FORMATS / f"{FORMAT}.h5") as file:
        assert store.get(file, "settings", dict).keys() >= DEFAULTS.keys()


def test_models_of_format_2_still_find_name_and_type():
    frame, box = draw_frame(design(40), np.random.default_rng(7))
    (vehicle,) = vmmr.load(FORMATS / "2.h5").predict(frame)
    assert (vehicle.label, vehicle.type) == ("Škoda <b>&", "car")
    assert vehicle.box == pytest.approx(box, abs=12)
    assert vehicle.confidence == pytest.approx(0.94, abs=0.02)
    best = vmmr.load(FORMATS / "2-forest.h5").classify(cut(frame, box)).candidates[0]
    assert (best.label, best.confidence) == ("Škoda <b>&", pytest.approx(0.44, abs=0.02))


@pytest.mark.neural
def test_a_model_of_format_3_still_answers_with_its_network():
    model = vmmr.load(FORMATS / "3.h5")
    vehicle = model.classify(draw_crop(design(40), np.random.default_rng(7), width=200))
    assert (vehicle.label, vehicle.confidence) == ("Škoda <b>&", pytest.approx(0.93, abs=0.02))


def test_filters_that_would_send_a_kernel_astray_are_refused(tmp_path):
    model = read_model(FORMATS / "2.h5")
    filters = model.detector.filters
    for change in (
        {"anchors": filters.anchors + 30},
        {"shapes": filters.shapes + 1},
        {"levels": filters.levels - 40},
        {"gates": filters.gates[:, :-1]},
    ):
        dpm = dataclasses.replace(model.detector, filters=dataclasses.replace(filters, **change))
        write_model(tmp_path / "m.h5", dataclasses.replace(model, detector=dpm))
        with pytest.raises(vmmr.ModelError):
            vmmr.load(tmp_path / "m.h5")


def test_a_model_of_format_1_still_answers():
    model = vmmr.load(FORMATS / "1.h5")
    crops = [draw_crop(design(n), np.random.default_rng(7), width=200) for n in (0, 1, 40, 80)]
    vehicles = [model.classify(crop) for crop in [*crops, np.zeros((99, 99), np.uint8)]]
    assert [each.label for each in vehicles] == ["208", "Ram C/V", "Škoda <b>&", "=1+1", "unknown"]
    assert [each.confidence for each in vehicles] == pytest.approx(
        [0.97, 0.94, 0.95, 0.9, 0.94], abs=0.02
    )


def test_reading_and_writing_lose_nothing(trained, tmp_path):
    write_model(tmp_path / "again.h5", read_model(trained.model))
    assert (tmp_path / "again.h5").read_bytes() == trained.model.read_bytes()


def test_a_model_holds_no_path(trained):
    assert trained.folder.name.encode() not in trained.model.read_bytes()


@given(place=st.floats(0, 0.999), shortened=st.booleans())
def test_a_cut_or_changed_file_is_refused(trained, tmp_path_factory, place, shortened):
    content = bytearray(trained.model.read_bytes())
    at = 512 + int(place * (len(content) - 512))
    content[at:] = b"" if shortened else bytes([content[at] ^ 4]) + content[at + 1 :]
    path = tmp_path_factory.getbasetemp() / "broken.h5"
    path.write_bytes(content)
    with pytest.raises(vmmr.ModelError):
        vmmr.load(path)


def test_a_foreign_file_is_refused(tmp_path):
    with h5py.File(tmp_path / "keras.h5", "w") as file:
        file["weights"] = np.ones(3)
    with pytest.raises(vmmr.ModelError, match="no model of vmmr"):
        vmmr.load(tmp_path / "keras.h5")


def test_a_newer_format_asks_for_an_upgrade(trained, tmp_path):
    path = rewritten(
        trained.model, tmp_path / "m.h5", lambda f: f.attrs.modify("format", FORMAT + 1)
    )
    with pytest.raises(vmmr.ModelError, match="Upgrade vmmr"):
        vmmr.load(path)


def test_a_model_cannot_point_into_another_file(trained, tmp_path):
    def link(file):
        del file["classes"]
        file["classes"] = h5py.ExternalLink(str(trained.model), "classes")

    with pytest.raises(vmmr.ModelError):
        vmmr.load(rewritten(trained.model, tmp_path / "m.h5", link))


def test_arrays_that_would_send_a_kernel_astray_are_refused(trained, tmp_path):
    model = read_model(trained.model)
    book = model.parts.codebook
    for change in ({"ranking": book.ranking + 1}, {"words": book.words[:, :64]}):
        parts = dataclasses.replace(model.parts, codebook=dataclasses.replace(book, **change))
        write_model(tmp_path / "m.h5", dataclasses.replace(model, parts=parts))
        with pytest.raises(vmmr.ModelError):
            vmmr.load(tmp_path / "m.h5")


def test_a_model_opens_while_h5py_shows_it(trained):
    with h5py.File(trained.model) as shown:
        assert (shown.attrs["format"], len(vmmr.load(trained.model).classes)) == (FORMAT, 4)
