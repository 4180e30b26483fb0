"""The stages from codes to answers, on made-up codes whose classes are known exactly."""

import dataclasses

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vmmr.classify.decision import RULES, decide
from vmmr.classify.first_stage import Half, fit_first_stage, usual_cost
from vmmr.classify.metrics import measure
from vmmr.classify.mlp import Outputs, fit_mlp, fit_mlps
from vmmr.classify.thresholds import fit_thresholds, lowest_kept

UNSEEN = np.arange(200) % 20 + 350
CLUTTER = np.full(100, -1)


class Fitted:
    def __init__(self, make_codes, looks, targets=None, *, noise=1.0, turn_away=0.05, **options):
        self.targets = targets = looks if targets is None else targets
        self.classes = classes = len(set(looks[looks < 300]))
        self.make_codes, self.noise = make_codes, noise
        codes = make_codes(np.concatenate([looks, CLUTTER]), noise=noise)
        usual = {"groups": np.arange(len(looks)), "balance": None, "gram_rows": 10_000}
        (self.svm,), self.held_out, *_ = fit_first_stage(
            [Half(codes, usual_cost(len(looks), 1024))], targets, classes=classes, hinge=False,
            negatives=True, folds=10, seed=0, **usual | options,
        )  # fmt: skip
        self.mlps, crossed = fit_mlps(self.held_out, hidden=8, decay=10, seed=0)
        self.thresholds = fit_thresholds(
            self.held_out, self.mlps, crossed, np.arange(classes) // 2,
            turn_away=turn_away, t1=None, t2=None,
        )  # fmt: skip

    def answer(self, looks, rule="novelty"):
        scores = self.svm(self.make_codes(looks, noise=self.noise, seed=1))
        outputs = self.mlps(scores)
        return decide(scores, outputs, self.thresholds, rule), outputs

    def figures(self, looks, rule="novelty"):
        answers, outputs = self.answer(looks, rule)
        return measure(answers, outputs.first, np.minimum(looks, self.classes))


@pytest.mark.parametrize(("classes", "each"), [(2, 3), (2, 2000), (3, 20), (20, 3), (281, 4)])
def test_what_was_not_taught_is_refused_without_examples(make_codes, classes, each):
    model = Fitted(make_codes, np.repeat(np.arange(classes), each), noise=0.7)
    figures = model.figures(np.concatenate([np.arange(600) % classes, UNSEEN]))
    assert figures.named_rightly.value > 0.88
    assert figures.refused.value > 0.9
    assert (model.answer(CLUTTER)[0].label == classes).all()


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("share", [0, 0.05, 0.3])
def test_each_rule_turns_away_about_the_share_asked_for(make_codes, rule, share):
    model = Fitted(make_codes, np.arange(800) % 10, noise=3, turn_away=share)
    turned_away = model.figures(np.arange(3000) % 10, rule).turned_away.value
    assert share / 2 - 0.01 <= turned_away <= 1.2 * share + 0.02


@pytest.mark.parametrize("gram_rows", [10_000, 0])
def test_confidence_is_calibrated_on_a_hard_set(make_codes, gram_rows):
    model = Fitted(make_codes, np.arange(1200) % 12, noise=5, gram_rows=gram_rows)
    figures = model.figures(np.arange(4000) % 12)
    assert 0.4 < figures.accuracy.value < 0.9
    assert figures.ece < 0.07


@pytest.mark.parametrize("rule", RULES)
def test_examples_of_both_weights_tell_light_from_heavy(make_codes, rule):
    looks = np.concatenate([np.arange(200) % 5, np.full(30, 300), np.full(30, 301)])
    targets = np.where(looks < 300, looks, looks - 300 + 6)
    model = Fitted(make_codes, looks, targets)
    assert model.answer(np.array([300, 301]), rule)[0].label.tolist() == [6, 7]


def test_what_is_no_vehicle_is_called_neither_light_nor_heavy(make_codes):
    looks = np.concatenate([np.arange(200) % 5, np.full(30, 300), np.full(30, 301)])
    model = Fitted(make_codes, looks, np.where(looks < 300, looks, looks - 300 + 6))
    assert (model.answer(CLUTTER)[0].label == 5).all()


