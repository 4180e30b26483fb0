"""Turning files and arrays into pictures: uint8, upright, in OpenCV's BGR order.

OpenCV decodes, so a path gives the same pixels as the array that a user reads with `cv2.imread`.
Pillow reads only the header, which OpenCV cannot do without decoding.
"""

import io
import os
import stat
import threading
import warnings
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from PIL import ExifTags, Image

from vmmr.errors import ImageError

MAX_FILE_MB = 200
MAX_MEGAPIXELS = 120
FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "GIF", "TIFF", "BMP", "PPM")
SENSOR_BITS = (8, 10, 12, 14, 16)
_GREY = 1.0  # the spread of chroma, in levels

# OpenCV logs every file that it cannot decode, without its name. An ImageError says it better.
if "OPENCV_LOG_LEVEL" not in os.environ:
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_FATAL)

_warning_filters = threading.Lock()  # They belong to the whole process.


class _Header(NamedTuple):
    format: str | None
    mode: str
    size: tuple[int, int]
    orientation: int | None  # None where it is left to OpenCV.


def as_image(source: str | os.PathLike[str] | np.ndarray) -> np.ndarray:
    """A path's picture, or a view of an array without its alpha: (H, W) or (H, W, 3)."""
    if isinstance(source, str | os.PathLike):
        return read_image(source)
    if not isinstance(source, np.ndarray):
        raise ImageError(f"A picture is a path or a uint8 array, not {type(source).__name__}.")
    if source.dtype != np.uint8:
        raise ImageError(f"The array holds {source.dtype}. Convert it to uint8, from 0 to 255.")
    match source.shape:
        case _ if source.size == 0:
            raise ImageError(f"The array has no pixels: its shape is {source.shape}.")
        case (_, _) | (_, _, 3):
            return source
        case (_, _, 1):
            return source[..., 0]
        case (_, _, 4):
            return source[..., :3]
    raise ImageError(
        f"The array's shape is {source.shape}. "
        "Give one picture as (height, width), or as (height, width, 1, 3 or 4 channels)."
    )


def read_image(path: str | os.PathLike[str]) -> np.ndarray:
    """The picture in a file: (H, W, 3)."""
    return decode(read_bytes(path), os.fspath(path))


def read_bytes(path: str | os.PathLike[str]) -> bytes:
    """A file's content. Pipes and devices are refused, since reading one may never end."""
    file, name = Path(path), os.fspath(path)
    try:
        status = file.stat()
        if not stat.S_ISREG(status.st_mode):
            raise ImageError(f"{name}: not a regular file. Give the path of a photo.")
        _check_file_size(status.st_size, name)
        return file.read_bytes()
    except FileNotFoundError:
        raise ImageError(f"{name}: the file does not exist. Check its path.") from None
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        raise ImageError(f"{name}: the file cannot be read: {cause}.") from None


def decode(data: bytes, name: str) -> np.ndarray:
    """The picture in a file's content: (H, W, 3). An error reads "`name`: reason"."""
    header = _read_header(data, name)
    flags = cv2.IMREAD_COLOR | cv2.IMREAD_ANYDEPTH
    if header.orientation is not None:
        flags |= cv2.IMREAD_IGNORE_ORIENTATION
    return _upright(_eight_bits(_pixels(data, name, flags), name), header.orientation)


def measure(data: bytes, name: str) -> tuple[int, int, bool]:
    """The width and height that `decode` would give, and whether it is grey; or its error."""
    header = _read_header(data, name)
    if header.format == "JPEG":
        # An eighth of the size still reads every coefficient, and shows which side is the longer.
        small = _pixels(data, name, cv2.IMREAD_REDUCED_COLOR_8)
        (rows, columns), (short, long) = small.shape[:2], sorted(header.size)
        if rows != columns or short == long:
            return (
                (long, short, _is_grey(small)) if columns > rows else (short, long, _is_grey(small))
            )
    picture = decode(data, name)
    return picture.shape[1], picture.shape[0], _is_grey(picture)


