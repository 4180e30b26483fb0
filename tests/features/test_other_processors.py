import os
import subprocess
import sys

SCRIPT = """
import zlib
import numpy as np
from vmmr.classify.codes import products
from vmmr.config.settings import Settings
from vmmr.data.clutter import draw_clutter
from vmmr.features.codebook import learn_codebook
from vmmr.methods.llc import Describer, Encoder

described = Describer(Settings())(draw_clutter(5))
codebook = learn_codebook(described[0], words=100, mirror=True, iterations=2, seed=0)
code = Encoder(Settings(), codebook)(described)[None]
print(zlib.crc32(described[0]), zlib.crc32(codebook.words), zlib.crc32(code), products(code, code))
"""


def test_kernels_give_the_same_bytes_without_avx2():
    """Both share one cache of compiled code, as the nodes of a cluster do."""
    generic = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}
    outputs = [
        subprocess.check_output([sys.executable, "-c", SCRIPT], env=os.environ | extra)
        for extra in (generic, {})
    ]
    assert outputs[0] == outputs[1]