def test_examples_of_one_weight_leave_the_label_plain(make_codes):
    looks = np.concatenate([np.arange(200) % 5, np.full(30, 300)])
    model = Fitted(make_codes, looks, np.minimum(looks, 6))
    assert model.answer(np.array([300]))[0].label.tolist() == [5]


def test_a_class_of_one_photo_trains_and_does_not_set_the_threshold(make_codes):
    model = Fitted(make_codes, np.array([0] + [1] * 300 + [2] * 10))
    assert model.held_out.usable.tolist() == [False] + [True] * 310
    assert model.figures(UNSEEN).refused.value > 0.9


def test_rare_classes_do_not_lose_to_common_ones_that_look_alike(make_codes):
    def siblings(looks, **options):
        makes = make_codes(np.where(looks < 0, looks, 100 + looks % 4), **options)
        return np.rint(0.8 * makes + 0.2 * make_codes(looks, noise=0)).astype(np.uint8)

    looks = np.repeat(np.arange(8), [200] * 4 + [8] * 4)
    plain, balanced = (
        Fitted(siblings, looks, noise=0.7, balance=power).figures(np.arange(800) % 8).accuracy.value
        for power in (0, None)
    )
    assert plain < 0.7
    assert balanced > 0.9


def test_with_nothing_to_hold_out_the_model_still_names_and_refuses(make_codes):
    looks = np.repeat(np.arange(4), 3)
    model = Fitted(make_codes, looks, groups=looks, noise=0.7)
    figures = model.figures(np.concatenate([np.arange(100) % 4, UNSEEN]))
    assert model.held_out.guessed
    assert figures.named_rightly.value > 0.8
    assert figures.refused.value > 0.9


def test_stand_ins_come_from_svms_that_never_saw_their_class(make_codes):
    held = Fitted(make_codes, np.arange(200) % 10).held_out
    rows = np.arange(200)
    assert held.stand_ins[rows, held.stand_in_targets].max() < -0.8
    assert held.scores[rows, held.targets].min() > -0.5


def test_the_papers_rule_follows_its_figure_7(make_codes):
    fitted = Fitted(make_codes, np.arange(40) % 2).thresholds
    thresholds = dataclasses.replace(fitted, t1=0.87, t2=0.93, heavy=np.array([1.0, 0.0]))
    first = np.array([[0.9, 0.1], [0.6, 0.4], [0.6, 0.4], [0.6, 0.4], [0.6, 0.4]])
    second = np.array(
        [
            [0.00, 0.00, 0, 1.00, 0.00],  # sure enough, whatever the second MLP says
            [0.05, 0.00, 0, 0.95, 0.00],
            [0.05, 0.00, 0, 0.00, 0.95],
            [0.10, 0.00, 0, 0.90, 0.00],  # the second MLP is not sure enough
            [0.00, 0.99, 0, 0.01, 0.00],  # it names another known class
        ]
    )
    scores = np.tile([0.5, -0.5, 1, 0, 1], (5, 1))
    labels = decide(scores, Outputs(first, second), thresholds, "paper").label
    assert labels.tolist() == [0, 3, 4, 0, 0]


@given(st.integers(1, 400), st.floats(0.001, 0.9))
def test_a_threshold_refuses_no_more_than_its_share(count, share):
    values = np.random.default_rng(count).normal(size=count)
    assert share * count - 2 < (values < lowest_kept(values, share)).sum() <= share * count


def test_the_hidden_layer_learns_what_a_softmax_cannot():
    scores = np.random.default_rng(0).uniform(-1, 0, (2000, 2))
    targets = np.where(scores.max(axis=1) < -0.6, 2, scores.argmax(axis=1))
    net = fit_mlp(scores, targets, classes=2, outputs=3, hidden=16, decay=1, seed=0)
    assert (net(scores).argmax(axis=1) == targets).mean() > 0.95
