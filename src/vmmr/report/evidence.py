"""For a few photos, a heat map of the patches that made the score of their best class."""

from typing import Any

import numpy as np

from vmmr.data.scan import load_crops
from vmmr.methods.describer import Describer
from vmmr.methods.llc import Encoder
from vmmr.report.drawing import as_uri, thumbnail, with_heat
from vmmr.report.outcomes import Trial

_RIGHT, _WRONG = 4, 2


def evidence_section(trial: Trial) -> list[dict[str, Any]]:
    """Empty for a method without LLC."""
    model, said, table = trial.model, trial.said, trial.table
    book, svm = model.parts.codebook, model.parts.scorer.svm
    if not book or not model.settings.reads("encoding.neighbors") or trial.weight == 1:
        return []
    right = np.flatnonzero((said.label == trial.scored.targets) & (said.label == said.best))
    surest = {said.best[place]: place for place in right[np.argsort(said.confidence[right])]}
    describe, encoder, shown = Describer(model.settings), Encoder(model.settings, book), []
    for place in [*list(surest.values())[-_RIGHT:], *trial.sure_mistakes[:_WRONG]]:
        row, best = trial.rows[place], said.best[place]
        (crop,) = load_crops([table.source(row)])
        heat, small = encoder.evidence(describe(crop), svm.weights(best)), thumbnail(crop)
        picture = as_uri(np.hstack([small, with_heat(small, heat)]))
        shown.append({"uri": picture, "label": table.labels[row], "said": model.labels[best]})
    return shown
