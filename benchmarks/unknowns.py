"""How well unknown vehicles are refused, claims checked, and confidence kept, on real photos.

python -m benchmarks.unknowns

The tests hold the same figures to their targets.
"""

import csv
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path

import numpy as np

import vmmr
from benchmarks.measure import EXAMPLES, PHOTOS, Run, find_images, print_table, train
from vmmr.classify.decision import RULES, decide
from vmmr.classify.held_out import EXTRA_COLUMNS
from vmmr.classify.metrics import Figures, Share, measure
from vmmr.data.dataset import read_dataset
from vmmr.data.images import as_image
from vmmr.data.scan import load_crops, scan
from vmmr.report.text import percent

Row = dict[str, str]

DRAWS = 5
COLUMNS = {
    "accuracy": "Accuracy",
    "named_rightly": "Known named rightly",
    "turned_away": "Known turned away",
    "unknown_accuracy": "Unknown labelled rightly",
    "open_accuracy": "All labelled rightly",
    "auroc": "AUROC",
    "ece": "Calibration error",
}


class Trained:
    """A run, and what its model says of the dataset's test rows."""

    def __init__(self, dataset: Path, results: Path, name: str, *settings: str) -> None:
        self.run: Run = train(dataset, results, "detector.kind=none", *settings, name=name)
        self.model = vmmr.load(self.run.model)
        rows = scan(read_dataset(dataset), None, threads=2).crops
        self.rows = [row for row in rows if row.split == "test"]

    def crops(self) -> Iterator[np.ndarray]:
        return load_crops(row.source for row in self.rows)

    @cached_property
    def by_rule(self) -> dict[str, Figures]:
        model = self.model.classifier
        scores = np.concatenate([model.score(crop) for crop in self.crops()])
        outputs, thresholds = model.answer(scores)[1], model.parts.thresholds
        scores = scores[:, : len(model.classes) + EXTRA_COLUMNS]  # without those of the types
        targets = model.targets(row.label for row in self.rows)
        return {
            rule: measure(decide(scores, outputs, thresholds, rule), outputs.first, targets)
            for rule in RULES
        }

    @property
    def figures(self) -> Figures:
        return self.by_rule[self.model.settings.unknown.rule]


def edited_frontal(photos: Path, path: Path, edit: Callable[[list[Row]], list[Row]]) -> Path:
    """frontal/labels.csv, with `edit` applied to its training rows."""
    with (photos / "frontal" / "labels.csv").open(encoding="utf-8") as file:
        rows = [
            row | {"path": str(photos / "frontal" / row["path"])} for row in csv.DictReader(file)
        ]
    training, test = ([row for row in rows if row["split"] == part] for part in ("train", "test"))
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows([*edit(training), *test])
    return path


def left_out(photos: Path, results: Path, draw: int, count: int = 5, most: int = 99) -> Trained:
    """Without `count` of the classes, and with at `most` so many photos of each of the others."""

    def edit(rows: list[Row]) -> list[Row]:
        classes = sorted({row["label"] for row in rows})
        absent = np.random.default_rng(draw).choice(classes, count, replace=False)
        taught = [[row for row in rows if row["label"] == c] for c in classes if c not in absent]
        return [row for own in taught for row in own[:most]]

    name = f"left-out-{count}-{most}-{draw}"
    return Trained(edited_frontal(photos, results / f"{name}.csv", edit), results, name)


def tenth_mislabelled(photos: Path, results: Path) -> Trained:
    def edit(rows: list[Row]) -> list[Row]:
        rng, makes = np.random.default_rng(0), {row["label"]: row["make"] for row in rows}
        for i in rng.choice(len(rows), round(len(rows) / 10), replace=False):
            label = rng.choice(sorted(makes.keys() - {rows[i]["label"]}))
            rows[i] |= {"label": label, "make": makes[label]}
        return rows

    return Trained(edited_frontal(photos, results / "wrong.csv", edit), results, "wrong")


def no_vehicles_named(photos: Path, trained: Trained) -> Share:
    """Backgrounds, blank frames of every shade, and noise."""
    rng, shape = np.random.default_rng(0), (240, 320, 3)
    pictures = [as_image(path) for path in find_images(photos / "backgrounds")]
    pictures += [np.full(shape, shade, np.uint8) for shade in range(0, 256, 15)]
    pictures += [rng.integers(0, top, shape, np.uint8) for top in range(4, 257, 12)]
    return Share.of(np.array([trained.model.classify(picture).known for picture in pictures]))


