"""Every method on `frontal` and `cars49`, and `fused` beside its network in torch.

python -m benchmarks.methods [--results FOLDER], which keeps the cache of its half hour there.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import torch
import transformers
from threadpoolctl import threadpool_limits

import vmmr
from benchmarks.measure import PHOTOS, find_images, print_table, side_by_side, train
from vmmr.config.neural import FROZEN
from vmmr.data.images import read_image
from vmmr.features.preprocess import WHOLE_VIEW
from vmmr.methods.embedding import view_pixels

COMPARE = Path(__file__).resolve().parents[1] / "examples" / "compare.yaml"
_SHOWN = ("accuracy", "accuracy_low", "accuracy_high", "ms_per_image", "training_cpu_seconds")


def against_torch(model: Path) -> dict[str, float]:
    """Seconds for a crop on one thread. The peer is given pixels that are ready."""
    torch.set_num_threads(1)
    network, fused = transformers.AutoModel.from_pretrained(FROZEN).eval(), vmmr.load(model)
    crops = list(map(read_image, find_images(PHOTOS / "cars49/test")[::40]))
    ready = [np.ascontiguousarray(view_pixels(crop, WHOLE_VIEW[None], 224)) for crop in crops]
    rivals = {
        "fused": lambda i: fused.classify(crops[i]),
        "torch": torch.inference_mode()(lambda i: network(torch.from_numpy(ready[i]))),
    }
    with threadpool_limits(1):
        return side_by_side(rivals, range(len(crops)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--results", type=Path)
    with tempfile.TemporaryDirectory() as scratch:
        results = parser.parse_args().results or Path(scratch)
        for dataset in (PHOTOS / "frontal/labels.csv", PHOTOS / "cars49"):
            rows = train(dataset, results, str(COMPARE)).summary
            print_table(
                (dataset.name, *_SHOWN), ([r["setting"], *map(r.get, _SHOWN)] for r in rows)
            )
            others = train(
                dataset,
                results,
                "detector.kind=none",
                "sweep={method: [exemplar_lda, bow, hog_forest]}",
            )
            print_table(
                (dataset.name, *_SHOWN),
                ([r["method"], *map(r.get, _SHOWN)] for r in others.summary),
            )
        times = against_torch(train(dataset, results, "method=fused").model)
    print_table(("A crop", "ms"), ((name, f"{1000 * each:.1f}") for name, each in times.items()))


if __name__ == "__main__":
    main()
