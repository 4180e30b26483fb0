"""Live streams, from servers that the tests start on loopback."""

import base64
import itertools
import json
import shutil
import signal
import socket
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import av
import pytest

from tests.gate.conftest import CARS, MODEL, frames_of, photo
from tests.project import VMMR
from vmmr.video.sources import Video

PASSWORD = "hunter2"


def broadcast(target, form, frames, **options):
    """In real time, at 25 frames a second."""
    with av.open(target, "w", form, options) as container:
        stream = container.add_stream(
            "libx264", 25, {"preset": "ultrafast", "tune": "zerolatency", "g": "5"}
        )
        for number, frame in enumerate(frames):
            if not number:
                stream.codec_context.height, stream.codec_context.width = frame.shape[:2]
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, "bgr24")))
            time.sleep(0.04)


@contextmanager
def camera(*sessions):
    """Sends each connection the next frames as MPEG-TS, and then stalls."""
    remaining, over = iter(sessions), threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            expected = f"Basic {base64.b64encode(f'admin:{PASSWORD}'.encode()).decode()}"
            allowed = self.headers["Authorization"] == expected
            self.send_response(200 if allowed else 401)
            self.send_header("WWW-Authenticate", 'Basic realm="gate"')
            self.end_headers()
            if allowed:
                with suppress(OSError, av.FFmpegError):
                    frames = itertools.takewhile(lambda _: not over.is_set(), next(remaining, []))
                    broadcast(self.wfile, "mpegts", frames, flush_packets="1")
                over.wait()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        try:
            yield f"http://admin:{PASSWORD}@127.0.0.1:{server.server_port}/live"
        finally:
            over.set()
            server.shutdown()


def predicting(url, *options):
    command = [*VMMR, "predict", MODEL, url, "--format", "jsonl", *options]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def parked(number, seen, size=None):
    """For ever. `seen` is set once it has stood for two seconds."""
    picture = photo(number) if size is None else frames_of(number, size)[12]
    yield from [picture] * 50
    seen.set()
    yield from itertools.repeat(picture)


def best_classes(lines):
    return [json.loads(line)["vehicles"][0]["candidates"][0]["label"] for line in lines]


@pytest.mark.slow
def test_it_outlasts_a_stall_and_a_new_size_and_writes_its_open_track(tmp_path):
    first, seen = frames_of(40), threading.Event()
    with camera(first[:1] * 25 + first, parked(80, seen, (800, 600))) as url:
        process = predicting(url, "--save", tmp_path, "--draw", tmp_path)
        lines = [process.stdout.readline()]
        assert not seen.is_set()  # the first answer waited for no later frame
        assert seen.wait(60)
        process.send_signal(signal.SIGTERM)
        out, err = process.communicate(timeout=20)
    assert best_classes(lines + out.splitlines()) == list(CARS.values())
    assert abs(json.loads(out)["vehicles"][0]["last_time"] - time.time()) < 30
    assert (process.returncode, "it stalled" in err, "is back" in err) == (0, True, True)
    assert PASSWORD not in "".join([*lines, out, err, *map(str, tmp_path.rglob("*"))])
    with av.open(str(tmp_path / "stream.mp4")) as drawn:
        assert {frame.width for frame in drawn.decode(video=0)} == {640}


def test_a_slow_reader_gets_fresh_frames_and_not_all():
    stop = threading.Event()
    with camera(parked(40, threading.Event())) as url:
        frames, times = Video(url, stop).frames(), []
        for frame in itertools.islice((each for each in frames if each.picture is not None), 4):
            times.append(frame.time)
            time.sleep(0.6)
        stop.set()
    assert times[-1] - times[0] > 1  # where four frames in a row would span an eighth of a second


def test_a_wrong_password_is_an_error_that_does_not_show_it():
    with camera() as url:
        process = predicting(url.replace(PASSWORD, "wrong-one"))
        out, err = process.communicate(timeout=120)
    assert (process.returncode, "401" in json.loads(out)["error"]) == (1, True)
    assert "wrong-one" not in out + err


@pytest.mark.rtsp
def test_an_rtsp_server_and_ctrl_c(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    user = {
        "user": "admin",
        "pass": PASSWORD,
        "permissions": [{"action": "read"}, {"action": "publish"}],
    }
    settings = dict.fromkeys(("rtmp", "hls", "webrtc", "srt"), False) | {
        "rtspAddress": f"127.0.0.1:{port}",
        "rtspTransports": ["tcp"],
        "authInternalUsers": [user],
        "paths": {"gate": {}},
    }
    (tmp_path / "mediamtx.yml").write_text(json.dumps(settings))
    url, over = f"rtsp://admin:{PASSWORD}@127.0.0.1:{port}/gate", threading.Event()
    options = {"cwd": tmp_path, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([shutil.which("mediamtx")], **options) as server:
        try:
            assert any("[RTSP]" in line for line in server.stdout)
            frames = itertools.takewhile(lambda _: not over.is_set(), itertools.repeat(photo(40)))
            sender = threading.Thread(
                target=lambda: broadcast(url, "rtsp", frames, rtsp_transport="tcp")
            )
            sender.start()
            assert any("publishing" in line for line in server.stdout)
            process = predicting(url)
            assert any("is reading" in line for line in server.stdout)
            time.sleep(4)
            process.send_signal(signal.SIGINT)
            out, err = process.communicate(timeout=20)
        finally:
            over.set()
            time.sleep(0.2)
            server.terminate()
    assert (best_classes(out.splitlines()), process.returncode) == ([CARS[40]], 0)
    assert PASSWORD not in out + err
