"""Video: answers on made clips, speed, memory, and a folder of frames on one core and on two.

python -m benchmarks.video [--minutes 60]
"""

import argparse
import json
import shutil
import subprocess
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np
import psutil

import vmmr
from benchmarks.clips import RATE, passing, write_clip
from benchmarks.frames import scenes_in
from benchmarks.measure import PHOTOS, VMMR, on_cores, print_table, times, train
from vmmr.classify.metrics import Share, calibration_error
from vmmr.data.scan import load_frame
from vmmr.data.scenes import Scene
from vmmr.report.text import percent
from vmmr.threads import in_order
from vmmr.video.sources import Video

FRAMES = 30  # of a pass


def made_clip(path: Path, scenes: Sequence[Scene], size: tuple[int, int] = (960, 720)) -> Path:
    rng = np.random.default_rng(0)
    pictures = (load_frame(scene.path, scene.photo) for scene in scenes)
    return write_clip(path, (f for each in pictures for f in passing(each, size, FRAMES, rng)))


@dataclass(frozen=True)
class Watched:
    seconds: float
    lines: list[dict]
    memory: list[float]  # MB, now and then


def watch(model: Path, *inputs: Path, cores: int = 2) -> Watched:
    """`vmmr predict`, from its start to its end."""
    command = [*VMMR, "predict", model, *inputs, "--format", "jsonl"]
    memory = []
    with tempfile.TemporaryFile("w+") as out:
        start = time.perf_counter()
        process = psutil.Popen(
            command,
            stdout=out,
            stderr=subprocess.DEVNULL,
            preexec_fn=on_cores(cores),
        )
        while process.poll() is None:
            memory.append(process.memory_info().rss / 1e6)
            time.sleep(0.05)
        out.seek(0)
        return Watched(time.perf_counter() - start, list(map(json.loads, out)), memory)


def judge(model: Path, clip: Path, scenes: Sequence[Scene]) -> dict[str, Share | float]:
    """Passes against single frames: the three in which each car is nearest the middle."""
    found, recognizer = defaultdict(list), vmmr.load(model)
    for vehicle in watch(model, clip).lines[0]["vehicles"]:
        found[round(vehicle["best_time"] * RATE) // FRAMES].append(vehicle)
    frames = enumerate(Video(str(clip), threading.Event()).frames())
    middle = ((i // FRAMES, f.picture) for i, f in frames if abs(i % FRAMES - FRAMES // 2) <= 1)
    singles = in_order(lambda m: (m[0], recognizer.as_json(recognizer.search(m[1]))), middle, 2)
    figures: dict = {
        "One answer": Share.of(np.array([len(found[i]) == 1 for i in range(len(scenes))]))
    }
    for kind, answers in (
        ("pass", [(i, found[i]) for i in range(len(scenes))]),
        ("frame", singles),
    ):
        rows = defaultdict(list)
        for number, vehicles in answers:
            label, vehicle = scenes[number].labels[0], vehicles[0] if vehicles else None
            if known := label in recognizer.classes:
                right = bool(vehicle) and vehicle["label"] == label
                rows["Named rightly"].append(right)
                rows["Best class right"].append(
                    bool(vehicle) and vehicle["candidates"][0]["label"] == label
                )
            else:
                rows["Unknown given a class"].append(bool(vehicle) and vehicle["known"])
            if vehicle and vehicle["known"]:
                rows["sure"].append(vehicle["confidence"])
                rows["right"].append(known and right)
        error = calibration_error(np.array(rows.pop("sure")), np.array(rows.pop("right")))
        figures |= {f"{name}, by {kind}": Share.of(np.array(each)) for name, each in rows.items()}
        figures[f"Calibration error of a class, by {kind}"] = error
    return figures


def looped(clip: Path, path: Path, seconds: float) -> int:
    """Repeats the clip without encoding it again. Returns how often."""
    with av.open(str(clip)) as source, av.open(str(path), "w") as target:
        original = source.streams.video[0]
        stream = target.add_stream_from_template(original)
        packets = [(bytes(p), p.pts, p.dts, p.is_keyframe) for p in source.demux(video=0) if p.size]
        repeats = round(seconds / float(original.duration * original.time_base))
        for shift in range(0, repeats * original.duration, original.duration):
            for content, pts, dts, key in packets:
                packet = av.Packet(content)
                packet.pts, packet.dts, packet.is_keyframe = pts + shift, dts + shift, key
                packet.time_base, packet.stream = original.time_base, stream
                target.mux(packet)
    return repeats


def speed(model: Path, scenes: Sequence[Scene], scratch: Path, minutes: float) -> list[tuple]:
    rows, large = [], made_clip(scratch / "1080p.mp4", scenes[::8], (1920, 1080))
    looped(PHOTOS / "video/one-car-1080p.mp4", real := scratch / "real.mp4", 30)
    for kind, clip in (("made", large), ("real", real)):
        with av.open(str(clip)) as container:
            seconds = container.streams.video[0].frames / RATE
        ratio = seconds / watch(model, clip, cores=1).seconds
        rows.append((f"A {kind} clip of 1080p at 25 fps, on one core", f"{ratio:.1f}x real time"))

    (folder := scratch / "frames").mkdir()
    for number in range(1000):
        shutil.copy(scenes[number % len(scenes)].path, folder / f"{number:04}.jpg")
    one, two = (min(watch(model, folder, cores=n).seconds for _ in range(2)) for n in (1, 2))
    rows.append(("A folder of 1,000 frames, on two cores against one", times(two, one)))

    clip = made_clip(scratch / "short.mp4", scenes[::20], (640, 480))
    each = len(watch(model, clip).lines[0]["vehicles"])
    expected = each * looped(clip, scratch / "long.mp4", 60 * minutes)
    long = watch(model, scratch / "long.mp4")
    early, late = (long.memory[int(share * len(long.memory))] for share in (0.1, 0.95))
    answers = f"{len(long.lines[0]['vehicles']):,} answers for {expected:,} passes"
    memory = f"{early:.0f} MB early on, and {late:.0f} at the end"
    return [*rows, (f"{minutes:g} minutes of 640 x 480", f"{answers}; {memory}")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=60)
    minutes = parser.parse_args().minutes
    with tempfile.TemporaryDirectory() as name:
        scratch, dataset = Path(name), PHOTOS / "frontal/labels.csv"
        scenes = scenes_in(dataset, tested=True)
        clip = made_clip(scratch / "cars.mp4", scenes)
        taught = sorted({scene.labels[0] for scene in scenes})[5:]
        model = train(dataset, scratch / "results").model
        fewer = train(dataset, scratch / "results", f"dataset.classes={taught}", name="fewer").model
        found = judge(model, clip, scenes)
        untaught = judge(fewer, clip, scenes)
        found |= {k: v for k, v in untaught.items() if k.startswith("Unknown")}
        cells = {k: percent(v) if isinstance(v, Share) else f"{v:.3f}" for k, v in found.items()}
        print_table(("Check", "Result"), cells.items())
        print_table(("Job", "Measured"), speed(model, scenes, scratch, minutes))


if __name__ == "__main__":
    main()
