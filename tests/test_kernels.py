"""The cache of compiled kernels, on a copy of the package that has one small kernel more."""

import os
import shutil
import subprocess
import sys

import pytest

from vmmr.source import PACKAGE

KERNEL = """
from vmmr.kernels import kernel
from vmmr.offset import OFFSET

@kernel
def shifted(x):
    return x + OFFSET
"""


@pytest.fixture
def package(tmp_path):
    (folder := tmp_path / "vmmr").mkdir()
    for path in PACKAGE.glob("*.py"):
        shutil.copy(path, folder)
    (folder / "shift.py").write_text(KERNEL)
    (folder / "offset.py").write_text("OFFSET = 1")
    return folder


def call(package, **environment):
    """Its answer in a new process, and whether that said it had to compile."""
    own = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    done = subprocess.run(
        [sys.executable, "-B", "-c", "from vmmr.shift import shifted; print(shifted(1))"],
        cwd=package.parent,
        env=own | environment,
        capture_output=True,
        text=True,
        check=True,
    )
    return int(done.stdout), "Compiling vmmr's kernels" in done.stderr


def test_only_the_first_call_compiles_and_an_edit_in_another_file_is_noticed(package):
    assert [call(package), call(package)] == [(2, True), (2, False)]
    (package / "offset.py").write_text("OFFSET = 100")
    assert call(package) == (101, True)


def test_processors_share_no_file_and_a_damaged_one_is_made_again(package):
    call(package)
    (own,) = package.glob("__pycache__/*")
    content = own.read_bytes()
    assert call(package, NUMBA_CPU_NAME="generic", NUMBA_CPU_FEATURES="") == (2, True)
    assert (len(list(package.glob("__pycache__/*"))), own.read_bytes()) == (2, content)
    own.write_bytes(content[:100])
    assert call(package) == (2, True)
