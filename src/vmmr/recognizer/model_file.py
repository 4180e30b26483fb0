"""model.h5: plain arrays, the settings and a format number. docs/formats.md describes it."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np

from vmmr import store
from vmmr.classify.codes import Linear
from vmmr.classify.decision import Thresholds
from vmmr.classify.held_out import EXTRA_COLUMNS
from vmmr.classify.mlp import Mlps
from vmmr.config.reading import as_values, build
from vmmr.config.settings import Settings
from vmmr.detect.dpm import Dpm
from vmmr.detect.network import Network
from vmmr.errors import ModelError, SettingsError
from vmmr.features.codebook import CELLS, Codebook
from vmmr.methods.llc import code_length
from vmmr.store import Record

FORMAT = 2  # format 1 is the same without a detector


@dataclass(frozen=True)
class Parts:
    """The classifier's."""

    codebook: Codebook
    codebook_key: str  # its name in the cache, for `codebook.reuse`
    svm: Linear
    mlps: Mlps
    thresholds: Thresholds


@dataclass(frozen=True)
class Model:
    settings: Settings
    classes: list[str]
    makes: list[str]  # of each class; empty where the data gave none
    trained_on: np.ndarray  # the `fingerprints` of the training photos
    parts: Parts | None  # None for a detector alone, which has one class
    detector: Dpm | Network | None = None
    detector_key: str | None = None
    model_labelled: bool = False  # whether its training boxes came from a network


def fingerprints(digests: Iterable[str]) -> np.ndarray:
    """The first 64 bits of each photo's digest: enough to know it again, and nothing of it."""
    return np.array([int(digest[:16], 16) for digest in digests], np.uint64)


def write_model(path: Path, model: Model) -> None:
    with store.writing(path) as file:
        file.attrs["format"] = FORMAT
        fields = vars(model) | {"settings": as_values(model.settings.recipe())}
        parts, detector = fields.pop("parts"), fields.pop("detector")
        store.put(file, **fields, **(vars(parts) if parts else {}))
        store.put(file, **{"network" if isinstance(detector, Network) else "dpm": detector})


def read_model(path: str | os.PathLike[str]) -> Model:
    path = Path(path)
    if not path.is_file():
        hint = f" Did you mean {path / 'model.h5'}?" if (path / "model.h5").is_file() else ""
        raise ModelError(f"There is no model file {path}.{hint}")
    try:
        with store.reading(path) as file:
            _check_origin(path, file)
            model = _model_in(file)
        if _is_consistent(model):
            return model
    except PermissionError:
        raise ModelError(f"{path} cannot be read: permission denied.") from None
    except (
        OSError,
        LookupError,
        TypeError,
        ValueError,
        AttributeError,
        RuntimeError,
        SettingsError,
    ):
        pass
    raise ModelError(f"{path} is damaged, incomplete, or no model of vmmr. Copy or train it again.")


def _model_in(file: h5py.File) -> Model:
    def optional(name: str, kind: type[Record]) -> Record | None:
        return store.get(file, name, kind) if name in file else None

    return Model(
        settings=build(store.get(file, "settings", dict)),
        classes=store.get(file, "classes", list),
        makes=store.get(file, "makes", list),
        trained_on=store.get(file, "trained_on", np.ndarray),
        parts=store.get(file, "/", Parts) if "svm" in file else None,
        detector=optional("dpm", Dpm) or optional("network", Network),
        detector_key=optional("detector_key", str),
        model_labelled=bool(optional("model_labelled", bool)),
    )


def _check_origin(path: Path, file: h5py.File) -> None:
    if (number := int(file.attrs["format"])) > FORMAT:
        raise ModelError(
            f"{path} has format {number}, and this vmmr reads up to {FORMAT}. Upgrade vmmr."
        )

    def strays(name: str, link: object) -> bool | None:
        """HDF5 can point into other files, and can promise far more bytes than it holds."""
        if not isinstance(link, h5py.HardLink):
            return True
        item = file[name]
        if not isinstance(item, h5py.Dataset):
            return None
        return bool(item.external or item.is_virtual or item.nbytes > path.stat().st_size) or None

    if not store.is_whole(path) or file.visititems_links(strays):
        raise ValueError


def _is_consistent(model: Model) -> bool:
    detector, parts = model.detector, model.parts
    return (
        len(model.makes) == len(model.classes)
        and (not detector or (detector.is_consistent() and _is_key(model.detector_key)))
        and (_can_classify(model, parts) if parts else bool(detector) and len(model.classes) == 1)
    )


def _is_key(text: str | None) -> bool:
    return re.fullmatch("[0-9a-f]{20}", text or "") is not None


def _can_classify(model: Model, parts: Parts) -> bool:
    """The kernels check no index, so every shape that they rely on is checked here."""
    book = parts.codebook
    words, cells, classes = len(book.words), len(book.centres), len(model.classes)
    columns = classes + EXTRA_COLUMNS
    expected = [
        (book.words, np.uint8, (words, 128)),
        (book.centres, np.uint8, (cells, 128)),
        (book.ranking, np.uint16, (cells, words)),
        (parts.svm.levels, np.uint8, (columns, code_length(model.settings, words))),
        (parts.svm.bias, np.float64, (columns,)),
        (parts.thresholds.typical, np.float64, (classes,)),
    ]
    return (
        all(array.dtype == dtype and array.shape == shape for array, dtype, shape in expected)
        and book.ranking.max() < words <= model.settings.codebook.words
        and cells <= CELLS
        and _is_key(parts.codebook_key)
    )
