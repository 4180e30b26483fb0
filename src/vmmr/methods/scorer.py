"""The paper's first stage, for any method: from (n, d) codes to (n, C + 3) scores."""

from dataclasses import dataclass

import h5py
import numpy as np

from vmmr import store
from vmmr.classify.balance import stretch
from vmmr.classify.codes import Linear
from vmmr.classify.held_out import EXTRA_COLUMNS
from vmmr.methods.method import ClassScorer, Method


@dataclass(frozen=True)
class Scorer:
    svm: Linear
    second_svm: Linear | None = None  # of the code's second half; the two scores add up
    own: ClassScorer | None = None  # the method's, beside which `svm` has only the last 3 columns
    gains: np.ndarray | None = None  # (C,) by which its scores favour rare classes

    def __call__(self, codes: np.ndarray) -> np.ndarray:
        if self.second_svm:
            first, second = map(np.ascontiguousarray, np.hsplit(codes, self.svm.levels.shape[1:]))
            return self.svm(first) + self.second_svm(second)
        if not self.own or self.gains is None:
            return self.svm(codes)
        scores = np.concatenate([self.own(codes), self.svm(codes)], axis=1)
        stretch(scores, self.gains)
        return scores

    def fits(self, classes: int, widths: list[int]) -> bool:
        """Whether it is safe to call, on codes with halves of these widths."""
        if self.own and not (
            self.own.fits(classes, sum(widths)) and getattr(self.gains, "shape", ()) == (classes,)
        ):
            return False
        columns = EXTRA_COLUMNS + (0 if self.own else classes)
        svms = filter(None, (self.svm, self.second_svm))
        shapes = [(svm.levels.dtype, svm.levels.shape, svm.bias.shape) for svm in svms]
        return shapes == [(np.uint8, (columns, width), (columns,)) for width in widths]

    def by_name(self, method: Method) -> dict[str, object]:
        """Its parts, for `store.put`."""
        own = {method.saves[0]: self.own} if method.saves else {}
        return {"svm": self.svm, "second_svm": self.second_svm, **own, "gains": self.gains}

    @classmethod
    def stored_in(cls, group: h5py.Group, method: Method) -> "Scorer":
        return cls(
            store.get(group, "svm", Linear),
            store.optional(group, "second_svm", Linear),
            store.get(group, *method.saves) if method.saves else None,
            store.optional(group, "gains", np.ndarray),
        )
