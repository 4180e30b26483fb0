"""What a reader of the figures should know about the data behind them."""

from vmmr.data import audit
from vmmr.data.columns import FEW, Table
from vmmr.data.labels import composed
from vmmr.data.scenes import NO_DETECTOR
from vmmr.recognizer.recognizer import Recognizer
from vmmr.report.outcomes import Outcome, Trial
from vmmr.report.text import some

MODEL_LABELLED = (
    "Photos without a box have model-labelled ones, by {}, and the figures take those as true. "
    "model-labelled.csv lists them."
)


def notes_on(outcome: Outcome, leaks: list[int]) -> list[str]:
    model, table = outcome.model, outcome.table
    notes = notes_on_rows(model, table) + (_notes_on_trial(outcome.trial) if outcome.trial else [])
    if names := [*dict.fromkeys(table.shown(table.paths[row]) for row in leaks)]:
        title = "Test photos that are also training photos, or nearly so, which flatters"
        notes.append(f"{title}: {some(names, 3)}.")
    if groups := audit.groups_across_splits(table):
        notes.append(f"Groups with both training and test rows, which flatters: {some(groups, 3)}.")
    if alike := [" and ".join(map(repr, names)) for names in audit.alike_names(table.labels)]:
        notes.append(f"Classes whose names differ only in case or spacing: {some(alike, 3)}.")
    if model.stored.model_labelled:
        notes.append(MODEL_LABELLED.format(model.settings.detector.network))
    if table.lost:
        notes.append(f"Classes left out, since no frame has one clear vehicle: {some(table.lost)}.")
    if not model.classifier:
        notes.append(
            f"With one class, it is a detector alone, and calls every vehicle {model.classes[0]}."
        )
    return notes if model.detector else [*notes, NO_DETECTOR]


def _notes_on_trial(trial: Trial) -> list[str]:
    table, model, notes = trial.table, trial.model, []
    if few := table.rare_classes:
        notes.append(f"Too few training photos (under {FEW}) to rely on: {some(few)}.")
    if trial.held_out.guessed:
        notes.append(
            "No class has two distinct photos or groups, so nothing could be cross-validated, and "
            "the confidence and the thresholds are guesses. Add photos of other vehicles."
        )
    book = model.parts.codebook
    if book and (words := len(book.words)) < model.settings.codebook.words:
        notes.append(f"The photos have only enough distinct patches for {words} words.")
    if extractor := model.parts.extractor:
        notes.append(_network(trial, extractor.bits))
    return notes


def _network(trial: Trial, bits: int) -> str:
    settings, held = trial.model.settings, len(trial.held_out.rows)
    text = f"The network is {settings.backbone.name}, with weights of {bits} bits."
    if settings.tunes and not trial.held_out.guessed:
        text += f" It was fine-tuned on all but {held} training photos, which set the thresholds."
    if trial.weight is not None:
        half = "The regions have" if settings.tunes else "Beside LLC it has"
        text += f" {half} a weight of {trial.weight:g}."
    return text


def notes_on_rows(model: Recognizer, table: Table) -> list[str]:
    notes = []
    taught = set(map(composed, model.labels))
    untaught = sorted(label for label in set(table.labels) if composed(label) not in taught)
    if untaught and model.classifier:
        notes.append(f"Classes that were not trained on count as unknown: {some(untaught)}.")
    if table.problems:
        notes.append(
            f"Rows left out because their photo or box is unusable: {len(table.problems)}."
        )
    if table.excluded:
        notes.append(f"Rows left out by dataset.exclude: {table.excluded}.")
    notes += table.remarks
    if table.unlabelled:
        notes.append(f"Rows skipped because they have no label: {table.unlabelled}.")
    return notes
