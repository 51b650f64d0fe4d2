"""Every derivative that the graph view states is the one that finite differences measure."""

import re

import numpy as np
import pytest
from encoder_cases import ENCODERS, LANGUAGE_MODELS, case, jostled, language_case
from expressions import random_expression
from setups import WORDS, points, scenario, texts
from stepgrad.engine.debugger.explain.stepping.numerals import Numerals
from stepgrad.engine.debugger.explain.stepping.shown_graph import shown_graph
from stepgrad.engine.debugger.explain.stepping.substeps import substeps
from stepgrad.engine.debugger.work import finish
from stepgrad.engine.models.expression import OPS
from stepgrad.engine.views.graph import update
from stepgrad.engine.views.graph.graph import content
from stepgrad.scenarios import load

NUDGE = 1e-6
NUMBER = r"\(?(-?[\d.]+(?:e-?\d+)?)\)?"


def close_to(value):
    return pytest.approx(value, rel=1e-4, abs=3e-6)


class Measurer:
    """Finite differences on the forward pass alone. It uses no backward rule."""

    def __init__(self, debugger):
        self.shown = shown_graph(debugger.tracer)
        trace = debugger.tracer.trace(debugger.state.weights, debugger.state.step, 0)
        self.leaves = {node: value for node, value in trace.values.items() if not node.op}
        self.values = self.shown.graph.evaluate(self.leaves.copy())
        self.factors = trace.gradients[debugger.tracer.loss]

    def _moved(self, node, index, shift):
        value = self.values[node].astype(float)
        value.flat[index] += shift
        return value

    def gradient(self, node, index):
        def total(shift):
            values = self.shown.graph.evaluate(
                self.leaves | {node: self._moved(node, index, shift)}
            )
            return (values[self.shown.loss] * self.factors).sum()

        return (total(NUDGE) - total(-NUDGE)) / (2 * NUDGE)

    def slopes(self, edge, index):
        def out(shift):
            inputs = [self.values[node] for node in edge.node.inputs]
            inputs[edge.position] = self._moved(edge.input, index, shift)
            return edge.op.forward(*inputs).ravel()

        with np.errstate(invalid="ignore"):  # A masked score is −∞ on both sides.
            return np.nan_to_num((out(NUDGE) - out(-NUDGE)) / (2 * NUDGE))


def check_chain(line, measurer, edge, index):
    """Each pair of numbers is ∂loss/∂node and ∂node/∂input at one value of the node."""
    *_, symbols, numbers, result = line.split(" = ")
    if " × ∂" not in symbols:
        return 0
    assert symbols.count(" × ") == 1
    products = [term for term in numbers.split(" + ") if not term.endswith("more")]
    assert len(products) == 1 or symbols.startswith("Σ")
    slopes, total = measurer.slopes(edge, index), 0
    for product in products:
        above, local = map(float, re.fullmatch(f"{NUMBER} × {NUMBER}", product).groups())
        fitting = np.flatnonzero(np.isclose(slopes, local, rtol=1e-4, atol=3e-6))
        assert any(measurer.gradient(edge.node, at) == close_to(above) for at in fitting), line
        total += above * local
    if "more" not in numbers:
        assert total == pytest.approx(float(result), rel=1e-4, abs=3e-5), line
    return 1


def check_every_edge(trainer):
    debugger, chains = trainer.debugger, 0
    trainer.do("toggle digits on")
    measurer = Measurer(debugger)
    for number, substep in enumerate(substeps(debugger.tracer), 1):
        if not (edge := substep.edge):
            continue
        debugger.substep = number
        shown = finish(content(debugger))
        account, index = shown.account, shown.focus
        assert account.nudge is None or account.nudge.verdict == "agrees", account
        if debugger.tracer.working(edge.input).lines_back:  # An LSTM's gates have their own test.
            continue
        for line in account.formulas:
            chains += line.count(" = ") >= 3 and check_chain(line, measurer, edge, index)
        name, *_, result = account.formulas[-1].split(" = ")
        is_last = edge == measurer.shown.uses(edge.input)[-1]
        assert name.startswith("∂" if is_last else "path "), account
        if is_last:
            # What comes back through time is inside the recurrent op, and is its last part.
            later = re.search(f"later tokens = .* {NUMBER} = ", account.formulas[-1])
            stated = float(result) - (float(later[1]) if later else 0)
            assert stated == close_to(measurer.gradient(edge.input, index)), account
    return chains


def shaken(trainer):
    trainer.debugger.state.weights[:] = jostled(trainer.debugger.learner).weights
    return trainer


@pytest.mark.parametrize("op", OPS)
def test_every_op_with_its_inputs_used_again(op):
    for size in (1, 3):
        a, b = ([0.7, 1.3, 0.4][:size], [1.6, 0.2, 0.9][:size])
        nodes = [
            {"name": "n", "op": op, "args": ["a", "b"][: len(OPS[op].backward)]},
            {"name": "m", "op": "*", "args": ["n", "a"]},
            {"name": "k", "op": "dot", "args": ["m", "b"]},
            {"name": "out", "op": "*", "args": ["k", "k"]},
        ]
        graph = {"inputs": {"a": a, "b": b}, "nodes": nodes}
        assert check_every_edge(load("expression", settings={"graph": graph})) >= 2


