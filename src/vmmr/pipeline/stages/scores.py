"""The method's classifier, its held-out scores of the training rows, and those of the test rows."""

import numpy as np

from vmmr.classify.codes import BLOCK
from vmmr.classify.first_stage import Fits, Fitted, Half, fit_first_stage, usual_cost
from vmmr.classify.folds import link_rows
from vmmr.errors import DatasetError
from vmmr.features.background import Background
from vmmr.methods.choice import method_of
from vmmr.methods.method import Method, Training
from vmmr.methods.scorer import Scorer
from vmmr.pipeline.artifacts import StoredCodes, read, read_input, write
from vmmr.pipeline.found import main_vehicles
from vmmr.pipeline.plan import Job
from vmmr.report.progress import progress_bar
from vmmr.threads import spans


def run(job: Job, threads: int) -> None:
    settings, method, rows = job.settings, method_of(job.settings), job.attachment
    tested, clear = np.array(rows["tested"]), _clear(job)
    kept = np.flatnonzero(clear[~tested])
    targets, taught = _renumbered(np.array(rows["targets"])[kept], rows["classes"])
    everything = StoredCodes(job.inputs("codes"))  # the dataset's rows, and then the clutter
    training = np.append(np.flatnonzero(~tested & clear), np.arange(len(tested), len(everything)))
    codes, halves = everything.subset(training), _halves(job, method, everything)
    tuning, cost = job.inputs("tuning"), settings.svm.cost

    def fit_own(fits: Fits) -> Fitted:
        assert method.fit
        views = [rows["views"][row] for row in kept if rows["views"]]
        background = read_input(job, "background", Background)
        return method.fit(Training(codes, fits, views, background, settings, threads))

    with progress_bar("Passes of the SVMs, which may end early", animate=False) as progress:
        first = fit_first_stage(
            [
                Half(half.subset(training), cost or usual_cost(len(targets), half.width), signed)
                for half, signed in halves
            ],
            targets,
            link_rows(codes, targets, [[rows[t][row] for row in kept] for t in ("groups", "keys")]),
            classes=len(taught),
            hinge=settings.svm.loss == "hinge",
            **settings.svm.model_dump(exclude={"loss", "cost"}),
            seed=settings.seed,
            weight=settings.fusion.weight,
            unseen=~np.isin(kept, read(tuning[0], "seen", np.ndarray)) if tuning else None,
            fit_own=fit_own if method.fit else None,
            threads=threads,
            progress=progress,
        )
    svm, second, *_ = *first.svms, None
    scorer = Scorer(svm, second, first.own.scorer if first.own else None, first.gains)
    testing = np.flatnonzero(tested & clear)
    blocks = (testing[span] for span in spans(len(testing), BLOCK))
    scored = [scorer(np.hstack([half[block] for half, _ in halves])) for block in blocks]
    write(
        job.output,
        **scorer.by_name(method),
        **(first.own and first.own.findings) or {},
        held_out=first.held_out,
        test=np.concatenate(scored) if scored else None,
        taught=taught,
        weight=first.weight if second else None,
    )


def _clear(job: Job) -> np.ndarray:
    """Which rows have a box, if only from a network that saw one clear vehicle in their frame."""
    clear = np.ones(len(job.attachment["tested"]), bool)
    found = main_vehicles(job.inputs("detections"))
    for row, photo in job.attachment["unboxed"]:
        clear[row] = not isinstance(found[photo], str)
    return clear


def _halves(job: Job, method: Method, codes: StoredCodes) -> list[tuple[StoredCodes, bool]]:
    """What has SVMs of its own, and whether it is signed. A sketch has none."""
    halves = [(codes, False)] if method.coder or method.encoder else []
    if paths := job.inputs("embeddings"):
        parts = StoredCodes(paths).split(read(paths[0], "widths", list))
        halves += [(part, True) for part in parts]
    return halves


def _renumbered(targets: np.ndarray, classes: int) -> tuple[np.ndarray, np.ndarray]:
    """The targets without the gaps of classes that have no clear frame, and those that remain."""
    taught = np.unique(targets[targets < classes])
    if len(taught) < 2:
        raise DatasetError(
            "The network finds one clear vehicle in the frames of fewer than two classes. Give "
            "boxes or, if the photos are crops, set detector.kind to none."
        )
    known = np.searchsorted(taught, targets)
    return np.where(targets < classes, known, targets - classes + len(taught)), taught
