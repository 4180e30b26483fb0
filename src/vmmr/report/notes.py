"""What a reader of the figures should know about the data behind them."""

from collections import Counter
from collections.abc import Iterable, Sequence

from vmmr.data.labels import composed
from vmmr.recognizer.recognizer import Recognizer
from vmmr.report.results import Trial
from vmmr.report.text import some

FEW = 5  # training photos of a class
NO_DETECTOR = (
    "The model has no detector, so it takes each picture as one vehicle. "
    "Give it crops that are cut like the training boxes."
)


def notes_on(trial: Trial) -> list[str]:
    table, model = trial.table, trial.model
    notes = notes_on_rows(model, table.labels, table.problems, table.unlabelled)
    counts = Counter(table.labels[row] for row in table.train_rows)
    if few := [name for name in table.classes if counts[name] < FEW]:
        notes.append(f"Too few training photos (under {FEW}) to rely on: {some(few)}.")
    if trial.held_out.guessed:
        notes.append(
            "No class has two distinct photos or groups, so nothing could be cross-validated, and "
            "the confidence and the thresholds are guesses. Add photos of other vehicles."
        )
    trained = {(table.photos[row], *table.boxes[row]) for row in table.train_rows}
    seen = [row for row in table.test_rows if (table.photos[row], *table.boxes[row]) in trained]
    if seen:
        names = some([table.shown(table.paths[row]) for row in seen], 3)
        notes.append(f"Test photos that are also training photos, which flatters: {names}.")
    if (words := len(model.parts.codebook.words)) < model.settings.codebook.words:
        notes.append(f"The photos have only enough distinct patches for {words} words.")
    return [*notes, NO_DETECTOR]


def notes_on_rows(
    model: Recognizer, labels: Iterable[str], problems: Sequence[tuple[str, str]], unlabelled: int
) -> list[str]:
    notes = []
    taught = set(map(composed, model.labels))
    if untaught := sorted(label for label in set(labels) if composed(label) not in taught):
        notes.append(f"Classes that were not trained on count as unknown: {some(untaught)}.")
    if problems:
        notes.append(f"Rows left out because their photo or box is unusable: {len(problems)}.")
    if unlabelled:
        notes.append(f"Rows skipped because they have no label: {unlabelled}.")
    return notes
