"""Every method and example on `frontal` and `cars49`, and two of them beside a network.

python -m benchmarks.methods
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import torch
import transformers
import yaml
from threadpoolctl import threadpool_limits

import vmmr
from benchmarks.measure import (
    EXAMPLES,
    PHOTOS,
    accuracy_of,
    amount,
    find_images,
    ms,
    print_table,
    side_by_side,
    times,
    train,
)
from vmmr.config.neural import FROZEN, TUNED
from vmmr.data.images import read_image
from vmmr.features.preprocess import WHOLE_VIEW
from vmmr.features.runtime import Session
from vmmr.methods.embedding import view_pixels
from vmmr.recognizer.recognizer import Recognizer

FRONTAL, CARS = PHOTOS / "frontal/labels.csv", PHOTOS / "cars49"
CROPS = "detector.kind=none"


def write_sweep(path: Path) -> Path:
    """That of compare.yaml, with the two other examples and the type paper's methods."""
    fast, accurate, compare = (
        yaml.safe_load((EXAMPLES / f"{name}.yaml").read_bytes())
        for name in ("fast", "accurate", "compare")
    )
    compare["sweep"][2:2] = [fast | {"name": "fast.yaml"}, accurate | {"name": "accurate.yaml"}]
    compare["sweep"] += [{"name": m, "method": m} for m in ("exemplar_lda", "bow", "hog_forest")]
    path.write_text(yaml.safe_dump(compare))
    return path


def accuracies(results: Path) -> Iterator[list[str]]:
    sweep = str(write_sweep(results / "sweep.yaml"))
    for rows in zip(
        *(train(each, results, sweep).summary for each in (FRONTAL, CARS)), strict=True
    ):
        costs = (f"{float(row['training_cpu_seconds']):,.0f} s" for row in rows)
        crop = amount(float(rows[1]["ms_per_image"]), " ms")
        yield [rows[0]["setting"], *map(accuracy_of, rows), crop, *costs]


def beside_networks(results: Path) -> Iterator[tuple[str, ...]]:
    """On one thread. A network is given pixels that are ready, and has its weights in floats."""

    def model(*settings: str) -> Recognizer:
        return vmmr.load(train(CARS, results, CROPS, *settings).model)

    crops = list(map(read_image, find_images(CARS / "test")[::20]))
    ready = {id(c): np.ascontiguousarray(view_pixels(c, WHOLE_VIEW[None], 224)) for c in crops}
    resnet = Session(
        model("method=embedding", f"backbone.name={TUNED}").stored.parts.extractor.graph
    )
    dino = torch.inference_mode()(transformers.AutoModel.from_pretrained(FROZEN).eval())
    pairs = {
        "`fast.yaml`; ResNet-18 in onnxruntime": (model(str(EXAMPLES / "fast.yaml")), resnet),
        "`fused`; DINOv2-small in torch": (
            model("method=fused"),
            lambda x: dino(torch.from_numpy(x)),
        ),
    }
    for job, (own, peer) in pairs.items():
        rivals = {"vmmr": own.classify, "peer": lambda crop, peer=peer: peer(ready[id(crop)])}
        with threadpool_limits(1):
            ours, theirs = side_by_side(rivals, crops).values()
        yield job, ms(ours), ms(theirs), times(ours, theirs)


def fused_further(results: Path) -> Iterator[tuple[str, str]]:
    (alone,) = train(CARS, results, CROPS, "method=fused", "fusion.weight=1").summary
    yield "Accuracy on `cars49` of its network half alone", accuracy_of(alone)
    (row,) = train(PHOTOS / "frontal/open-set.csv", results, CROPS, "method=fused").summary
    yield "All labelled rightly on `open-set.csv`, of 262", f"{float(row['open_accuracy']):.1%}"


def main() -> None:
    cv2.setNumThreads(1)
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as name:
        header = ["Method", "`frontal`, of 201", "`cars49`, of 1,968", "A crop"]
        print_table([*header, "Training, `frontal`", "Training, `cars49`"], accuracies(Path(name)))
        print_table(["Job; peer", "vmmr", "Peer", "Ratio"], beside_networks(Path(name)))
        print_table(["`fused`", "Measured"], fused_further(Path(name)))


if __name__ == "__main__":
    main()
