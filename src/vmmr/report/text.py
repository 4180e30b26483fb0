"""Figures in words, for the terminal and the report."""

from vmmr.classify.metrics import Figures, Share


def percent(share: Share) -> str:
    """With its count and 95% interval, as every accuracy should be."""
    if not share.total:
        return "none were tested"
    low, high = share.interval
    return (
        f"{share.value:.1%} ({share.count} of {share.total}; 95% interval {low:.1%} to {high:.1%})"
    )


def headline(figures: Figures) -> dict[str, Share]:
    return {
        "Known vehicles named rightly": figures.named_rightly,
        "Known vehicles named wrongly": figures.named_wrongly,
        "Known vehicles turned away": figures.turned_away,
        "Unknown vehicles refused": figures.refused,
        "Accuracy of the best known class": figures.accuracy,
    }


def describe_figures(figures: Figures) -> list[str]:
    return [f"  {name + ':':34}{percent(share)}" for name, share in headline(figures).items()]


def some(names: list[str], most: int = 8) -> str:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more
