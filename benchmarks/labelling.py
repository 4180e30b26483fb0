"""How far naming the groups of `vmmr label` labels `frontal`, and how many wrong labels are found.

python -m benchmarks.labelling
"""

import subprocess
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from benchmarks.measure import PHOTOS, VMMR, print_table, timed
from benchmarks.unknowns import tenth_mislabelled
from vmmr.classify.metrics import Share
from vmmr.data.dataset import read_dataset
from vmmr.data.sheet import read_sheet
from vmmr.report.text import percent


def _labels(dataset: Path) -> dict[str, str]:
    return {str(Path(row.path).resolve()): row.label for row in read_dataset(dataset).rows}


def purity(photos: Path, out: Path, *options: object) -> Share:
    """The photos whose every vehicle gets their label, if 75 groups are named by majority."""
    command = ["label", photos / "frontal/images", "--groups", "75", "--out", out, *options]
    subprocess.run([*VMMR, *map(str, command)], check=True, capture_output=True)
    truth = _labels(photos / "frontal/labels.csv")
    groups, given = defaultdict(list), defaultdict(set)
    for _, (path, sheet) in read_sheet(out / "labels.csv", ("path",)).records(("path", "sheet")):
        groups[sheet].append(path)
    for paths in groups.values():
        ((name, _),) = Counter(truth[path] for path in paths).most_common(1)
        for path in paths:
            given[path].add(name)
    return Share(sum(given[path] == {label} for path, label in truth.items()), len(truth))


def suspects_found(photos: Path, dataset: Path, run: Path) -> tuple[Share, Share]:
    """The wrong labels that are listed, and the listed ones that are wrong."""
    truth = _labels(photos / "frontal/labels.csv")
    wrong = {path for path, label in _labels(dataset).items() if label != truth[path]}
    rows = read_sheet(run / "suspects.csv", ("path",)).records(("path", "label"))
    listed = {str(Path(path).resolve()) for _, (path, _) in rows}
    return Share(len(wrong & listed), len(wrong)), Share(len(wrong & listed), len(listed))


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        seconds, share = timed(lambda: purity(PHOTOS, Path(name, "groups")))
        run = tenth_mislabelled(PHOTOS, Path(name)).run.folder
        found, right = suspects_found(PHOTOS, Path(name, "wrong.csv"), run)
    rows = [
        (f"Photos labelled rightly by 75 groups, in {seconds:.0f} s", percent(share)),
        ("With a tenth of the labels wrong, those that are among the suspects", percent(found)),
        ("Suspects whose label is wrong", percent(right)),
    ]
    print_table(("On `frontal`", "Measured"), rows)


if __name__ == "__main__":
    main()
