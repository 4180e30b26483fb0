"""Made clips: still frames that are moved past the view, with blur and noise."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import av
import cv2
import numpy as np

RATE = 25


def passing(
    picture: np.ndarray, size: tuple[int, int], frames: int, rng: np.random.Generator
) -> Iterator[np.ndarray]:
    """From outside one side of a view of this size to outside the other, growing on the way."""
    (height, width), sideways = picture.shape[:2], rng.random() < 0.5
    axis, sign, lane = int(not sideways), rng.choice([-1, 1]), rng.uniform(-0.05, 0.05)
    reach = (size[axis] + (width, height)[axis]) / 2
    noise = rng.normal(0, 4, (size[1] + 32, size[0] + 32, 1)).astype(np.int16).repeat(3, axis=2)
    for progress in np.linspace(-1, 1, frames):
        scale, middle = 0.9 + 0.1 * progress, np.multiply(size, 0.5 + lane)
        middle[axis] = size[axis] / 2 + sign * progress * reach
        shift = middle - scale * np.array([width, height]) / 2
        matrix = np.column_stack([scale * np.eye(2), shift])
        frame = cv2.warpAffine(picture, matrix, size, borderValue=(105, 105, 105))
        smear = int(rng.integers(1, 8))
        frame, (y, x) = (
            cv2.blur(frame, (smear, 1) if sideways else (1, smear)),
            rng.integers(32, size=2),
        )
        yield cv2.add(frame, noise[y : y + size[1], x : x + size[0]], dtype=cv2.CV_8U)


def write_clip(path: Path, frames: Iterable[np.ndarray], rate: int = RATE) -> Path:
    """As H.264."""
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", rate, {"preset": "superfast", "crf": "25"})
        for number, frame in enumerate(frames):
            if not number:
                stream.codec_context.height, stream.codec_context.width = frame.shape[:2]
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, "bgr24")))
        container.mux(stream.encode())
    return path
