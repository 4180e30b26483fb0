"""`vmmr serve`, over real HTTP on loopback."""

import http.client
import json
import os
import socket
import sys
from contextlib import ExitStack, closing

import cv2
import psutil
import pytest

from benchmarks.service import call_all, serving
from tests.gate.conftest import CARS, MODEL, photo
from vmmr.threads import usable_cores

CAR = cv2.imencode(".jpg", photo(40))[1].tobytes()
FORM = {"Content-Type": "multipart/form-data; boundary=cut"}


def form(*parts):
    heads = (b"--cut\r\nContent-Disposition: form-data; %s\r\n\r\n%s\r\n" % part for part in parts)
    return b"".join(heads) + b"--cut--\r\n"


def call(port, path="/predict", body=None, headers=None):
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
        connection.request("GET" if body is None else "POST", path, body, headers or {})
        response = connection.getresponse()
        text = response.read().decode()
    return response.status, json.loads(text) if "json" in response.headers["Content-Type"] else text


@pytest.fixture(scope="module")
def port():
    with serving(MODEL) as (port, _):
        yield port


def test_it_answers_as_the_command_does(port, user):
    (user.folder / "car.jpg").write_bytes(CAR)
    out = user.vmmr("predict", MODEL, "car.jpg", "--format=jsonl", "--expect", CARS[80]).out
    body = form((b'name="image"; filename="car.jpg"', CAR), (b'name="expect"', CARS[80].encode()))
    assert call(port, body=body, headers=FORM) == (200, json.loads(out))
    status, raw = call(port, "/predict?expect=%3D1%2B1", CAR)
    assert (status, raw["vehicles"]) == (200, json.loads(out)["vehicles"])
    assert raw["vehicles"][0]["verdict"] == "mismatch"


def test_the_callers_own_boxes(port):
    (found,) = call(port, body=CAR)[1]["vehicles"]
    own = call(port, f"/predict?boxes=[{found['box']},[-5,0,9.0,9]]".replace(" ", ""), CAR)[1]
    assert [each["box"] for each in own["vehicles"]] == [found["box"], [0, 0, 9, 9]]
    assert (own["vehicles"][0]["label"], own["vehicles"][0]["box_confidence"]) == (CARS[40], None)
    assert call(port, "/predict?boxes=[]", CAR)[1]["vehicles"] == []
    assert call(port, "/predict?crops=true", CAR)[1]["vehicles"][0]["box"][:2] == [0, 0]


