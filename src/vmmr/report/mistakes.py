"""The report's pictures of what goes wrong: confused classes, sure mistakes, doubtful labels."""

from typing import Any

from vmmr.data.columns import Table
from vmmr.data.scan import load_crops
from vmmr.report.drawing import as_uri, thumbnail
from vmmr.report.outcomes import Trial

_PAIRS, _MISTAKES, _SUSPECTS = 6, 12, 24


def mistakes_section(trial: Trial) -> dict[str, Any]:
    table, said, labels, rows = trial.table, trial.said, trial.model.labels, trial.rows
    targets = trial.scored.targets
    return {
        "pairs": [
            {
                "count": len(places),
                "back": int((targets[places] != targets[places[0]]).sum()),
                "mistaken": photo(table, rows[places[0]]),
                "own": photo(table, _typical_row(trial, targets[places[0]])),
                "other": photo(table, _typical_row(trial, said.best[places[0]])),
            }
            for places in trial.confused_pairs[:_PAIRS]
        ],
        "sure": [
            photo(table, rows[place], said=labels[said.label[place]], odds=said.confidence[place])
            for place in trial.sure_mistakes[:_MISTAKES]
        ],
        "suspects": [
            photo(table, row, said=label, odds=odds)
            for row, label, odds in trial.suspects[:_SUSPECTS]
        ],
        "suspected": len(trial.suspects),
    }


def photo(table: Table, row: int, **more: Any) -> dict[str, Any]:
    (crop,) = load_crops([table.source(row)])
    shown = {"path": table.shown(table.paths[row]), "label": table.labels[row]}
    return shown | {"uri": as_uri(thumbnail(crop))} | more


def _typical_row(trial: Trial, target: int) -> int:
    """The training row of a class that scores highest when it is held out."""
    held, table = trial.held_out, trial.table
    if (own := held.targets == target).any():
        return table.train_rows[held.rows[own][held.scores[own, target].argmax()]]
    return next(row for row in table.train_rows if table.labels[row] == table.classes[target])
