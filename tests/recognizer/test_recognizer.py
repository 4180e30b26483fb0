import json
import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import vmmr
from tests.project import MAKES
from vmmr.data.demo import design, draw_crop


@pytest.fixture(scope="module")
def car(trained):
    return cv2.imread(str(trained.photos / "00013.jpg"))


def test_a_path_and_every_form_of_array_give_one_answer(trained, model, car):
    expected = model.classify(trained.photos / "00013.jpg")
    assert (expected.label, expected.known, expected.make) == ("208", True, "Alder")
    assert expected.box == (0, 0, car.shape[1], car.shape[0])
    forms = [cv2.cvtColor(car, code) for code in (cv2.COLOR_BGR2GRAY, cv2.COLOR_BGR2BGRA)]
    for form in (car, np.asfortranarray(car), *forms):
        assert model.predict(form) == [expected]


def test_a_mirror_image_gets_the_same_label(model, car):
    assert model.classify(car[:, ::-1]).label == "208"


def test_threads_share_a_model(model, car):
    crops = [car[i:] for i in range(16)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(model.classify, crops)) == list(map(model.classify, crops))


@given(st.integers(1, 900), st.integers(1, 900), st.integers(1, 256))
def test_noise_of_any_shape_is_unknown_and_well_formed(model, height, width, top):
    vehicle = model.classify(np.random.default_rng(top).integers(0, top, (height, width), "u1"))
    assert (vehicle.label, vehicle.known, vehicle.make) == ("unknown", False, None)
    assert 0 <= vehicle.confidence <= 1
    json.dumps(asdict(vehicle), allow_nan=False)


@given(st.integers(0, 300))
def test_candidates_are_ranked_and_the_make_never_contradicts_the_label(model, number):
    vehicle = model.classify(draw_crop(design(number), np.random.default_rng(number), width=200))
    odds = [candidate.confidence for candidate in vehicle.candidates]
    assert odds == sorted(odds, reverse=True)
    assert len(odds) == 4
    assert sum(odds) <= 1 + 1e-6
    if vehicle.known:
        assert (vehicle.label, vehicle.make) == (vehicle.candidates[0].label, MAKES[vehicle.label])
        assert math.isclose(vehicle.confidence, odds[0], rel_tol=1e-5)
        assert vehicle.make_confidence >= vehicle.confidence - 1e-6


def test_an_unknown_vehicle_gets_a_make_that_is_less_sure_than_a_known_ones(model, car):
    rng = np.random.default_rng(0)
    untaught = [model.classify(draw_crop(design(41), rng, width=200)) for _ in range(10)]
    odds = [each.make_confidence for each in untaught if each.make and not each.known]
    assert 0 < min(odds) <= max(odds) < model.classify(car).make_confidence


@pytest.mark.parametrize(
    ("claim", "answer", "nearest"),
    [
        ("208", "match", None),
        ("=1+1", "mismatch", None),
        ("S\u030ckoda <b>&", "mismatch", None),
        ("ram cv", "cannot tell", "Ram C/V"),
        ("2008", "cannot tell", "208"),
    ],
)
def test_claims(model, car, claim, answer, nearest):
    verdict = model.verify(car, claim)
    assert (verdict.answer, verdict.nearest) == (answer, nearest)


def test_a_picture_of_no_vehicle_accuses_nobody(model):
    blank = np.full((100, 100), 90, np.uint8)
    assert {model.verify(blank, claim).answer for claim in model.labels} == {"cannot tell"}


@pytest.mark.parametrize("picture", [np.zeros((9, 9)), np.zeros((0, 9), "u1"), None, "no.jpg"])
def test_what_is_no_picture_is_refused(model, picture):
    with pytest.raises(vmmr.ImageError):
        model.classify(picture)
