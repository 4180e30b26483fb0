"""What a method is: a way from a crop to its code, and perhaps its own scorer of the classes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from vmmr.classify.codes import Codes
from vmmr.classify.first_stage import Fits, Fitted
from vmmr.config.settings import Settings
from vmmr.features.background import Background
from vmmr.features.codebook import Codebook
from vmmr.methods.describer import Described

Coder = Callable[[np.ndarray], np.ndarray]  # from a crop to its code
DescriptorCoder = Callable[[Described], np.ndarray]


class ClassScorer(Protocol):
    """A frozen dataclass of arrays and numbers, which is how it can be stored."""

    def __call__(self, codes: np.ndarray) -> np.ndarray:
        """(n, d) codes to (n, C) scores: about 1 for the right class, and -1 for the others."""

    def fits(self, classes: int, width: int) -> bool:
        """Whether it is safe to call on codes of this width, though a stranger stored it."""


class Training(NamedTuple):
    """What a scorer is fitted to."""

    codes: Codes
    fits: Fits
    views: list[str]  # of each row, as the dataset gives them
    background: Background | None
    settings: Settings
    threads: int


@dataclass(frozen=True)
class Method:
    """Each file that `config.methods.METHODS` names has one, as METHOD.

    A method that reads `codebook` has an `encoder`, and one that reads `backbone` gets that
    network's features beside or instead. Any other has a `coder`.
    """

    coder: Callable[[Settings], Coder] | None = None
    encoder: Callable[[Settings, Codebook], DescriptorCoder] | None = None
    features: Callable[[Settings, int], int] = Settings.features  # in that code, given M or 0
    fit: Callable[[Training], Fitted] | None = None  # without it, SVMs score the classes
    saves: tuple[str, type[ClassScorer]] | None = None  # what that fits, and its name in model.h5
