import hashlib
import os
import shutil
import subprocess
import sys
import time

import cv2
import numpy as np
import pytest

from vmmr.data import images
from vmmr.data.dataset import read_dataset
from vmmr.data.rows import Dataset, Row
from vmmr.data.scan import load_crops, scan
from vmmr.errors import DatasetError


def photo(path, seed=0):
    pixels = np.random.default_rng(seed).integers(0, 256, (30, 40, 3), dtype=np.uint8)
    cv2.imwrite(str(path), pixels)
    return pixels


def scanned(folder, *rows, threads=1, progress=None):
    """Scans rows of (file name, box), with a memo in the folder."""
    rows = [Row(str(folder / name), "golf", "train", box) for name, box in rows]
    return scan(Dataset(rows, 0, folder), folder / "memo", threads=threads, progress=progress)


@pytest.fixture
def reads(monkeypatch):
    """The names of the files that are read, in order."""
    names, read_bytes = [], images.read_bytes

    def spy(path):
        names.append(path.rpartition(os.sep)[2])
        return read_bytes(path)

    monkeypatch.setattr(images, "read_bytes", spy)
    return names


def test_crops_are_clipped_and_named_by_content(tmp_path, reads):
    photo(tmp_path / "a.bmp")
    shutil.copy(tmp_path / "a.bmp", tmp_path / "b.bmp")
    rows = ("a.bmp", None), ("a.bmp", (-5, 10, 20, 99)), ("b.bmp", (0, 10, 20, 30))
    whole, part, copy = scanned(tmp_path, *rows).crops
    assert (whole.box, whole.boxed) == ((0, 0, 40, 30), False)
    assert (part.box, part.boxed) == ((0, 10, 20, 30), True)
    assert whole.photo == hashlib.sha256((tmp_path / "a.bmp").read_bytes()).hexdigest()[:32]
    assert whole.key != part.key == copy.key
    assert reads == ["a.bmp", "b.bmp"]


def test_unusable_rows_are_listed_and_left_out(tmp_path):
    photo(tmp_path / "a.jpg")
    (tmp_path / "cut.jpg").write_bytes((tmp_path / "a.jpg").read_bytes()[:-100])
    rows = ("a.jpg", None), ("a.jpg", (50, 0, 60, 9)), ("cut.jpg", None), ("gone.jpg", None)
    result = scanned(tmp_path, *rows)
    assert len(result.crops) == 1
    assert [(path, reason.split(".")[0]) for path, reason in result.problems] == [
        (f"{tmp_path}/a.jpg", "the box (50, 0, 60, 9) covers no pixel of the 40 x 30 picture"),
        (f"{tmp_path}/cut.jpg", "the file is truncated or damaged"),
        (f"{tmp_path}/gone.jpg", "the file does not exist"),
    ]
    assert scanned(tmp_path, *rows) == result


def test_no_usable_row_is_an_error(tmp_path):
    with pytest.raises(DatasetError, match=r"gone\.jpg: the file does not exist"):
        scanned(tmp_path, ("gone.jpg", None))


def test_threads_keep_the_order_and_report_progress(tmp_path):
    rows, calls = [(f"{seed}.bmp", None) for seed in range(40)], []
    for seed, (name, _) in enumerate(rows):
        photo(tmp_path / name, seed)
    result = scanned(tmp_path, *rows, threads=2, progress=lambda *call: calls.append(call))
    (tmp_path / "memo").unlink()
    assert result == scanned(tmp_path, *rows)
    assert calls == [(32, 40), (40, 40)]


def test_only_changed_files_are_read_again(tmp_path, reads):
    rows = [(name, None) for name in ("kept.bmp", "swapped.bmp", "touched.bmp")]
    for name, _ in rows:
        photo(tmp_path / name)
    before, times = scanned(tmp_path, *rows).crops, (tmp_path / "swapped.bmp").stat()
    time.sleep(0.02)  # The file system's clock ticks every few milliseconds.
    photo(tmp_path / "swapped.bmp", seed=1)
    os.utime(tmp_path / "swapped.bmp", ns=(times.st_atime_ns, times.st_mtime_ns))
    (tmp_path / "touched.bmp").touch()
    reads.clear()
    after = scanned(tmp_path, *rows).crops
    assert reads == ["swapped.bmp", "touched.bmp"]
    assert [a.key == b.key for a, b in zip(before, after, strict=True)] == [True, False, True]


def test_a_warm_scan_loads_no_decoder_and_leaves_the_memo_alone(tmp_path):
    photo(tmp_path / "a.bmp")
    (tmp_path / "empty.jpg").touch()
    (tmp_path / "a.csv").write_text("path,label\na.bmp,golf\nempty.jpg,golf\n")
    scan(read_dataset(tmp_path / "a.csv"), tmp_path / "memo", threads=1)
    inode = (tmp_path / "memo").stat().st_ino
    script = """
import pathlib, sys
from vmmr.data.dataset import read_dataset
from vmmr.data.scan import scan
scan(read_dataset(pathlib.Path("a.csv")), pathlib.Path("memo"), threads=2)
assert not {"cv2", "PIL", "numba"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert (tmp_path / "memo").stat().st_ino == inode


@pytest.mark.parametrize(
    "damage",
    [lambda memo: b"", lambda memo: memo[:-9], lambda memo: memo.replace(b",40,30,", b",41,30,")],
)
def test_a_damaged_memo_is_rebuilt(tmp_path, damage):
    photo(tmp_path / "a.bmp")
    result, sound = scanned(tmp_path, ("a.bmp", None)), (tmp_path / "memo").read_bytes()
    assert damage(sound) != sound
    (tmp_path / "memo").write_bytes(damage(sound))
    assert scanned(tmp_path, ("a.bmp", None)) == result
    assert (tmp_path / "memo").read_bytes() == sound


def test_load_crops_reads_a_frame_once(tmp_path, reads):
    pixels = photo(tmp_path / "a.bmp")
    crops = scanned(tmp_path, ("a.bmp", (1, 2, 11, 22)), ("a.bmp", None)).crops
    reads.clear()
    part, whole = load_crops([(crop.path, crop.photo, crop.box) for crop in crops])
    assert np.array_equal(part, pixels[2:22, 1:11])
    assert np.array_equal(whole, pixels)
    assert reads == ["a.bmp"]


@pytest.mark.parametrize("change", [lambda path: path.unlink(), lambda path: photo(path, seed=1)])
def test_load_crops_notices_a_change_since_the_scan(tmp_path, change):
    photo(tmp_path / "a.bmp")
    (crop,) = scanned(tmp_path, ("a.bmp", None)).crops
    change(tmp_path / "a.bmp")
    with pytest.raises(DatasetError, match=r"changed during the run\. Run again"):
        list(load_crops([(crop.path, crop.photo, crop.box)]))


def test_boxes_refer_to_the_upright_picture(shared):
    files = sorted((shared / "formats" / "exif").glob("*.jpg"))
    dataset = Dataset([Row(str(f), "a", "train", (1500, 0, 9999, 300)) for f in files], 0, shared)
    assert [crop.box for crop in scan(dataset, None, threads=1).crops] == [(1500, 0, 1800, 300)] * 8