@pytest.mark.parametrize(
    ("query", "body", "headers", "status", "reason"),
    [
        ("", b"", {}, 400, "is empty"),
        ("", CAR[:2000], {}, 400, "truncated"),
        ("", b'{"path": "car.jpg"}', {}, 400, "not a picture"),
        ("", b"", {"Content-Length": str(2**30)}, 413, "limit of 32 MB"),
        ("", (bytes(2**20) for _ in range(33)), {}, 413, "limit of 32 MB"),
        ("", b"--other\r\n", FORM, 400, "multipart"),
        ("", form((b'name="image"', b"car.jpg")), FORM, 400, "has no file"),
        ("", form(*[(b'name="a"; filename="a"', CAR)] * 2), FORM, 400, "Too many files"),
        ("?url=car.jpg", b"", {}, 422, "no option url"),
        ("?boxes=[[1,2,3],[4,5,6,7,8]]", CAR, {}, 422, "x1,y1,x2,y2"),
        ("?boxes=900,900,990,990", CAR, {}, 422, "covers no pixel"),
        ("?boxes=0.1,0.1,0.9,0.9", CAR, {}, 422, "in pixels"),
        ("?boxes=0,0,nan,9", CAR, {}, 422, "in pixels"),
        ("?crops=perhaps", CAR, {}, 422, "true or false"),
        ("", CAR, {"Host": "gate.invalid"}, 403, "VMMR_TOKEN"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_request_is_told_why(port, query, body, headers, status, reason):
    found, answer = call(port, f"/predict{query}", body, headers)
    assert (found, reason in answer["error"]) == (status, True), answer


def test_many_clients_get_each_their_own_answer(port):
    photos = [cv2.imencode(".jpg", photo(number))[1].tobytes() for number in (0, 1, 40, 80, 207)]
    alone = [call(port, body=each)[1] for each in photos]
    assert [json.loads(answer) for _, answer, _ in call_all(port, photos * 16)] == alone * 16


def test_overload_is_refused_and_callers_that_hang_up_do_no_harm(port):
    with ExitStack() as stack:
        for _ in range(2 * usable_cores() + 16):
            slow = stack.enter_context(socket.create_connection(("127.0.0.1", port)))
            slow.sendall(b"POST /predict HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n")
        assert 503 in (call(port, body=CAR)[0] for _ in range(50))
        assert call(port, "/health") == (200, {"status": "ok"})
    assert 200 in (call(port, body=CAR)[0] for _ in range(50))


def test_it_describes_itself(port):
    call(port, body=CAR)
    assert set(CARS.values()) < set(call(port, "/classes")[1]["classes"])
    assert f'vmmr_vehicles_total{{label="{CARS[40]}"}}' in call(port, "/metrics")[1]
    described = call(port, "/openapi.json")[1]
    assert set(described["paths"]) == {"/predict", "/health", "/classes", "/metrics"}
    (vehicle,) = call(port, body=CAR)[1]["vehicles"]
    assert described["components"]["schemas"]["Vehicle"]["properties"].keys() == vehicle.keys()


def test_a_token_is_needed_beyond_loopback_and_then_checked(user):
    refused = user.vmmr("serve", "absent.h5", "--host", "0.0.0.0", status=2)
    assert "VMMR_TOKEN" in refused.err
    with serving(MODEL, env=os.environ | {"VMMR_TOKEN": "sesame"}) as (port, _):
        for path, body in (("/predict", CAR), ("/classes", None), ("/metrics", None)):
            sent = [{"Authorization": f"Bearer {token}"} for token in ("", "sésame", "sesame")]
            assert [call(port, path, body, each)[0] for each in sent] == [401, 401, 200]
        assert call(port, "/health")[0] == 200


@pytest.mark.slow
@pytest.mark.skipif(usable_cores() < 2, reason="one core needs no worker")
def test_it_stops_when_a_worker_is_killed():
    with serving(MODEL) as (port, process):
        first, *others = process.children()
        first.kill()
        assert 503 in (call(port, body=CAR)[0] for _ in range(20))
        assert process.wait(30) == 1
    assert not [each for each in psutil.wait_procs(others, 5)[1] if each.status() != "zombie"]


def test_once_warm_it_loads_no_kernel(user):
    code = """
import gc, sys, numba, vmmr
from vmmr.recognizer.warming import warm_up
def loaded():
    kind = numba.core.dispatcher.Dispatcher
    return sum(len(each.signatures) for each in gc.get_objects() if type(each) in kind.__subclasses__())
model = vmmr.load(sys.argv[1])
warm_up(model)
before = loaded()
model.predict("car.jpg"), model.classify("car.jpg")
assert loaded() == before > 10
"""  # noqa: E501
    user.run(sys.executable, "-c", code, MODEL)


@pytest.mark.browser
def test_the_page_shows_a_dropped_photos_vehicles(port, open_page):
    page = open_page(f"http://127.0.0.1:{port}/", 375)
    drop = """bytes => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([new Uint8Array(bytes)], "car.jpg", {type: "image/jpeg"}));
        document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
    }"""
    page.evaluate(drop, list(CAR))
    assert page.inner_text("li b").startswith(CARS[40])
    assert CARS[80] in page.inner_text("li p")
    box, image = (page.locator(each).bounding_box() for each in (".box", "#view img"))
    (vehicle,) = call(port, body=CAR)[1]["vehicles"]
    scale = image["width"] / photo(40).shape[1]
    assert box["x"] - image["x"] == pytest.approx(scale * vehicle["box"][0], abs=1)
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    page.set_input_files("#file", {"name": "a.jpg", "mimeType": "image/jpeg", "buffer": b"text"})
    page.get_by_text("not a picture").wait_for()
    assert not page.locator(".box").count()
