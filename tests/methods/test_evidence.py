import cv2
import numpy as np
import pytest

from vmmr.methods.describer import Describer
from vmmr.methods.llc import Encoder


@pytest.mark.parametrize("change", [{}, {"pyramid": ("1x1", "2x3"), "overlap": False}])
def test_the_evidence_adds_up_to_the_score(trained, model, change):
    parts, settings = model.stored.parts, model.settings
    settings = settings.model_copy(update={"encoding": settings.encoding.model_copy(update=change)})
    crop = cv2.imread(str(trained.photos / "00013.jpg"))
    crop[:, 100:] = 128
    encoder, described = Encoder(settings, parts.codebook), Describer(settings)(crop)
    code = encoder(described).astype(float)
    weights = parts.scorer.svm.weights(1)[: len(code)]
    heat = encoder.evidence(described, weights)
    assert heat.sum() == pytest.approx(weights @ code / np.linalg.norm(code), rel=1e-4)
    assert heat[:, :10].any()
    assert not heat[:, 14:].any()
