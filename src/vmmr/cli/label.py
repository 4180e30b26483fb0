"""`vmmr label`: from raw frames to groups of vehicles that look alike, for a person to name."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

import vmmr
from vmmr.classify.grouping import Whitening, group, usual_groups
from vmmr.cli.batches import checked, in_batches, on_crops
from vmmr.cli.sheets import Found, write_groups
from vmmr.config.settings import Settings
from vmmr.data.boxes import Box
from vmmr.data.listing import photos_under
from vmmr.data.rows import Dataset, Row
from vmmr.data.scan import Crop, load_crops, load_frame
from vmmr.detect.labelling import SURE, prominent
from vmmr.detect.matching import Detections
from vmmr.detect.network import NetworkDetector
from vmmr.errors import DatasetError, SettingsError
from vmmr.extras import NEURAL, require
from vmmr.features.codebook import learn_codebook
from vmmr.files import name_of
from vmmr.methods.choice import coder_of
from vmmr.methods.describer import Describer
from vmmr.methods.method import Coder
from vmmr.recognizer.recognizer import Recognizer
from vmmr.report.progress import warn_of_problems
from vmmr.threads import evenly, usable_cores

Source = tuple[str, str, Box]  # as `load_crops` takes it

_SAMPLED = 2000  # vehicles that give the words and the whitening


class _Finder(NamedTuple):
    detect: Callable[[np.ndarray], Detections]
    least: float


def label_frames(
    frames: Path, model_path: Path | None, out: Path | None, groups: int | None, *, crops: bool
) -> bool:
    """Whether every photo could be read."""
    root = frames.resolve()
    out = out or Path(f"{name_of(frames)}-groups")
    if out.exists() and any(out.iterdir()):
        raise SettingsError(f"{out} exists, and may hold your names. Give another folder as --out.")
    if out.resolve().is_relative_to(root):
        raise SettingsError(f"{out} lies among the frames. Give a folder outside them as --out.")
    if not (photos := photos_under(root)):
        raise DatasetError(f"{frames} holds no photos.")
    model = vmmr.load(model_path) if model_path else None
    finder = None if crops else _finder(model)
    out.mkdir(parents=True, exist_ok=True)
    scan = checked(Dataset([Row(photo, "vehicle", "train") for photo in sorted(photos)], 0, root))
    warn_of_problems(scan.problems)
    sources = _vehicles(scan.crops, finder) if finder else [crop.source for crop in scan.crops]
    if not sources:
        raise DatasetError(f"No vehicle was found in {frames}. If those are crops, give --crops.")
    points, suggested = _describe(sources, model)
    members = group(points, groups or usual_groups(len(sources)))
    write_groups(
        out, [Found(*s, label) for s, label in zip(sources, suggested, strict=True)], members
    )
    print(
        f"Photos: {len(scan.crops)}. Vehicles: {len(sources)}. Groups: {len(members)}.\n"
        f"Look at each picture in {out / 'sheets'}, and write its class in {out / 'names.csv'}.\n"
        f"Then: vmmr train {out}"
    )
    return not scan.problems


def _finder(model: Recognizer | None) -> _Finder:
    if model and model.detector:
        return _Finder(model.detector, max(model.threshold, 0.5))
    require("neural", "Without --crops or a --model that has a detector, finding vehicles", *NEURAL)
    from vmmr.detect.export import export_network

    return _Finder(NetworkDetector(export_network(Settings().detector.network)), SURE)


def _vehicles(frames: list[Crop], finder: _Finder) -> list[Source]:
    def search(some: Sequence[Crop]) -> list[list[Source]]:
        found = (finder.detect(load_frame(each.path, each.photo)) for each in some)
        return [
            [(frame.path, frame.photo, box) for box in prominent(detections.above(finder.least))]
            for frame, detections in zip(some, found, strict=True)
        ]

    return [source for each in in_batches("Finding vehicles", frames, search) for source in each]


def _describe(sources: list[Source], model: Recognizer | None) -> tuple[np.ndarray, list[str]]:
    """Each vehicle as a point, and the model's label for it if that is a known class."""
    classifier, some = model and model.classifier, sources[evenly(len(sources), _SAMPLED)]
    # A model's words were learnt from its own classes, and serve as well for new ones.
    own = classifier if classifier and classifier.settings.method == "llc" else None
    code = own.code if own else _learn_coder(some)
    sampled = on_crops("Encoding", some, code)
    whiten = Whitening.of(np.array(sampled), usable_cores())
    known = dict(zip(some, sampled, strict=True))

    def describe(batch: Sequence[Source]) -> list[tuple[np.ndarray, str]]:
        codes, labels = [], []
        for source, crop in zip(batch, load_crops(batch), strict=True):
            codes.append(known[source] if source in known else code(crop))
            vehicle = None
            if classifier:
                scores = classifier.score(crop, codes[-1] if own else None)
                vehicle = classifier.vehicle(scores, source[2])
            labels.append(vehicle.label if vehicle and vehicle.known else "")
        return list(zip(whiten(np.array(codes)), labels, strict=True))

    points, labels = zip(*in_batches("Comparing the vehicles", sources, describe), strict=True)
    return np.array(points), list(labels)


def _learn_coder(sources: list[Source]) -> Coder:
    settings = Settings()
    describe, book, threads = Describer(settings), settings.codebook, usable_cores()

    def draw(batch: Sequence[Source]) -> list[np.ndarray]:
        rng, found = np.random.default_rng(0), (describe(crop)[0] for crop in load_crops(batch))
        return [rng.permutation(each)[: book.sample // len(sources)].copy() for each in found]

    sample = np.concatenate(in_batches("Describing", sources, draw))
    if not len(sample):
        raise DatasetError("The vehicles are blank: no patch of them has any contrast.")
    options = book.model_dump(include={"words", "mirror", "iterations"})
    return coder_of(settings, learn_codebook(sample, **options, seed=0, threads=threads), None)
