import io
import os
import struct
import zlib
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps, features

from vmmr.data import images
from vmmr.data.images import as_image, decode, measure, read_bytes, read_image
from vmmr.data.listing import photos_under
from vmmr.errors import ImageError

PICTURE = np.random.default_rng(0).integers(0, 256, (24, 40, 3), dtype=np.uint8)
AVIF = pytest.param("AVIF", marks=pytest.mark.skipif(not features.check("avif"), reason="no AVIF"))


def encoded(pixels, suffix):
    return cv2.imencode(suffix, pixels)[1].tobytes()


def tagged(pixels, kind, orientation):
    exif, file = Image.Exif(), io.BytesIO()
    exif[0x0112] = orientation
    Image.fromarray(pixels).save(file, kind, exif=exif)
    return file.getvalue()


def by_pillow(data):
    upright = ImageOps.exif_transpose(Image.open(io.BytesIO(data)))
    return np.asarray(upright.convert("RGB"))[..., ::-1]


def distance(a, b):
    assert a.shape == b.shape
    return np.abs(a.astype(int) - b).mean()


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".webp", ".tiff", ".bmp", ".ppm"])
def test_an_ordinary_file_equals_imread(tmp_path, suffix):
    file = tmp_path / f"a{suffix}"
    file.write_bytes(encoded(PICTURE, suffix))
    assert np.array_equal(as_image(file), cv2.imread(str(file)))


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", AVIF])
def test_every_orientation_comes_out_upright(kind):
    grey = np.dstack([PICTURE[..., 0]] * 3)  # Decoders differ in how they spread colour.
    for orientation in range(1, 9):
        data = tagged(grey, kind, orientation)
        assert distance(decode(data, "a"), by_pillow(data)) < 2


@given(st.integers(1, 26), st.integers(1, 26), st.sampled_from([1, 3, 6, 8]))
def test_measure_gives_the_upright_size(width, height, orientation):
    data = tagged(np.zeros((height, width, 3), np.uint8), "JPEG", orientation)
    assert measure(data, "a")[:2] == ((height, width) if orientation > 4 else (width, height))


@pytest.mark.parametrize("bits", [8, 10, 12, 14, 16])
@pytest.mark.parametrize("suffix", [".png", ".tiff"])
def test_deep_pixels_are_scaled_by_the_bits_in_use(suffix, bits):
    deep = PICTURE.astype(np.uint16) << (bits - 8)
    assert np.array_equal(decode(encoded(deep, suffix), "a"), PICTURE)


def test_published_samples_agree_with_pillow(shared):
    files = sorted(map(Path, photos_under(shared / "formats")))
    assert len(files) > 70
    for file in files:
        data, image = file.read_bytes(), read_image(file)
        assert measure(data, file.name)[:2] == image.shape[1::-1], file
        if (reference := Image.open(io.BytesIO(data))).mode.startswith("I"):  # 16-bit grey
            assert np.corrcoef(image[..., 0].flat, np.ravel(reference))[0, 1] > 0.999, file
        else:
            assert distance(image, by_pillow(data)) < 1, file


@pytest.mark.parametrize("read", [decode, measure])
@pytest.mark.parametrize("suffix", [".jpg", ".png", ".webp", ".tiff", ".bmp", ".ppm", ".gif"])
def test_a_truncated_file_is_refused_quietly(capfd, recwarn, read, suffix):
    data = encoded(PICTURE, suffix)
    for length in (5, 30, len(data) // 2, len(data) - 20):
        with pytest.raises(ImageError, match=r"^gate: .*damaged"):
            read(data[:length], "gate")
    assert capfd.readouterr().err == ""
    assert not recwarn


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", "is empty"),
        (b"<html>Not found</html>", "not a picture"),
        (encoded(np.ones((4, 4), np.float32), ".tiff"), "pixels are float32"),
    ],
    ids=["empty", "html", "float"],
)
def test_what_is_no_photo_is_refused(data, reason):
    with pytest.raises(ImageError, match=reason):
        decode(data, "a.jpg")


@pytest.mark.parametrize("side", [11_000, 60_000])
def test_a_huge_picture_is_refused_by_its_header(side):
    png = encoded(PICTURE, ".png")
    header = b"IHDR" + struct.pack(">II", side, side) + png[24:29]
    with pytest.raises(ImageError, match="limit of 120 megapixels"):
        decode(png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:], "a.png")


def test_read_bytes_says_why_it_cannot(tmp_path, monkeypatch):
    monkeypatch.setattr(images, "MAX_FILE_MB", 1)
    (tmp_path / "big.jpg").write_bytes(bytes(2**20 + 1))
    os.mkfifo(tmp_path / "pipe.jpg")
    for name, reason in [
        ("gone.jpg", "does not exist"),
        ("big.jpg", "limit of 1 MB"),
        ("big.jpg/a.jpg", "cannot be read: Not a directory"),
        ("pipe.jpg", "not a regular file"),
    ]:
        with pytest.raises(ImageError, match=f"{name}: .*{reason}"):
            read_bytes(tmp_path / name)


@pytest.mark.parametrize(("channels", "kept"), [((), ()), ((1,), ()), ((3,), (3,)), ((4,), (3,))])
def test_arrays_are_not_copied(channels, kept):
    array = np.zeros((5, 7, *channels), np.uint8)
    assert as_image(array).shape == (5, 7, *kept)
    assert np.shares_memory(as_image(array), array)


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        (None, "not NoneType"),
        (PICTURE / 255, "holds float64"),
        (PICTURE[:0], "no pixels"),
        (PICTURE[None], r"shape is \(1, 24, 40, 3\)"),
        (PICTURE.transpose(2, 0, 1), r"shape is \(3, 24, 40\)"),
    ],
)
def test_other_sources_are_refused(source, reason):
    with pytest.raises(ImageError, match=reason):
        as_image(source)


def test_listing_skips_litter_and_follows_links_without_looping(tmp_path):
    litter = ["._a.jpg", ".cache/a.jpg", "__MACOSX/a.jpg", "b/@eaDir/a.jpg", "Thumbs.db", "a.txt"]
    for name in ["z.JPG", "b/é [1].png", "../elsewhere/c.webp", *litter]:
        (tmp_path / "root" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "root" / name).touch()
    root = tmp_path / "root"
    (root / "linked").symlink_to(tmp_path / "elsewhere")
    (root / "linked" / "back").symlink_to(root)
    (root / "b" / "up").symlink_to(tmp_path)
    (root / "self").symlink_to(root / "self")
    assert sorted(map(Path, photos_under(root))) == [
        root / "b/é [1].png",
        root / "linked/c.webp",
        root / "z.JPG",
    ]
