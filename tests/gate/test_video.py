"""`vmmr predict` on recordings, and the tracking and pooling behind it."""

import csv
import io
import json
import shutil
import subprocess
import threading

import av
import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import vmmr
from tests.gate.conftest import CARS, FRAMES, MODEL, frames_of, photo
from tests.project import VMMR
from vmmr.data.boxes import Region, cut
from vmmr.data.dataset import read_dataset
from vmmr.data.demo import design, draw_frame
from vmmr.detect.matching import Detections
from vmmr.errors import SettingsError
from vmmr.video.names import redacted
from vmmr.video.passes import passes
from vmmr.video.pooling import Shots
from vmmr.video.sources import Frame, Video
from vmmr.video.tracking import Tracker

FLAT = np.full((600, 2200, 3), (40, 90, 200), np.uint8)


@pytest.fixture(scope="module")
def gate():
    return vmmr.load(MODEL)


def test_each_pass_is_one_answer_and_one_crop(user, clip):
    command = ("predict", MODEL, clip, "car.jpg", "--save", "kept", "--draw", "seen")
    video, still = map(json.loads, user.vmmr(*command, "--format", "jsonl").out.splitlines())
    assert [each["candidates"][0]["label"] for each in video["vehicles"]] == list(CARS.values())
    for number, each in enumerate(video["vehicles"]):
        times = [25 * each[key] / FRAMES for key in ("first_time", "best_time", "last_time")]
        assert number <= times[0] <= times[1] <= times[2] <= number + 1
        assert each["track"] == number + 1
        height, width = cv2.imread(str(user.folder / each["crop"])).shape[:2]
        assert (width, height) == tuple(np.subtract(each["box"][2:], each["box"][:2]))
    assert "track" not in still["vehicles"][0]
    with av.open(str(user.folder / "seen" / clip.name)) as drawn:
        assert len(list(drawn.decode(video=0))) == 2 * FRAMES

    # Named and saved by a spreadsheet, the list goes on in that form, and nothing is replaced.
    table, crop = user.folder / "kept/labels.csv", user.folder / video["vehicles"][0]["crop"]
    assert table.read_text("utf-8").count("\n") == 4
    table.write_text(f"\ufeffGroup;Label;Path\r\na;mine;images/{crop.name}", "utf-8")
    crop.write_bytes(b"mine")
    rows = list(csv.DictReader(io.StringIO(user.vmmr(*command, "--format", "csv").out)))
    assert (crop.read_bytes(), [row["track"] for row in rows]) == (b"mine", ["1", "2", ""])
    assert rows[0]["crop"] == f"kept/images/{crop.stem}-2.jpg"
    assert table.read_text("utf-8").splitlines()[2].endswith(f";images/{crop.stem}-2.jpg")
    assert "mine" in {row.label for row in read_dataset(table.parent).rows}
    assert len(list((user.folder / "seen").glob("*.mp4"))) == 2


def test_a_bad_video_spoils_no_other_input(user, clip):
    (folder := user.folder / "day").mkdir()
    (folder / "a.mp4").write_bytes(b"no video")
    with (
        av.open(str(clip)) as source,
        av.open(str(folder / "b.MP4"), "w", "mp4", {"movflags": "faststart"}) as copy,
    ):
        stream = copy.add_stream_from_template(source.streams.video[0])
        for packet in (each for each in source.demux(video=0) if each.size):
            packet.stream = stream
            copy.mux(packet)
    (folder / "b.MP4").write_bytes(
        (whole := (folder / "b.MP4").read_bytes())[: len(whole) * 3 // 5]
    )
    shutil.copy(user.folder / "car.jpg", folder / "c.jpg")
    out = user.vmmr("predict", MODEL, "day", "gone.mkv", "--format", "jsonl", status=1).out
    junk, cut_short, still, gone = map(json.loads, out.splitlines())
    assert "cannot be opened" in junk["error"]
    assert "damaged" in cut_short["error"]
    assert len(cut_short["vehicles"]) >= len(still["vehicles"]) == 1
    assert "No such file" in gone["error"]


def test_a_path_on_standard_input_is_answered_before_the_next(user):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "cwd": user.folder}
    command = [*VMMR, "predict", MODEL, "-", "--format=jsonl", "--roi", "0,0,0.2,1"]
    with subprocess.Popen(command, **pipes, bufsize=0) as process:
        for typed in (b"car.jpg\n", b'\n"car.jpg"\r\n'):
            process.stdin.write(typed)
            assert json.loads(process.stdout.readline()) == {"source": "car.jpg", "vehicles": []}
    assert process.returncode == 0


def test_a_region_keeps_the_frames_coordinates(gate):
    frame = np.hstack([photo(80), photo(40)])
    region = Region.parse("[0.5, 0, 1, 1]").box(frame.shape[1::-1])
    ((x1, *_),) = (look.box for look in gate.search(frame, region))
    assert x1 == gate.predict(photo(40))[0].box[0] + region[0]
    assert Region.parse("100 50 300 150").box((320, 240), (640, 480)) == (50, 25, 150, 75)
    for text in ("1,2,3", "5,5,2,9", "0,0,nan,1", "a,b,c,d"):
        with pytest.raises(SettingsError, match="x1,y1,x2,y2"):
            Region.parse(text)