def _is_grey(picture: np.ndarray) -> bool:
    """Whether it has one hue throughout, as a night camera's has even if it is tinted."""
    step = max(min(picture.shape[:2]) // 32, 1)
    spreads = cv2.meanStdDev(cv2.cvtColor(picture[::step, ::step], cv2.COLOR_BGR2YCrCb))[1]
    return bool(spreads[1:].max() < _GREY)


def _read_header(data: bytes, name: str) -> _Header:
    if not data:
        raise ImageError(f"{name}: the file is empty. Replace or remove it.")
    _check_file_size(len(data), name)
    try:
        with _warning_filters, warnings.catch_warnings(action="ignore"):
            header = _parse_header(data)
    except Image.DecompressionBombError:
        raise _too_many_pixels(name) from None
    except Image.UnidentifiedImageError:
        raise ImageError(
            f"{name}: the file is damaged, or not a picture in a format that vmmr reads. "
            "Save it as JPEG or PNG."
        ) from None
    except Exception:  # Pillow's parsers have no error class in common.
        raise _damaged(name) from None
    if header.size[0] * header.size[1] > MAX_MEGAPIXELS * 10**6:
        raise _too_many_pixels(name)
    if header.mode == "F":  # OpenCV would give up on it as it does on a damaged file.
        raise _unusable_depth(name, "float32")
    if header.format == "PNG" and data.rfind(b"IEND", 0, -4) < 0:
        raise _damaged(name)  # libpng would find out too, but says so on standard error.
    return header


def _parse_header(data: bytes) -> _Header:
    with Image.open(io.BytesIO(data), formats=FORMATS) as image:
        orientation = None
        if image.format in ("WEBP", "AVIF"):  # OpenCV misses some of their orientation tags.
            orientation = image.getexif().get(ExifTags.Base.Orientation, 1)
        return _Header(image.format, image.mode, image.size, orientation)


def _pixels(data: bytes, name: str, flags: int) -> np.ndarray:
    try:
        pixels = cv2.imdecode(np.frombuffer(data, np.uint8), flags)
    except cv2.error:
        raise _damaged(name) from None
    if pixels is None:
        raise _damaged(name)
    return pixels


def _eight_bits(pixels: np.ndarray, name: str) -> np.ndarray:
    if pixels.dtype == np.uint8:
        return pixels
    if pixels.dtype != np.uint16:
        raise _unusable_depth(name, pixels.dtype.name)
    # Thermal and industrial cameras fill only the low bits: the high byte alone would be black.
    used = int(pixels.max()).bit_length()
    depth = next(bits for bits in SENSOR_BITS if bits >= used)
    return (pixels >> (depth - 8)).astype(np.uint8)


def _upright(image: np.ndarray, orientation: int | None) -> np.ndarray:
    if orientation in (5, 6, 7, 8):
        image = image.swapaxes(0, 1)
    if orientation in (2, 3, 6, 7):
        image = image[:, ::-1]
    if orientation in (3, 4, 7, 8):
        image = image[::-1]
    return np.ascontiguousarray(image)


def _check_file_size(size: int, name: str) -> None:
    if size > MAX_FILE_MB * 2**20:
        raise ImageError(f"{name}: the file is over the limit of {MAX_FILE_MB} MB. Scale it down.")


def _too_many_pixels(name: str) -> ImageError:
    return ImageError(
        f"{name}: the picture is over the limit of {MAX_MEGAPIXELS} megapixels. Scale it down."
    )


def _unusable_depth(name: str, dtype: str) -> ImageError:
    return ImageError(f"{name}: its pixels are {dtype}. Save it with 8 or 16 unsigned bits.")


def _damaged(name: str) -> ImageError:
    return ImageError(f"{name}: the file is truncated or damaged. Replace or remove it.")
