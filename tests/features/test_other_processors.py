import os
import subprocess
import sys

import llvmlite.binding
import pytest

SCRIPT = """
import zlib
import numpy as np
from tests.detect.made import random_filters
from vmmr.classify.codes import products
from vmmr.config.settings import Settings
from vmmr.data.clutter import draw_clutter
from vmmr.detect.pyramid import PAD
from vmmr.detect.scoring import NEVER, Bank, promising
from vmmr.features.codebook import learn_codebook
from vmmr.features.hog import hog_planes
from vmmr.methods.llc import Encoder
from vmmr.methods.describer import Describer

described = Describer(Settings())(draw_clutter(5))
codebook = learn_codebook(described[0], words=100, mirror=True, iterations=2, seed=0)
code = Encoder(Settings(), codebook)(described)[None]
print(zlib.crc32(described[0]), zlib.crc32(codebook.words), zlib.crc32(code), products(code, code))

planes = hog_planes(draw_clutter(5), 8, 4.0, PAD, PAD + 8)
bank = Bank.of(random_filters(np.random.default_rng(0)))
roots = promising(planes, 15, bank, np.full((2, 3), NEVER))[1]
print(zlib.crc32(planes), zlib.crc32(roots), len(roots))
"""


def computed(**processor):
    """All share one cache of compiled code, as the nodes of a cluster do."""
    return subprocess.check_output([sys.executable, "-c", SCRIPT], env=os.environ | processor)


def test_kernels_give_the_same_bytes_without_avx2():
    assert computed(NUMBA_CPU_NAME="generic", NUMBA_CPU_FEATURES="") == computed()


@pytest.mark.slow
def test_kernels_give_the_same_bytes_with_avx2_alone():
    if not llvmlite.binding.get_host_cpu_features().get("avx2"):
        pytest.skip("this processor has no AVX2")
    assert computed(NUMBA_CPU_NAME="haswell", NUMBA_CPU_FEATURES="+avx2") == computed()
