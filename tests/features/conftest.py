import cv2
import numpy as np
import pytest

from vmmr.data.demo import design, draw_crop
from vmmr.features.codebook import learn_codebook
from vmmr.features.dense_sift import DenseSift


@pytest.fixture(scope="session")
def descriptors():
    """About 40,000 descriptors of drawn vehicles, in a random order."""
    rng, sift = np.random.default_rng(0), DenseSift(5, (4, 6), True, 0.005, "native")
    crops = (draw_crop(design(number), rng, width=200) for number in range(24))
    found = np.concatenate([sift.describe(cv2.cvtColor(c, cv2.COLOR_BGR2GRAY)) for c in crops])
    return rng.permutation(found[found.any(axis=1)])


@pytest.fixture(scope="session")
def codebook(descriptors):
    return learn_codebook(descriptors[1000:], words=1000, mirror=True, iterations=6, seed=0)
