"""How labels are spelt, and those that mean "none of the known classes"."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable

UNKNOWN = "unknown"
UNKNOWN_LIGHT = "unknown_light"
UNKNOWN_HEAVY = "unknown_heavy"
UNKNOWN_LABELS = (UNKNOWN, UNKNOWN_LIGHT, UNKNOWN_HEAVY)


def clean_label(text: str) -> str:
    """An unknown label in its one spelling; a class name as it was written."""
    label = text.strip()
    folded = label.lower().replace(" ", "_").replace("-", "_")
    return folded if folded in UNKNOWN_LABELS else label


def composed(name: str) -> str:
    """The same for names that look the same: macOS stores an accent apart from its letter."""
    return unicodedata.normalize("NFC", name)


def is_among(labels: Iterable[str], names: Iterable[str]) -> list[bool]:
    """For each label, whether a setting that lists `names` means it. Letter case does not count."""
    folded = {composed(name).casefold() for name in names}
    return [composed(label).casefold() in folded for label in labels]


def usual_spellings(names: Iterable[str], key: Callable[[str], str]) -> dict[str, str]:
    """For each name, the commonest one with the same `key`."""
    counts = Counter(names)
    usual = {key(name): name for name in sorted(counts, key=lambda name: (counts[name], name))}
    return {name: usual[key(name)] for name in counts}