@pytest.mark.parametrize("seed", range(12))
def test_random_graphs(seed):
    assert check_every_edge(random_expression(seed)) >= 1


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("loss", ["squared", "hinge", "perceptron", "logistic", "cross-entropy"])
def test_every_loss_with_weighted_classes(loss, classes):
    if (loss, classes) == ("squared", 3):
        trainer = scenario(points(classes=0), train={"loss": "absolute"}, data={"task": "regress"})
    else:
        train = {"loss": loss, "class_weights": "balanced"}
        model = {"hidden": [3, 2], "activation": "tanh", "dropout": 0.2}
        trainer = scenario(points(classes=classes), model=model, train=train)
    assert check_every_edge(shaken(trainer)) >= 3


def test_sparse_words():
    assert check_every_edge(shaken(scenario(texts(classes=3), WORDS))) >= 3


@pytest.mark.parametrize("name", [*ENCODERS, *LANGUAGE_MODELS])
def test_every_layer(name, tmp_path):
    trainer = case(name, (4, 5)) if name in ENCODERS else language_case(tmp_path, name, (4, 4))
    assert check_every_edge(shaken(trainer)) >= 2


def test_the_worked_example_has_one_number_for_each_symbol():
    trainer = load("backprop")
    assert "∂loss/∂z × ∂z/∂V = -0.731 × 2 = -1.462" in trainer.do("step 12")
    trainer.do("toggle digits")
    assert "∂loss/∂h × ∂h/∂z = -2.924234 × 0.25 = -0.731059" in trainer.do("reverse-step")


def test_paths_add_up_and_only_their_sum_is_called_the_gradient():
    nodes = [{"name": "b", "op": "+", "args": ["a", "a"]}]
    nodes.append({"name": "c", "op": "*", "args": ["b", "b"]})
    trainer = load("expression", settings={"graph": {"inputs": {"a": 1}, "nodes": nodes}})
    assert "∂c/∂a" not in trainer.do("step 6")
    assert "∂c/∂a = path 1 + path 2 = 4 + 4 = 8" in trainer.do("step")


@pytest.mark.parametrize(
    ("value", "usual", "more"),
    [
        (-0.7310586, "-0.731", "-0.731059"),
        (1.4621172, "1.462", "1.462117"),
        (0.0123456, "0.0123", "0.012346"),
        (123.456789, "123.5", "123.456789"),
        (1200.0, "1200", "1200"),
        (0.1 + 0.2, "0.3", "0.3"),
        (0.9999704, "1.000", "0.999970"),
        (-0.0, "0", "0"),
        (3.14159e-7, "3.14e-7", "3.14159e-7"),
    ],
)
def test_numbers_have_three_or_four_digits_and_more_on_request(value, usual, more):
    assert (Numerals().figure(value), Numerals(more_digits=True).figure(value)) == (usual, more)


def softmax_stop(init):
    rows = [{"x1": 1, "x2": 0, "y": y} for y in "abc"]
    model, train = {"bias": False, "init": [[[w, 0] for w in init]]}, {"shuffle": False}
    trainer = scenario(rows, model=model, train=train | {"loss": "cross-entropy"})
    trainer.do("step 3")
    return trainer, finish(content(trainer.debugger)).account


def test_softmax_is_a_stop_with_the_probabilities_side_by_side():
    trainer, account = softmax_stop(np.log([1, 2, 5]).tolist())
    assert account.formulas == ["p[a] = exp(score) / Σ exp(score) = 1 / 8 = 0.125"]
    assert account.strip.columns == ["a", "b", "c"]
    assert dict(account.strip.rows)["p"] == pytest.approx([1 / 8, 2 / 8, 5 / 8])
    assert trainer.value("value p") == pytest.approx([1 / 8, 2 / 8, 5 / 8])
    assert "loss = −log p[a] = −log(0.125) = 2.079" in trainer.do("step")
    assert "∂loss/∂p[a] = -1 / p[y] = -1 / 0.125 = -8" in trainer.do("step")
    assert "= -8 × 0.109 = -0.875" in trainer.do("step")
    assert "p" not in [node.name for node in trainer.debugger.tracer.graph.nodes]


@pytest.mark.parametrize("lead", [40, 2000])
def test_a_confident_mistake_keeps_the_loss_and_the_gradient_of_training(lead):
    trainer, account = softmax_stop([0, lead, 0])
    assert "score − max" in account.formulas[0]
    said = [trainer.do("step") for _ in range(3)]
    assert said[0].splitlines()[1].endswith(f"= {lead}")
    assert re.search(r"∂loss/∂score\[a\].* = -1\n", said[2]) and "nan" not in "".join(said)
    nudge = finish(content(trainer.debugger)).account.nudge
    assert nudge is None or nudge.verdict == "agrees"


@pytest.mark.parametrize("name", ["dropout", "sparse", "language"])
def test_an_update_worked_out_in_pieces_is_the_one_that_training_makes(name, tmp_path, monkeypatch):
    train = {"batch": 5, "optimizer": "adam", "l2": 0.1, "clip": 0.2}
    trainer = {
        "dropout": lambda: scenario(points(), model={"hidden": [3], "dropout": 0.3}, train=train),
        "sparse": lambda: scenario(texts(), WORDS, train={"batch": 5, "optimizer": "adagrad"}),
        "language": lambda: language_case(tmp_path, "transformer"),
    }[name]().seek(1)
    debugger = trainer.debugger
    monkeypatch.setattr(update, "PIECE", debugger.learner.step_cost / 3)
    assert len(list(update.of_update(debugger))) > 3
    weights = finish(update.of_update(debugger)).updates.weights
    trainer.seek(2)
    for weight in weights[:10]:
        assert weight.new == pytest.approx(trainer.value(weight.name), abs=1e-9)
        assert weight.new != weight.old
