"""Learners, a layer and a task that are written here work, with no edit to debugger or views."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from driving import trainer as opened
from setups import points, scenario, stepgrad
from stepgrad.engine.autograd import Node, Op, ops
from stepgrad.engine.autograd.losses import probabilities
from stepgrad.engine.data.tasks import Task
from stepgrad.engine.debugger.explain.pushes.blame import blame
from stepgrad.engine.debugger.timeline.timeline import Timeline
from stepgrad.engine.debugger.work import finish
from stepgrad.engine.layers.layer import Block, Layer
from stepgrad.engine.layers.weights import LayerWeights, Parameter
from stepgrad.engine.models.catalog import LEARNERS
from stepgrad.engine.models.explaining.explanation import Term
from stepgrad.engine.models.learner import Learner
from stepgrad.engine.models.network import Network
from stepgrad.engine.models.parameters import Parameters
from stepgrad.engine.models.settings import Model, Train
from stepgrad.engine.models.state import State
from stepgrad.engine.views import layout
from stepgrad.scenarios import UserError, load, load_model


class Majority(Learner):
    """The least that a learner can be: it counts the classes."""

    def start(self):
        return State(0, np.zeros((1, len(self.dataset.task.class_names))))

    def advance(self, state, stop, train, watch=None):
        for rows in self.batches.between(state.step, stop):
            np.add.at(state.weights, self.dataset.labels[rows], 1)
        state.step = stop
        return np.zeros(0)

    def scores(self, state, inputs, rows):
        return np.tile(state.weights, (len(rows), 1))


class Centroids(Learner):
    """Each class's centre moves toward its examples. It has all but a graph."""

    title, keys, loss_name = "nearest centroids", ("train.rate", "train.epochs"), "distance"
    gives_probabilities = True

    def __init__(self, dataset, model, train):
        super().__init__(dataset, model, train)
        self.centres = Parameter(Node("c"), dataset.pipeline.names, dataset.task.class_names)
        self.parameters = Parameters([LayerWeights("centres", self.centres)])

    def start(self):
        return State(0, np.zeros((1, self.size)))

    def advance(self, state, stop, train, watch=None):
        centres, inputs = self.parameters.view(self.centres, state.weights), self.dataset.inputs
        losses = []
        for rows in self.batches.between(state.step, stop):
            losses.append(self.losses(self.scores(state, inputs, rows), rows).mean())
            for x, label in zip(inputs.block(rows), self.dataset.labels[rows], strict=True):
                centres[:, label] += train.rate * (x - centres[:, label])
        state.step = stop
        return np.array(losses)

    def _offsets(self, state, inputs, rows):
        return inputs.block(rows)[:, :, None] - self.parameters.view(self.centres, state.weights)

    def scores(self, state, inputs, rows):
        return -np.square(self._offsets(state, inputs, rows)).sum(axis=1)

    def losses(self, scores, rows):
        return -scores[np.arange(len(rows)), self.dataset.labels[rows]]

    def probabilities(self, scores):
        return probabilities(scores)

    def explain(self, state, inputs, row):
        found = super().explain(state, inputs, row)
        winner = self.dataset.task.class_names.index(found.prediction)
        offsets = self._offsets(state, inputs, np.array([row]))[0, :, winner].tolist()
        named = enumerate(zip(self.dataset.pipeline.names, offsets, strict=True))
        terms = [Term(name, d, -d, -d * d, index) for index, (name, d) in named]
        return replace(found, method="value × weight", terms=terms)


EVERY_LEARNERS = {"loss", "examples", "why", "boundary", "confusion", "runs", "curves", "changes"}
EVERY_LEARNERS |= {"templates", "features", "stages", "maps", "importance", "dependence", "slices"}
EVERY_LEARNERS |= {"suspects", "map", "findings", "candidates", "playground", "points"}


@pytest.fixture(autouse=True)
def listed(monkeypatch):
    monkeypatch.setitem(LEARNERS, "majority", Majority)
    monkeypatch.setitem(LEARNERS, "centroids", Centroids)


def three_classes(kind):
    return load("three-classes", settings={"model.kind": kind, "data.size": 60})


@pytest.mark.parametrize(
    ("kind", "more"),
    [("majority", set()), ("centroids", {"weights", "contour", "calibration", "bowl"})],
)
def test_a_learner_gets_the_panes_that_its_capabilities_allow(kind, more):
    expected = EVERY_LEARNERS | more
    assert set(layout.panes(three_classes(kind).debugger)) == expected
    with opened("three-classes", f"model.kind={kind}", "data.size=60") as ui:
        assert "step 7" in ui.do("next 7")
        for pane in sorted(expected):
            ui.do(f"view {pane} {pane}")
            assert ui.status.rows == ((pane,),)
            assert pickle.dumps(ui.content(pane))
        assert "has no" in ui.do("step")


