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
from benchmarks.measure import PHOTOS, Run, find_images, print_table, train
from vmmr.classify.decision import RULES, decide
from vmmr.classify.held_out import EXTRA_COLUMNS
from vmmr.classify.metrics import Figures, Share, measure
from vmmr.data.dataset import read_dataset
from vmmr.data.images import as_image
from vmmr.data.scan import load_crops, scan

Row = dict[str, str]

DRAWS = 5
PAPER = Path(__file__).resolve().parents[1] / "examples" / "paper.yaml"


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
        for claim in trained.model.classes:
            verdicts[claim == row.label][trained.model.verify(crop, claim).answer] += 1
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
            "Five classes left out": [left_out(PHOTOS, results, n) for n in range(DRAWS)],
            "Likewise, 3 photos a class": [
                left_out(PHOTOS, results, n, 5, 3) for n in range(DRAWS)
            ],
            "Two classes taught": [left_out(PHOTOS, results, n, 23) for n in range(DRAWS)],
        }
        rows = [
            (name, rule, [each.by_rule[rule] for each in runs])
            for name, runs in sets.items()
            for rule in RULES
        ]
        plain = {
            "`frontal`": Trained(frontal / "labels.csv", results, "frontal"),
            "A tenth of its labels wrong": tenth_mislabelled(PHOTOS, results),
            "`cars49`": Trained(PHOTOS / "cars49", results, "cars49"),
        }
        rows += [(name, "novelty", [each.figures]) for name, each in plain.items()]
        recipe = (str(PAPER), "sweep=null", "encoding.comparisons=100")
        paper = Trained(frontal / "open-set.csv", results, "paper", *recipe)
        rows.append(("`open-set.csv`, `paper.yaml`", "paper", [paper.figures]))

        shares = ["accuracy", "named_rightly", "turned_away", "unknown_accuracy", "open_accuracy"]
        forms = dict.fromkeys(shares, ".1%") | {"auroc": ".3f", "ece": ".3f"}
        print_table(
            ["Set", "Rule", *forms],
            (
                [name, rule, *(format(mean(figures, key), form) for key, form in forms.items())]
                for name, rule, figures in rows
            ),
        )
        print("\nOpen accuracy by seed:", [each.figures.open_accuracy.count for each in open_set])
        for name, each in {"`open-set.csv`": open_set[0], **plain}.items():
            print(f"No vehicle, but named by {name}:", no_vehicles_named(PHOTOS, each))
        print("Makes of unknowns:", *makes_of_unknowns(sets["Five classes left out"]))
        print("Verdicts on true and on false claims:", *claims(plain["`frontal`"]).values())


if __name__ == "__main__":
    main()
