"""`vmmr evaluate --against`: what a new model gains and loses on the same vehicles."""

import numpy as np

from vmmr.classify.metrics import Share, is_right, paired_difference
from vmmr.data.labels import UNKNOWN, UNKNOWN_LABELS, composed
from vmmr.report.text import percent


def compared(labels: list[str], said: list[str], before: list[str], taught: set[str]) -> list[str]:
    """A class that either model was `taught` has to be named, and any other to be refused."""
    classes = sorted(set(map(composed, taught)))
    numbers = {name: number for number, name in enumerate([*classes, *UNKNOWN_LABELS])}
    truth, *answers = (
        np.array([numbers.get(composed(label), numbers[UNKNOWN]) for label in each])
        for each in (labels, said, before)
    )
    new, old = (is_right(each, truth, len(classes)) for each in answers)
    names, places = np.unique(list(map(composed, labels)), return_inverse=True)
    totals, after, earlier = (np.bincount(places, hits).astype(int) for hits in (None, new, old))
    gain, low, high = 100 * np.array(paired_difference(new, old))
    lines = [
        f"  Right with the old model:         {percent(Share.of(old))}",
        f"  Right with the new model:         {percent(Share.of(new))}",
        f"  {'Difference, in points:':34}{gain:+.1f} (95% interval {low:+.1f} to {high:+.1f})",
    ]
    change = (after - earlier) / totals
    for title, sign in (("Worse", -1), ("Better", 1)):
        changed = [i for i in np.argsort(-sign * change, kind="stable") if sign * change[i] > 0]
        lines.append(f"{title}: {len(changed)} of {len(names)} labels")
        lines += [
            f"  {earlier[i]:5} to {after[i]:<5} of {totals[i]:<5} {names[i]}" for i in changed
        ]
    return lines