@pytest.mark.parametrize("kind", ["majority", "centroids"])
def test_a_learner_gets_the_timeline_and_saving(kind, tmp_path):
    straight, wandering = three_classes(kind).seek(9), three_classes(kind)
    for command in ("next 30", "back 25", "epoch", "goto 9"):
        wandering.do(command)
    assert wandering.value("fingerprint") == straight.value("fingerprint")
    wandering.save(path := tmp_path / "my.run.json")
    assert load(path).seek(20).report()["train"] == straight.seek(20).report()["train"]
    assert "exact up to step 9" in stepgrad("replay", path, "--check").out
    rows = [[3, 0], [-2, 2], [-2, -3]]
    assert load_model(path).predict(rows).labels == wandering.predict(rows).labels
    assert (wandering.predict(rows).confidence is None) == (kind == "majority")


def test_a_learner_gets_breakpoints_edits_and_explanations():
    trainer = three_classes("centroids")
    losses = [trainer.seek(step).value("train.loss") for step in range(12)]
    trainer.seek(0).do(f"break loss < {losses[0] / 2}")
    trainer.do("continue")
    assert trainer.step == next(step for step, loss in enumerate(losses) if loss < losses[0] / 2)
    name = trainer.report()["classes"][1]
    trainer.do(f"set x2->{name} 7")
    assert trainer.weights()["layer1.weights"][1, 1] == trainer.value(f"x2->{name}") == 7
    found = trainer.explain(3)
    assert sum(term.part for term in found.terms) == pytest.approx(found.score)
    with pytest.raises(UserError, match="Nearest centroids has no graph"):
        trainer.do(f"blame x2->{name}")


# One op that blame knows nothing of, so that it has to take the long way.
CUBED_PRODUCT = Op(
    "cubed",
    lambda x, w: x @ w**3,
    [lambda grad, out, x, w: grad @ (w**3).T, lambda grad, out, x, w: x.T @ grad * 3 * w**2],
    elementwise=False,
)


class Twice(Layer, frozen=True, kw_only=True, tag="twice"):
    """Uses one matrix in two places."""

    def build(self, builder, below, tag):
        weights = builder.weights("twice", below.units, ["t1", "t2"], symbols=("T", None), std=0.8)
        like, matrix = below.with_units(weights.units), weights.matrix.node
        first = builder.apply("first", ops.MATMUL, below.node, matrix, like=like)
        bent = builder.apply("bent", ops.TANH, first.node, like=like)
        out = builder.apply("second", CUBED_PRODUCT, bent.node, matrix, like=like)
        return Block(self, below, out, weights)


@pytest.mark.parametrize("batch", [1, 4])
def test_blame_adds_up_for_a_weight_that_is_used_twice(batch):
    dataset = scenario(points()).debugger.dataset
    network = Network(dataset, Model(encoder=[Twice()]), Train(batch=batch))
    finish((timeline := Timeline(network)).seek(25))
    for index in range(4):
        found = finish(blame(timeline, network.tracer, network.parameters.at(index)))
        assert abs(found.end - found.start) > 1e-4
        assert found.pushes.sum() == pytest.approx(found.end - found.start, abs=1e-12)


class TwoNumbers(Task, frozen=True, tag="two-numbers"):
    """Each row has two answers, and either may be unknown."""

    losses = ("squared",)

    def score_names(self, loss):
        return ["first", "second"]

    def targets(self, labels, loss):
        return np.nan_to_num(labels)

    def mask(self, labels):
        return ~np.isnan(labels)


def test_a_task_may_have_several_answers_and_mask_some():
    dataset = scenario(points(40)).debugger.dataset
    x, random = dataset.inputs.matrix, np.random.default_rng(0)
    labels = x @ [[1, 3], [-2, 0.5]] + random.normal(size=(40, 2))
    labels[random.random((40, 2)) < 0.3] = np.nan
    dataset = replace(dataset, task=TwoNumbers(), labels=labels)
    network = Network(dataset, Model(bias=False), Train(batch="all", rate=0.3, epochs=300))
    finish((timeline := Timeline(network)).seek(300))
    weights, squares = timeline.state.weights.reshape(2, 2), 0
    for answer, column in enumerate(labels.T):
        known = ~np.isnan(column)
        best, residual, _, _ = np.linalg.lstsq(x[known], column[known])
        np.testing.assert_allclose(weights[:, answer], best, atol=1e-8)
        squares += residual[0]
    assert network.measure(timeline.state, np.arange(40))["loss"] == pytest.approx(squares / 40)
