"""The type paper's dual-layer classifier: Exemplar-LDAs, and then one-versus-all SVMs (3.1).

The LDAs all but memorise their own rows, so the second layer learns from scores that were given
by LDAs of the other folds. Its SVMs have the least-squares loss, and one solve fits them all.
"""

from dataclasses import dataclass

import numpy as np
import scipy

from vmmr.classify.codes import Codes, blocks
from vmmr.classify.first_stage import Fitted
from vmmr.config.settings import Settings
from vmmr.errors import SettingsError
from vmmr.features.background import Whitener
from vmmr.features.exemplar_lda import Exemplars, Windows
from vmmr.features.hog import CHANNELS, MIRROR
from vmmr.methods.hog_code import HogCoder, pictures
from vmmr.methods.method import Method, Training
from vmmr.methods.subclasses import Subclasses, split_classes
from vmmr.threads import in_order

MOST_LDAS = 12_000
_DECAY = 0.1  # regularises the second layer


@dataclass(frozen=True)
class DualLayer:
    windows: Windows
    exemplars: Exemplars  # whose scores are standardised: only those above the mean go on
    weights: np.ndarray  # (LDAs + 1, S) float32, the last row being the bias
    starts: np.ndarray  # (C,) the first sub-class of each class
    summed: bool  # a class's score is the sum of its sub-classes', and not the best of them

    def __call__(self, codes: np.ndarray) -> np.ndarray:
        """(n, C) scores."""
        return self.second_layer(np.maximum(self.exemplars(codes, self.windows), 0))

    def second_layer(self, first: np.ndarray) -> np.ndarray:
        # Not BLAS, whose sums depend on how many rows come at once.
        shares = np.einsum("nfl,ls->nfs", first, self.weights[:-1]) + self.weights[-1]
        join = np.add if self.summed else np.maximum
        return 2 * join.reduceat(join(shares[:, 0], shares[:, 1]), self.starts, axis=1) - 1

    def fits(self, classes: int, width: int) -> bool:
        """The kernel checks no index, so every shape that it relies on is checked here."""
        windows, filters = self.windows, self.exemplars.filters
        shape = windows.count**2, self.weights.shape[1], CHANNELS * windows.size**2
        return (
            0 < windows.size <= windows.side
            and CHANNELS * windows.side**2 <= width
            and all(
                isinstance(value, int)
                for value in (windows.side, windows.count, windows.size, windows.shift)
            )
            and (filters.dtype, filters.shape, self.starts.shape) == (np.int8, shape, (classes,))
        )


def windows_of(settings: Settings) -> Windows:
    return Windows(settings.cells, settings.lda.windows, settings.lda.window, settings.lda.shift)


def fit_dual_layers(training: Training) -> Fitted:
    codes, fits, views, background, settings, threads = training
    assert background
    targets = np.where(fits.known, fits.targets, -1)
    subclasses = split_classes(
        codes, targets, views, side=settings.cells, views=settings.lda.views, seed=settings.seed
    )
    windows, count = windows_of(settings), len(subclasses.classes)
    if count * windows.count**2 > MOST_LDAS:
        raise SettingsError(
            f"{count} classes and views, with {windows.count**2} windows each, are over the limit "
            f"of {MOST_LDAS} LDAs. Lower lda.windows, or use the method llc."
        )
    whitener = Whitener(background, windows.size, windows.size, settings.lda.ridge)
    exemplars, first = _first_layer(codes, fits.folds, subclasses, windows, whitener, threads)
    mean = first[fits.known].mean(axis=(0, 1))
    spread = first[fits.known].std(axis=(0, 1)).clip(1e-6)
    first = np.maximum((first - mean) / spread, 0)
    mean, spread = mean.reshape(-1, count), spread.reshape(-1, count)
    exemplars = Exemplars(
        exemplars.filters, exemplars.step / spread, (exemplars.bias - mean) / spread
    )

    wanted = np.zeros((len(first), 2, count), np.float32)
    wanted[fits.known, subclasses.facing[fits.known], subclasses.of_row[fits.known]] = 1
    starts = np.searchsorted(subclasses.classes, np.arange(fits.classes))
    everything = _moments(first[fits.taught], wanted[fits.taught])

    def fit(kept: np.ndarray) -> tuple[DualLayer, np.ndarray]:
        out = fits.taught & ~kept
        gram, products = map(np.subtract, everything, _moments(first[out], wanted[out]))
        decay = np.append(np.full(len(gram) - 1, _DECAY * gram[-1, -1]), 0)
        gram[np.diag_indices_from(gram)] += decay + 1e-2
        weights = scipy.linalg.cho_solve(scipy.linalg.cho_factor(gram, overwrite_a=True), products)
        layers = DualLayer(
            windows,
            exemplars,
            np.ascontiguousarray(weights, np.float32),
            starts,
            settings.lda.vote == "sum",
        )
        return layers, layers.second_layer(first)

    layers, scores = zip(*in_order(fit, fits.kept, threads), strict=True)
    return Fitted(layers[0], np.stack(scores, axis=1), {"subclasses": subclasses})


def _moments(first: np.ndarray, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    x = np.pad(first.reshape(-1, first.shape[2]), ((0, 0), (0, 1)), constant_values=1).astype(float)
    return x.T @ x, x.T @ wanted.reshape(-1, wanted.shape[2])


def _first_layer(
    codes: Codes,
    folds: np.ndarray,
    subclasses: Subclasses,
    windows: Windows,
    whitener: Whitener,
    threads: int,
) -> tuple[Exemplars, np.ndarray]:
    """The LDAs of all rows, and each row's (2, LDAs) scores by those that left its fold out."""
    count, side = len(subclasses.classes), windows.side

    def sums(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        rows = rows[subclasses.of_row[rows] >= 0]
        total = np.zeros((count, side, side, CHANNELS), np.int32)
        for span, block in blocks(codes, rows):
            for row, cells in zip(rows[span], pictures(block, side), strict=True):
                total[subclasses.of_row[row]] += (
                    cells[:, ::-1, MIRROR] if subclasses.facing[row] else cells
                )
        return total, np.bincount(subclasses.of_row[rows], minlength=count)[:, None, None, None]

    total, sizes = sums(np.arange(len(codes)))
    first = np.empty((len(codes), 2, count * windows.count**2), np.float32)

    def without(fold: int) -> Exemplars:
        rows = np.flatnonzero(folds == fold)
        part, fewer = sums(rows)
        # A sub-class that lies wholly in the fold has nothing else to be made from.
        means = np.where(fewer < sizes, (total - part) / (sizes - fewer).clip(1), total / sizes)
        exemplars = Exemplars.of(means.astype(np.float32), windows, whitener)
        for span, block in blocks(codes, rows):
            first[rows[span]] = exemplars(block, windows)
        return exemplars

    whole, *_ = in_order(without, [-1, *np.unique(folds)], threads)
    return whole, first


METHOD = Method(coder=HogCoder, fit=fit_dual_layers, saves=("lda", DualLayer))
