"""The labels that mean "none of the known classes"."""

UNKNOWN = "unknown"
UNKNOWN_LIGHT = "unknown_light"
UNKNOWN_HEAVY = "unknown_heavy"
UNKNOWN_LABELS = (UNKNOWN, UNKNOWN_LIGHT, UNKNOWN_HEAVY)


def clean_label(text: str) -> str:
    """An unknown label in its one spelling; a class name as it was written."""
    label = text.strip()
    folded = label.lower().replace(" ", "_").replace("-", "_")
    return folded if folded in UNKNOWN_LABELS else label