def claims(trained: Trained) -> dict[bool, Counter[str]]:
    """The verdicts on every class as a claim for every test crop, by whether it was true."""
    verdicts: dict[bool, Counter[str]] = {True: Counter(), False: Counter()}
    for row, crop in zip(trained.rows, trained.crops(), strict=True):
        look = trained.model.look(crop)
        for claim in trained.model.classes:
            verdicts[claim == row.label][trained.model.verdict(look, claim).answer] += 1
    return verdicts


def makes_of_unknowns(runs: list[Trained]) -> tuple[Share, float]:
    """How often the make that is given to an unknown vehicle is right, and its mean confidence."""
    pairs = [
        (vehicle.make == row.make, vehicle.make_confidence)
        for trained in runs
        for row, vehicle in zip(
            trained.rows, map(trained.model.classify, trained.crops()), strict=True
        )
        if vehicle.make and not vehicle.known
    ]
    right, confidence = np.array(pairs).T
    return Share.of(right > 0), float(confidence.mean())


def mean(figures: list[Figures], name: str) -> float:
    values = [getattr(each, name) for each in figures]
    return float(np.mean([getattr(value, "value", value) for value in values]))


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        results, frontal = Path(scratch), PHOTOS / "frontal"
        open_set = [
            Trained(frontal / "open-set.csv", results, f"open-{seed}", f"seed={seed}")
            for seed in range(DRAWS)
        ]
        sets = {
            "`open-set.csv`": open_set[:1],
            f"`open-set.csv`, {DRAWS} seeds": open_set,
            "`frontal`, five classes untaught": [
                left_out(PHOTOS, results, n) for n in range(DRAWS)
            ],
            "The same with 3 photos a class": [
                left_out(PHOTOS, results, n, 5, 3) for n in range(DRAWS)
            ],
            "`frontal`, two classes taught": [
                left_out(PHOTOS, results, n, 23) for n in range(DRAWS)
            ],
        }
        rows = [
            (name, rule, [each.by_rule[rule] for each in runs])
            for name, runs in sets.items()
            for rule in RULES
        ]
        plain = {
            "`frontal`": Trained(frontal / "labels.csv", results, "frontal"),
            "`frontal`, a tenth of the labels wrong": tenth_mislabelled(PHOTOS, results),
            "`cars49`": Trained(PHOTOS / "cars49", results, "cars49"),
        }
        rows += [(name, "novelty", [each.figures]) for name, each in plain.items()]
        recipe = (str(EXAMPLES / "paper.yaml"), "sweep=null", "encoding.comparisons=100")
        paper = Trained(frontal / "open-set.csv", results, "paper", *recipe)
        rows.append(("`open-set.csv`, `paper.yaml`", "paper", [paper.figures]))

        print_table(["Set", "Rule", *COLUMNS.values()], (_row(*row) for row in rows))
        untaught = sets["`frontal`, five classes untaught"]
        print_table(["Check", "Result"], _checks([open_set[0], *plain.values()], untaught))


def _row(name: str, rule: str, figures: list[Figures]) -> list[str]:
    means = ((mean(figures, key), ".3f" if key in ("auroc", "ece") else ".1%") for key in COLUMNS)
    return [name, f"`{rule}`", *("" if np.isnan(v) else format(v, form) for v, form in means)]


def _checks(models: list[Trained], untaught: list[Trained]) -> Iterator[tuple[str, str]]:
    named = [no_vehicles_named(PHOTOS, each) for each in models]
    most = f"At most {max(each.count for each in named)} of {named[0].total}"
    yield (
        f"Backgrounds, blank frames and noise that are given a class, by {len(named)} models",
        most,
    )
    for true, verdicts in claims(models[1]).items():
        counts = ", ".join(f"{verdicts[v]:,} {v}" for v in ("match", "cannot tell", "mismatch"))
        yield f"{'True' if true else 'False'} claims on `frontal`", counts
    right, confidence = makes_of_unknowns(untaught)
    found = f"{percent(right)}, at a mean confidence of {confidence:.2f}"
    yield "Unknown vehicles whose make is right, with five classes untaught", found


if __name__ == "__main__":
    main()
