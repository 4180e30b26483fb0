"""The neural methods, through the command."""

import csv
import os
import sys

import cv2
import numpy as np
import pytest

import vmmr
from tests.project import Project, read_csv
from vmmr.data.demo import design, draw_crop
from vmmr.pipeline.plan import Plan

pytestmark = pytest.mark.neural

BADGE = np.array([0.1, 0.62, 0.3, 0.82])  # as shares of the crop's sides


def test_the_model_answers_as_it_was_scored_offline_and_without_torch(fused):
    rows = read_csv(fused.published / "predictions.csv")
    code = (
        "import sys, vmmr; model = vmmr.load(sys.argv[1]); "
        "print(*(model.classify(path).confidence for path in sys.argv[2:])); print(*sys.modules)"
    )
    paths = [fused.photos / row["path"] for row in rows]
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HOME": os.devnull}
    found, modules = fused.run(
        sys.executable, "-c", code, fused.model, *paths, env=offline
    ).out.splitlines()
    expected = [float(row["confidence"]) for row in rows]
    assert list(map(float, found.split())) == pytest.approx(expected, abs=1e-4)
    assert not {"torch", "transformers", "timm", "onnx"} & set(modules.split())
    assert "best known class: 100.0%" in fused.first.out
    assert fused.folder.parent.name.encode() not in fused.model.read_bytes()


def test_fused_shares_its_codes_and_a_weight_embeds_nothing(fused, tmp_path):
    jobs = fused.copy(tmp_path / "p").train("sweep={method: [llc, fused], fusion.weight: 0.2}").jobs
    assert jobs == {"scores": 2, "mlps": 2, "thresholds": 2, "report": 1}


def test_with_reuse_new_photos_cost_only_their_own_shard(fused, tmp_path):
    project = fused.copy(tmp_path / "p")
    new = [project.draw("new", 120, "train", seed=40_000 + i) for i in range(6)]
    project.write_rows([*project.rows, *new])
    jobs = project.train(f"codebook.reuse={fused.model}").jobs
    assert not {"weights", "extractor", "codebook"} & set(jobs)
    assert jobs["embeddings"] == 1
    assert "new" in vmmr.load(project.model).classes


@pytest.mark.parametrize(
    ("listed", "asked"), [("gpu:a100:4", ["tuning", "regions"]), ("(null)", [])]
)
def test_tuning_asks_for_a_gpu_unless_the_cluster_has_none(fused, tmp_path, listed, asked):
    (sinfo := tmp_path / "sinfo").write_text(f"#!/bin/sh\necho '{listed}'\n")
    sinfo.chmod(0o755)
    env = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    project = fused.copy(tmp_path / "p")
    project.train("method=coarse_to_fine", "-n", env=env)
    plan = Plan(max(project.cache.glob("plans/*.zip"), key=os.path.getmtime))
    assert [step.stage for step in plan.steps.values() if step.needs.gpus] == asked


def test_coarse_to_fine_finds_a_planted_region(tmp_path):
    """All classes are the same mix of vehicles, and differ only in a badge."""
    project, rng = Project(tmp_path), np.random.default_rng(0)
    settings = "method: coarse_to_fine, backbone.size: 96, cnn.epochs: 8, regions.count: 1"
    (tmp_path / "small.yaml").write_text(f"{{name: gate, {settings}}}")
    x1, y1, x2, y2 = (96 * BADGE).astype(int)
    y, x = np.mgrid[y1:y2, x1:x2] // 4
    for label, badge in {"bars": x % 2, "checks": (x + y) % 2, "stripes": y % 2}.items():
        (project.photos / label).mkdir(parents=True)
        for number in range(40):
            crop = cv2.resize(draw_crop(design(rng.integers(300)), rng, width=160), (96, 96))
            crop[y1:y2, x1:x2] = 60 + 130 * badge[..., None]
            cv2.imwrite(str(project.photos / label / f"{number}.png"), crop)
    outcome = project.train("photos")
    region = vmmr.load(project.model).stored.parts.extractor.views[1]
    middle = (BADGE[:2] + BADGE[2:]) / 2
    assert (region[:2] < middle).all()
    assert (middle < region[2:]).all()
    assert (region[2:] - region[:2]).prod() < 0.35
    assert "Region 1, of level 1" in (project.published / "report.html").read_text()

    # Without test rows, only the photos that the network never saw are scored.
    with (project.published / "predictions.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert 12 <= len(rows) <= 22
    assert f"cross-validated on {len(rows)} held-out training vehicles" in outcome.out
    assert all(row["best_class"] == row["true_label"] == row["path"].split("/")[0] for row in rows)
    dry = project.train("photos", "method=cnn", "-n")
    assert "Turning" in dry.out + dry.err
    assert "Fine-tuning" not in dry.out + dry.err
