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
from vmmr.methods.exemplar_lda import DualLayer
from vmmr.methods.hog_code import HogCoder
from vmmr.methods.llc import Described, Describer, Encoder


def code_length(settings: Settings, codebook: Codebook | None) -> int:
    return padded(settings.features(len(codebook.words) if codebook else None))


def encoder_of(settings: Settings, codebook: Codebook) -> Callable[[Described], np.ndarray]:
    return (WordCounter if settings.method == "bow" else Encoder)(settings, codebook)


def coder_of(settings: Settings, codebook: Codebook | None) -> Callable[[np.ndarray], np.ndarray]:
    """The methods that have no codebook work on HOG."""
    if codebook is None:
        return HogCoder(settings)
    describe, encode = Describer(settings), encoder_of(settings, codebook)
    return lambda crop: encode(describe(crop))


@dataclass(frozen=True)
class Scorer:
    """From (n, d) codes to (n, C + 3) scores.

    Where a method scores the classes in its own way, `svm` has only the last three columns.
    """

    svm: Linear
    lda: DualLayer | None
    forest: Forest | None
    gains: np.ndarray | None  # (C,) by which that method's scores favour rare classes

    def __call__(self, codes: np.ndarray) -> np.ndarray:
        if not (own := self.lda or self.forest) or self.gains is None:
            return self.svm(codes)
        scores = np.concatenate([own(codes), self.svm(codes)], axis=1)
        stretch(scores, self.gains)
        return scores

    def fits(self, classes: int, width: int) -> bool:
        """Whether it is safe to call, on codes of this width."""
        own, svm = self.lda or self.forest, self.svm
        columns = EXTRA_COLUMNS + (0 if own else classes)
        return (
            (svm.levels.dtype, svm.levels.shape, svm.bias.shape)
            == (np.uint8, (columns, width), (columns,))
            and (not own or (own.fits(classes, width) and np.shape(self.gains) == (classes,)))  # type: ignore[arg-type]
        )
