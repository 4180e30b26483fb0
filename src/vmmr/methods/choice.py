"""From the setting `method` to its file, and to the code that it makes of a crop."""

import importlib

import numpy as np

from vmmr.classify.codes import padded
from vmmr.config.settings import Settings
from vmmr.features.codebook import Codebook
from vmmr.methods.describer import Describer
from vmmr.methods.embedding import Embedder, Extractor
from vmmr.methods.method import Coder, Method


def method_of(settings: Settings) -> Method:
    return importlib.import_module(f"vmmr.methods.{settings.method}").METHOD


def coder_of(settings: Settings, codebook: Codebook | None, extractor: Extractor | None) -> Coder:
    method, coders = method_of(settings), list[Coder]()
    if method.coder:
        coders.append(method.coder(settings))
    if method.encoder and codebook:
        describe, encode = Describer(settings), method.encoder(settings, codebook)
        coders.append(lambda crop: encode(describe(crop)))
    if extractor:
        coders.append(Embedder(extractor))
    return lambda crop: np.concatenate([code(crop) for code in coders])


def code_widths(
    settings: Settings, codebook: Codebook | None, extractor: Extractor | None
) -> list[int]:
    """Of the code's one or two halves."""
    method, widths = method_of(settings), []
    if method.coder or method.encoder:
        widths.append(padded(method.features(settings, len(codebook.words) if codebook else 0)))
    return widths + (extractor.widths if extractor else [])
