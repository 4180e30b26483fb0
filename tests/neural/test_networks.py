"""Loading, pooling, tuning and exporting, on tiny networks."""

import numpy as np
import pytest

from vmmr.data.demo import design, draw_crop
from vmmr.errors import SettingsError
from vmmr.features.preprocess import WHOLE_VIEW
from vmmr.features.runtime import Session
from vmmr.methods.embedding import view_pixels

pytestmark = pytest.mark.neural

SIZE = 96
CROPS = [draw_crop(design(40 * (n % 2)), np.random.default_rng(n), width=120) for n in range(24)]
SAMPLES = [view_pixels(crop, WHOLE_VIEW[None], SIZE) for crop in CROPS]


@pytest.mark.parametrize("kind", ["test_resnet", "test_vit", "dino", "resnet", "alexnet"])
def test_onnx_agrees_with_torch(tiny, kind):
    import torch

    from vmmr.neural.backbone import load_backbone
    from vmmr.neural.export import to_onnx
    from vmmr.neural.pooling import Features, Pairs

    backbone, pixels = load_backbone(tiny / kind, SIZE), list(map(torch.from_numpy, SAMPLES))
    with torch.no_grad():
        features = Features([backbone], Pairs((backbone(each)[1] for each in pixels[:8]), 8))
        (expected,) = features(pixels[-1])
    (found,) = Session(to_onnx(features, SAMPLES[0].shape))(SAMPLES[-1])
    np.testing.assert_allclose(found, expected, atol=1e-3)


def test_pairs_are_those_of_plain_numpy():
    import torch

    from vmmr.neural.pooling import Pairs

    maps = np.random.default_rng(0).normal(size=(20, 1, 3, 4, 6)).astype(np.float32) * [
        *range(1, 7)
    ]
    pairs = Pairs(map(torch.from_numpy, maps), 4)
    variances, axes = np.linalg.eigh(np.cov(maps.reshape(-1, 6).T, bias=True))
    z = (maps[0].reshape(-1, 6) - maps.mean(axis=(0, 1, 2, 3))) @ (axes / variances**0.25)[:, 2:]
    z /= np.linalg.norm(z, axis=1, keepdims=True)
    fading = np.outer(*(np.sin(np.pi * (np.arange(n) + 0.5) / n) for n in (3, 4))).ravel()
    weights = fading**0.5 / ((z @ z.T) ** 2).sum(axis=1)
    expected = np.einsum("p,pi,pj->ij", weights, z, z)[np.triu_indices(4, 1)]
    found = pairs(torch.from_numpy(maps[0]).float())
    np.testing.assert_allclose(found.abs(), np.abs(expected), atol=1e-4)  # an axis has either sign


def test_narrow_weights_are_kept_only_where_they_agree(tiny):
    import torch

    from vmmr.neural.backbone import load_backbone
    from vmmr.neural.export import quantised, to_onnx
    from vmmr.neural.pooling import Features

    backbone = load_backbone(tiny / "dino", SIZE)
    graph = to_onnx(Features([backbone], None), SAMPLES[0].shape)
    assert len(quantised(graph, SAMPLES, real=False)) < len(graph)
    with torch.no_grad():  # one channel that dwarfs the others, and that nothing reads
        for layer in backbone.body.encoder.layer:
            layer.norm1.bias[0] = 1e4
            for linear in layer.attention.modules():
                if isinstance(linear, torch.nn.Linear):
                    linear.weight[:, 0] = 0
    graph = to_onnx(Features([backbone], None), SAMPLES[0].shape)
    assert quantised(graph, SAMPLES, real=False) is None


@pytest.mark.parametrize("kind", ["test_resnet", "alexnet"])
def test_tuning_draws_the_classes_apart(tiny, kind):
    import torch

    from vmmr.neural.backbone import load_backbone
    from vmmr.neural.tuning import fine_tune, packed

    def contrast(backbone):
        with torch.no_grad():
            found = backbone(torch.from_numpy(np.concatenate(SAMPLES)))[0].numpy()
        return np.linalg.norm(found[::2].mean(axis=0) - found[1::2].mean(axis=0))

    start, pictures = load_backbone(tiny / kind, SIZE), [packed(c, WHOLE_VIEW, SIZE) for c in CROPS]
    before, options = contrast(start), {"rate": None, "jitter": 0, "seed": 0, "threads": 1}
    tuned = fine_tune(start, pictures, np.arange(24) % 2, size=SIZE, epochs=10, **options)
    assert contrast(tuned) > 2 * before
    assert contrast(start) == before


def test_what_is_no_backbone_is_named(tiny, tmp_path):
    from vmmr.neural.backbone import load_backbone
    from vmmr.neural.weights import files_of

    with pytest.raises(SettingsError, match="has no weights"):
        files_of(str(tmp_path))
    with pytest.raises(SettingsError, match="is no folder and cannot be downloaded"):
        files_of(str(tmp_path / "missing"))
    (tmp_path / "model.safetensors").write_bytes(b"cut short")
    (tmp_path / "config.json").write_bytes((tiny / "dino" / "config.json").read_bytes())
    with pytest.raises(SettingsError, match="no network for pictures of 96 pixels"):
        load_backbone(tmp_path, SIZE)
