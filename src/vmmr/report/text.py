"""Figures in words, for the terminal and the report."""

from vmmr.classify.metrics import Figures, Share
from vmmr.report.frames import FrameFigures, Survey
from vmmr.report.outcomes import Outcome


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


def frame_headline(figures: FrameFigures) -> dict[str, Share]:
    shares = {
        "Vehicles found": figures.recall,
        "Detections that are on a box": figures.precision,
        "Found and named rightly": figures.named_from_frames,
        "Found, with the right best class": figures.frame_accuracy,
    }
    return {name: share for name, share in shares.items() if share.total}


def describe(outcome: Outcome) -> list[str]:
    trial, survey = outcome.trial, outcome.survey
    lines = [trial.basis, *describe_figures(trial.figures.scored)] if trial else []
    lines += describe_frames(survey) if survey else []
    if outcome.types and (types := outcome.types.trial):
        lines += [
            f"On types.dataset: {types.basis}",
            _line("Accuracy of the type", percent(types.figures.scored.accuracy)),
        ]
    return lines


def describe_figures(figures: Figures) -> list[str]:
    return [_line(name, percent(share)) for name, share in headline(figures).items()]


def describe_frames(survey: Survey) -> list[str]:
    figures = survey.figures
    lines = [_line(name, percent(share)) for name, share in frame_headline(figures).items()]
    if figures.recall.total:
        lines.insert(0, _line("Average precision at IoU 0.5", f"{figures.average_precision:.3f}"))
    if lines:
        return [f"From {len(survey.scenes)} whole frames:", *lines]
    if (validated := figures.cv_average_precision) >= 0:
        return [f"Cross-validated, the detector's average precision at IoU 0.5 is {validated:.3f}."]
    return []


def _line(name: str, value: str) -> str:
    return f"  {name + ':':34}{value}"


def some(names: list[str], most: int = 8) -> str:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more