def test_a_lower_rate_skips_frames_evenly(clip):
    times = [frame.time for frame in Video(str(clip), threading.Event()).frames(12.5)]
    assert np.diff(times[1:]) == pytest.approx(0.08)


def test_a_video_that_was_filmed_on_its_side_is_turned_upright(tmp_path):
    with av.open(str(tmp_path / "a.mp4"), "w") as container:
        stream, side = container.add_stream("libx264", 25), np.rot90(photo(40)).copy()
        stream.codec_context.height, stream.codec_context.width = side.shape[:2]
        stream.set_display_rotation(-90)
        container.mux([*stream.encode(av.VideoFrame.from_ndarray(side, "bgr24")), *stream.encode()])
    (frame,) = Video(str(tmp_path / "a.mp4"), threading.Event()).frames()
    assert np.abs(frame.picture.astype(int) - photo(40)).mean() < 8


def test_a_parked_vehicle_and_a_new_size_each_end_in_one_answer(gate):
    pictures = [photo(40)] * 40 + frames_of(80, (1200, 900))
    found = list(passes(gate, (Frame(i / 25, each) for i, each in enumerate(pictures))))
    assert [gate.vehicle(each.look).candidates[0].label for each in found] == list(CARS.values())
    assert (found[0].first_time, found[0].last_time) == (0, 39 / 25)


def test_a_vehicle_that_takes_anothers_place_is_a_pass_of_its_own(gate):
    other = draw_frame(design(80), np.random.default_rng(3))[0]
    pictures = [photo(40)] * 6 + [np.zeros_like(other)] * 5 + [other] * 6
    found = passes(gate, (Frame(i / 10, each) for i, each in enumerate(pictures)))
    assert [gate.vehicle(each.look).candidates[0].label for each in found] == list(CARS.values())


def test_a_snapshot_and_a_very_slow_camera_give_an_answer(gate):
    for times in ([0], [0, 2, 4]):
        assert len(list(passes(gate, (Frame(time, photo(40)) for time in times)))) == 1


@given(st.integers(0, 999), st.floats(0, 0.25))
def test_vehicles_that_cross_keep_their_tracks_through_misses_and_flickers(seed, missed):
    rng, tracker, lanes = np.random.default_rng(seed), Tracker(0.25), {}
    for step in range(50):
        boxes = np.array(
            [[20 * step, 0, 20 * step + 200, 150], [1000 - 20 * step, 70, 1200 - 20 * step, 220]]
        )
        boxes = (boxes + rng.integers(-5, 6, (2, 4)))[rng.random(2) > missed * (step > 3)]
        flicker = [[40 * step, 500, 40 * step + 90, 590]] * (step % 9 == 0)
        boxes = np.concatenate([boxes, np.reshape(flicker, (-1, 4))]).astype(int)
        assert not tracker.ended(step / 25)
        for track in tracker.update(step / 25, FLAT, Detections(boxes, np.full(len(boxes), 0.9))):
            if track.number:
                assert lanes.setdefault(track.number, track.box[1] > 35) == (track.box[1] > 35)
    assert len(tracker.ended(None)) == 2


@pytest.mark.parametrize("number", [0, 40, 207, 214, 221, 228])
def test_pooling_is_never_surer_than_its_frames(gate, number):
    shots, singles = Shots(), []
    for seed in range(12):
        frame, box = draw_frame(design(number), np.random.default_rng(seed))
        shots.offer(seed, frame, box, 0.95, (-99, -99, 9999, 9999))
        singles.append(gate.vehicle(gate.look(cut(frame, box), odds=0.95)))
    pooled = gate.vehicle(shots.pooled(gate))
    used = [singles[shot.time] for shot in shots.best if shot.look]
    assert pooled.known <= (2 * sum(each.known for each in used) >= len(used))
    assert not pooled.known or pooled.confidence <= max(each.confidence for each in used) + 1e-9
    assert pooled.known or number > 200


@pytest.mark.parametrize(
    "url",
    [
        "rtsp://admin:hunter2@127.0.0.1/a",
        "RTSP://admin:hun@ter/2 hunter2@127.0.0.1:554/a",
        "http://hunter2@127.0.0.1/a",
        "http://127.0.0.1/a?user=admin&Password=hunter2&channel=1",
        "rtsp://127.0.0.1/user=admin_password=hunter2",
        "rstp://admin:hunter2@127.0.0.1/a?psw=hun&hunter2",
        "admin:hunter2@127.0.0.1/a",
        "There is no model file rtsp:/admin:hunter2@127.0.0.1/a.",
    ],
)
def test_a_password_is_hidden(url):
    assert "hunter2" not in redacted(url)
    assert "127.0.0.1" in redacted(url)
    assert "hunter2" not in redacted(f"{url}?p=a@hunter2")


@pytest.mark.photos
def test_real_recordings_are_read_to_their_end(shared):
    for name, count, shape in (("overhead", 377, (432, 768)), ("passing-cars", 321, (352, 640))):
        frames = Video(str(shared / f"video/{name}.mp4"), threading.Event()).frames()
        assert [frame.picture.shape[:2] for frame in frames] == [shape] * count
