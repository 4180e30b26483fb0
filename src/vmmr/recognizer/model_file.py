"""model.h5: plain arrays, the settings and a format number. docs/formats.md describes it."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np

from vmmr import store
from vmmr.classify.decision import Thresholds
from vmmr.classify.mlp import Mlps
from vmmr.config.reading import RETIRED, as_values, build
from vmmr.config.settings import Settings
from vmmr.detect.dpm import Dpm
from vmmr.detect.network import Network
from vmmr.errors import ModelError, SettingsError
from vmmr.features.codebook import CELLS, Codebook
from vmmr.methods.choice import code_widths, method_of
from vmmr.methods.embedding import Extractor
from vmmr.methods.scorer import Scorer

FORMAT = 3  # each earlier format is this one with fewer parts, and other settings


@dataclass(frozen=True)
class Parts:
    """The classifier's."""

    codebook: Codebook | None
    codebook_key: str | None  # its name in the cache, for `codebook.reuse`
    extractor: Extractor | None
    extractor_key: str | None
    scorer: Scorer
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
    types: "Model | None" = None  # the classifier of `types.dataset`


def fingerprints(digests: Iterable[str]) -> np.ndarray:
    """The first 64 bits of each photo's digest: enough to know it again, and nothing of it."""
    return np.array([int(digest[:16], 16) for digest in digests], np.uint64)


def write_model(path: Path, model: Model) -> None:
    with store.writing(path) as file:
        file.attrs["format"] = FORMAT
        _put_model(file, model)


def _put_model(group: h5py.Group, model: Model) -> None:
    parts, detector = model.parts, model.detector
    fields: dict[str, object] = dict.fromkeys(("parts", "detector", "types"))  # stored otherwise
    fields["settings"] = as_values(model.settings.recipe())
    fields["network" if isinstance(detector, Network) else "dpm"] = detector
    if parts:
        fields |= vars(parts) | parts.scorer.by_name(method_of(model.settings)) | {"scorer": None}
    store.put(group, **vars(model) | fields)
    if model.types:
        _put_model(group.create_group("types"), model.types)


def read_model(path: str | os.PathLike[str]) -> Model:
    path = Path(path)
    if not path.is_file():
        hint = f" Did you mean {path / 'model.h5'}?" if (path / "model.h5").is_file() else ""
        raise ModelError(f"There is no model file {path}.{hint}")
    try:
        # Through a Python file, or HDF5 would refuse one that the caller has open too.
        with path.open("rb") as stream, h5py.File(stream) as file:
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


def _model_in(file: h5py.Group) -> Model:
    values = store.get(file, "settings", dict)
    settings, parts = build({key: values[key] for key in values if key not in RETIRED}), None
    if "svm" in file:
        parts = Parts(
            codebook=store.optional(file, "codebook", Codebook),
            codebook_key=store.optional(file, "codebook_key", str),
            extractor=store.optional(file, "extractor", Extractor),
            extractor_key=store.optional(file, "extractor_key", str),
            scorer=Scorer.stored_in(file, method_of(settings)),
            mlps=store.get(file, "mlps", Mlps),
            thresholds=store.get(file, "thresholds", Thresholds),
        )
    return Model(
        settings=settings,
        classes=store.get(file, "classes", list),
        makes=store.get(file, "makes", list),
        trained_on=store.get(file, "trained_on", np.ndarray),
        parts=parts,
        detector=store.optional(file, "dpm", Dpm) or store.optional(file, "network", Network),
        detector_key=store.optional(file, "detector_key", str),
        model_labelled=bool(store.optional(file, "model_labelled", bool)),
        types=_model_in(file["types"]) if "types" in file else None,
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
        and (not model.types or (bool(model.types.parts) and _is_consistent(model.types)))
    )


def _is_key(text: str | None) -> bool:
    return re.fullmatch("[0-9a-f]{20}", text or "") is not None


def _can_classify(model: Model, parts: Parts) -> bool:
    """The kernels check no index, so every shape that they rely on is checked here."""
    book, extractor, settings = parts.codebook, parts.extractor, model.settings
    typical, classes = parts.thresholds.typical, len(model.classes)
    if (
        (settings.uses_words, settings.uses_backbone) != (bool(book), bool(extractor))
        or (typical.dtype, typical.shape) != (np.float64, (classes,))
        or (extractor and not (extractor.is_consistent() and _is_key(parts.extractor_key)))
    ):
        return False
    if book:
        words, cells = len(book.words), len(book.centres)
        expected = [
            (book.words, np.uint8, (words, 128)),
            (book.centres, np.uint8, (cells, 128)),
            (book.ranking, np.uint16, (cells, words)),
        ]
        if not (
            all(array.dtype == dtype and array.shape == shape for array, dtype, shape in expected)
            and book.ranking.max() < words <= settings.codebook.words
            and cells <= CELLS
            and _is_key(parts.codebook_key)
        ):
            return False
    return parts.scorer.fits(classes, code_widths(settings, book, extractor))
