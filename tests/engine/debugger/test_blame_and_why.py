"""The parts that `blame` and `why` give add up to what they explain."""

from dataclasses import replace

import numpy as np
import pytest
from setups import NUMBERS, WORDS, bits, points, scenario, texts
from stepgrad.engine.data.inputs import SparseInputs
from stepgrad.engine.debugger.explain.pushes.blame import blame
from stepgrad.engine.debugger.work import finish
from stepgrad.engine.models.weight_names import find_weight
from stepgrad.scenarios import load

DATA = {
    "dense": (points(), NUMBERS),
    "three classes": (points(classes=3), NUMBERS),
    "sparse": (texts(11, vocabulary=9), WORDS),
}


def blamed(trainer, weight):
    debugger, parameters = trainer.debugger, trainer.debugger.parameters
    index = find_weight(parameters, weight) if isinstance(weight, str) else weight
    return finish(blame(debugger.timeline, debugger.tracer, parameters.at(index)))


def assert_adds_up(trainer):
    before, size = bits(trainer), trainer.debugger.learner.size
    for place in {0, size // 3, size // 2, size - 2, size - 1}:
        found = blamed(trainer, place)
        total = found.start + found.pushes.sum() + found.penalty + found.edits
        assert total == pytest.approx(trainer.debugger.state.weights[place], abs=1e-9)
    assert bits(trainer) == before


@pytest.mark.parametrize(
    "train",
    [
        {"batch": 1},
        {"batch": 4, "l2": 0.1, "schedule": "inverse-sqrt"},
        {"batch": 1, "l1": 0.05},
        {"batch": "all", "l1": 0.02, "l2": 0.05, "clip": 0.1, "class_weights": "balanced"},
    ],
    ids=str,
)
@pytest.mark.parametrize("data", DATA)
def test_blame_adds_up(data, train):
    model = {"hidden": [2], "dropout": 0.2}
    assert_adds_up(scenario(*DATA[data], model=model, train=train | {"epochs": 3}).train())


def test_blame_adds_up_in_a_batch_that_stays_sparse(monkeypatch):
    monkeypatch.setattr(SparseInputs, "DENSE_CELLS", 0)
    assert_adds_up(scenario(*DATA["sparse"], train={"batch": 4}).train())


@pytest.mark.parametrize("name", ["shapes", "word-order"])
def test_blame_adds_up_for_shared_weights(name):
    settings = {"data.size": 24, "train.optimizer": "sgd", "train.batch": 4}
    assert_adds_up(load(name, settings=settings).seek(6))


def test_blame_has_a_row_for_edits():
    trainer, jumps = load("xor"), 0
    trainer.do("set x1->h1 0.25")
    for step, value in [(5, 2), (6, -1), (30, 0.5)]:
        jumps += value - trainer.seek(step).value("x1->h1")
        trainer.do(f"set x1->h1 {value}")
        trainer.do(f"set train.rate={step / 100} train.l2=0.01")
        assert_adds_up(trainer)
    found = blamed(trainer.seek(50), "x1->h1")
    assert (found.start, found.edits) == (0.25, pytest.approx(jumps))
    printed = [float(line.split()[0]) for line in trainer.do("blame x1->h1").splitlines()[1:]]
    assert sum(printed) == pytest.approx(found.end - found.start, abs=1e-9)


def test_each_example_gets_its_own_push():
    found = blamed(load("three-points").seek(1), "x1")
    assert found.pushes == pytest.approx([0.1 * 2 * 2 / 3, 0.1 * 2 * 4 / 3, 0])


def test_the_hardest_push_is_where_the_weight_moved_most():
    trainer = load("xor")
    values = [trainer.seek(step).value("x1->h1") for step in range(41)]
    found, moves = blamed(trainer, "x1->h1"), np.abs(np.diff(values))
    (row,) = trainer.debugger.learner.batches.after(moves.argmax())
    assert found.hardest[row] == moves.argmax() and found.curve == (list(range(41)), values)


@pytest.mark.parametrize("data", DATA)
def test_why_adds_up_to_the_score(data):
    trainer = scenario(*DATA[data]).train()
    for example in range(1, 12):
        found = trainer.explain(example)
        parts = [term.value * term.weight for term in found.terms]
        assert found.method == "value × weight" and parts == sorted(parts, key=abs, reverse=True)
        assert sum(parts) == pytest.approx(trainer.value(f"score {example}"), abs=1e-9)
        # Typed input has no label for a mistake to be set against.
        assert trainer.explain(DATA[data][0][example - 1]) == replace(found, contrast=None)


def test_a_network_is_explained_by_gradient_times_input():
    trainer = load("backprop")
    found = trainer.explain(1)
    nudged = [trainer.value(f"score of {x}") for x in ("1.000001, 2", "1, 2.000001")]
    slopes = {term.feature: term.weight for term in found.terms}
    assert found.method == "gradient × input"
    assert [slopes["x1"], slopes["x2"]] == pytest.approx(
        (np.array(nudged) - found.score) * 1e6, 1e-4
    )
    assert found.hidden[0][1] == pytest.approx([0.5, 0.731059])
    assert trainer.do("try 1, 2").splitlines()[1:] == trainer.do("why 1").splitlines()[1:]


def test_why_says_how_many_units_of_a_wide_layer_it_leaves_out():
    said = load("xor", settings={"model.hidden": [40], "model.init": "random"}).do("why 1")
    assert "] and 8 more" in said
