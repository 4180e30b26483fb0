import numpy as np
import pytest


@pytest.fixture(scope="session")
def make_codes():
    """Codes of classes that share a common look, as vehicles do, each with a look of its own."""

    def make(targets, *, seed=0, noise=1.0, width=1024):
        looks = np.random.default_rng(99).normal(size=(400, width))
        rng = np.random.default_rng(seed)
        targets = np.asarray(targets)
        own = looks[targets] + 1.5 * looks[-2] * (targets >= 0)[:, None]
        values = np.maximum(own + noise * rng.normal(size=own.shape) * 1.5, 0)
        return np.rint(values * 63 / values.max(axis=1, keepdims=True)).astype(np.uint8)

    return make
