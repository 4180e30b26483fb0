"""What each `method` is made of: a coder from a crop to bytes, and a scorer of those."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from vmmr.classify.balance import stretch
from vmmr.classify.codes import Linear, padded
from vmmr.classify.forest import Forest
from vmmr.classify.held_out import EXTRA_COLUMNS
from vmmr.config.settings import Settings
from vmmr.features.codebook import Codebook
from vmmr.methods.bow import WordCounter
from vmmr.methods.embedding import Embedder, Extractor
from vmmr.methods.exemplar_lda import DualLayer
from vmmr.methods.hog_code import HogCoder
from vmmr.methods.llc import Described, Describer, Encoder

Coder = Callable[[np.ndarray], np.ndarray]


def code_widths(
    settings: Settings, codebook: Codebook | None, extractor: Extractor | None
) -> list[int]:
    """Of the code's one or two halves."""
    own = [padded(settings.features(len(codebook.words) if codebook else None))]
    return (own if codebook or not extractor else []) + (extractor.widths if extractor else [])


def encoder_of(settings: Settings, codebook: Codebook) -> Callable[[Described], np.ndarray]:
    return (WordCounter if settings.method == "bow" else Encoder)(settings, codebook)


def coder_of(settings: Settings, codebook: Codebook | None, extractor: Extractor | None) -> Coder:
    """The methods that have neither a codebook nor an extractor work on HOG."""
    coders: list[Coder] = []
    if codebook:
        describe, encode = Describer(settings), encoder_of(settings, codebook)
        coders.append(lambda crop: encode(describe(crop)))
    if extractor:
        coders.append(Embedder(extractor))
    if len(coders) == 2:
        return lambda crop: np.concatenate([code(crop) for code in coders])
    return coders[0] if coders else HogCoder(settings)


@dataclass(frozen=True)
class Scorer:
    """From (n, d) codes to (n, C + 3) scores.

    Where a method scores the classes in its own way, `svm` has only the last three columns.
    """

    svm: Linear
    second_svm: Linear | None  # of the code's second half; the two scores add up
    lda: DualLayer | None
    forest: Forest | None
    gains: np.ndarray | None  # (C,) by which that method's scores favour rare classes

    def __call__(self, codes: np.ndarray) -> np.ndarray:
        if self.second_svm:
            first, second = map(np.ascontiguousarray, np.hsplit(codes, self.svm.levels.shape[1:]))
            return self.svm(first) + self.second_svm(second)
        if not (own := self.lda or self.forest) or self.gains is None:
            return self.svm(codes)
        scores = np.concatenate([own(codes), self.svm(codes)], axis=1)
        stretch(scores, self.gains)
        return scores

    def fits(self, classes: int, widths: list[int]) -> bool:
        """Whether it is safe to call, on codes with halves of these widths."""
        own, svms = self.lda or self.forest, filter(None, (self.svm, self.second_svm))
        columns = EXTRA_COLUMNS + (0 if own else classes)
        shapes = [(svm.levels.dtype, svm.levels.shape, svm.bias.shape) for svm in svms]
        return shapes == [(np.uint8, (columns, width), (columns,)) for width in widths] and (
            not own or (own.fits(classes, sum(widths)) and np.shape(self.gains) == (classes,))  # type: ignore[arg-type]
        )
