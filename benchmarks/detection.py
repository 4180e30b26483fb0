"""The detector beside dlib's and DETR. It needs the extras bench, dlib, neural and vlfeat.

python -m benchmarks.detection [frontal] [street] [junction]
"""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import cv2
import torch
from threadpoolctl import threadpool_limits

import vmmr
from benchmarks import frames
from benchmarks.dlib_detector import Dlib
from benchmarks.measure import PHOTOS, Run, compile_kernels, print_table, side_by_side, timed, train
from benchmarks.vlfeat_stack import KdForest, Stack, plain_words
from vmmr.config.settings import Detector
from vmmr.data.boxes import cut
from vmmr.data.scan import load_frame
from vmmr.detect.export import Vehicles, export_network
from vmmr.detect.network import NetworkDetector
from vmmr.report.text import percent

Rows = Iterator[tuple[object, ...]]

# dlib's scale of the frame and side of the window, from its quickest setting to its usual one.
DLIB_SETTINGS = (
    (1 / 6, 64),
    (1 / 5, 64),
    (1 / 5, 78),
    (1 / 4, 80),
    (1 / 4, 96),
    (1 / 3, 100),
    (1 / 2, 140),
    (1, 80),
)
TIMED = 60


def main() -> None:
    cv2.setNumThreads(1)
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as name, threadpool_limits(1):
        scratch, detr = Path(name), NetworkDetector(export_network(Detector().network))
        compile_kernels(scratch)
        for dataset in sys.argv[1:] or ("frontal", "street", "junction"):
            if dataset == "frontal":
                print_table(
                    ["On `frontal`", "Result", "ms", "vmmr is faster by"], frontal(scratch, detr)
                )
            else:
                header = [f"On `{dataset}`", "AP", "ms a frame", "Training, s"]
                print_table(header, any_view(PHOTOS / dataset, scratch / dataset, detr))


def training_seconds(run: Run) -> int:
    return round(run.costs("detector")[0]["seconds"])


def frontal(scratch: Path, detr: NetworkDetector) -> Rows:
    dataset = PHOTOS / "frontal/labels.csv"
    run = train(dataset, scratch / "frontal")
    model, tests = vmmr.load(run.model), frames.scenes_in(dataset, tested=True)
    yield "Training the detector, two cores", f"{training_seconds(run)} s", "", ""
    yield "From frame to best known class", f"{float(run.summary[0]['frame_accuracy']):.1%}", "", ""
    yield "`backgrounds` with a vehicle", percent(frames.false_vehicles(PHOTOS, model)), "", ""
    placed = frames.write_placed(PHOTOS, scratch / "placed")
    scenes = frames.scenes_in(placed, tested=True)
    moved = vmmr.load(train(placed, placed.parent).model)
    found = frames.main_car_found(frames.detections(moved.detector, scenes), scenes)
    yield "The main car, scaled and placed anywhere", percent(found), "", ""

    training, rivals = frames.scenes_in(dataset, tested=False), {"vmmr": model.detector}
    for scale, window in DLIB_SETTINGS:
        name = f"dlib, frame / {1 / scale:.0f}, window {window}"
        rivals[name] = Dlib(training, scratch / "dlib", scale=scale, window=window, least=-0.5)
    pictures = [load_frame(scene.path, scene.photo) for scene in tests[:TIMED]]
    seconds = side_by_side(rivals, pictures)
    for name, detect in rivals.items():
        share = frames.main_car_found(frames.detections(detect, tests, threads=1), tests)
        yield name, percent(share), *_times(seconds[name], seconds["vmmr"])

    crops = {id(p): cut(p, scene.boxes[0]) for p, scene in zip(pictures, tests, strict=False)}
    words = plain_words(list(crops.values()), model.settings.codebook.words)
    stack = Stack(model.settings, words, KdForest(words, 100))
    in_torch = Vehicles(Detector().network)
    rivals = {
        "vmmr": model.detector,
        "DETR in onnxruntime": detr,
        "DETR in torch": torch.inference_mode()(
            lambda p: in_torch(torch.from_numpy(p).permute(2, 0, 1)[None] / 255)
        ),
        "predict": model.predict,
        "stack": lambda picture: stack(crops[id(picture)]),
    }
    seconds = side_by_side(rivals, pictures[:15], turn=5)
    for name in ("DETR in onnxruntime", "DETR in torch"):
        yield name, "", *_times(seconds[name], seconds["vmmr"])
    yield "`predict`", "", *_times(seconds["predict"], seconds["predict"])
    yield "The VLFeat stack on its crop", "", *_times(seconds["stack"], seconds["predict"])


def _times(seconds: float, ours: float) -> tuple[str, str]:
    return f"{1000 * seconds:.3g}", f"{seconds / ours:.1f}x"


def any_view(dataset: Path, scratch: Path, detr: NetworkDetector) -> Rows:
    scratch.mkdir()
    table = frames.write_one_class(dataset, scratch / "boxes.csv")
    whole = train(table, scratch / "parts")
    roots = train(table, scratch / "roots", "detector.parts=0")
    exhaustive = train(table, scratch / "parts", "detector.cascade=false", name="exhaustive")
    training, tests = (frames.scenes_in(table, tested=tested) for tested in (False, True))
    # dlib's window is too large for the small vehicles, so it searches frames of twice the size.
    options = {"window": 64, "shapes": 3, "search_scale": 2, "least": -1, "border": 48}
    taken, peer = timed(lambda: Dlib(training, scratch / "dlib", scale=1, **options))
    runs = {"vmmr": whole, "Without the cascade": exhaustive, "Root filters alone": roots}
    rivals = {name: vmmr.load(run.model).detector for name, run in runs.items()}
    rivals |= {"dlib, three shapes": peer, "DETR, not trained on it": detr}
    costs = [*(training_seconds(run) for run in runs.values()), round(taken), ""]
    seconds = side_by_side(
        rivals, [load_frame(s.path, s.photo) for s in tests[:: len(tests) // 10]], turn=5
    )
    for (name, detect), cost in zip(rivals.items(), costs, strict=True):
        found = frames.detections(detect, tests, threads=1 if detect is peer else 2)
        yield name, f"{frames.precision_of(found, tests):.3f}", f"{1000 * seconds[name]:.0f}", cost


if __name__ == "__main__":
    main()
