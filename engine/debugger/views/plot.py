"""Losses and activations as curves with their slopes, drawn from the ops that train."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...arrays import Array
from ...models import ops
from ...models.graph import Graph, Values
from ...models.learner import Learner
from ...models.losses import LOSSES
from ...models.network import Network
from ...tasks import Classify, Rank
from ..debugger import Debugger
from .pane import Pane, has_weights
from .picking import evenly

ROWS, MARKS = 100, 200  # the most that are put on the curves
POINTS = 241  # on a curve; an odd number, so that 0 is one


@dataclass(frozen=True)
class Function:
    axis: str  # what it is a function of
    formula: str


FUNCTIONS = {
    "zero-one": Function("margin", "[margin ≤ 0]"),
    "hinge": Function("margin", "max(1 − margin, 0)"),
    "perceptron": Function("margin", "max(−margin, 0)"),
    "logistic": Function("margin", "log(1 + exp(−margin))"),
    "squared": Function("residual", "residual²"),
    "absolute": Function("residual", "|residual|"),
} | {name: Function("input", op.formula.format("z")) for name, op in ops.ACTIVATIONS.items()}


@dataclass(frozen=True)
class Curve:
    name: str
    values: Array
    slopes: Array
    at_examples: Array


@dataclass(frozen=True)
class PlotView:
    axis: str
    x: Array
    curves: list[Curve]
    examples: Array  # where training examples, or their hidden sums, lie on the axis


def evaluate(name: str, x: Array) -> tuple[Array, Array]:
    """A function's values and slopes."""
    if name == "zero-one":
        return (x <= 0) * 1.0, np.zeros(len(x))
    graph = Graph()
    leaf, y = graph.leaf("x", learns=True), graph.leaf("y")
    if name in LOSSES:
        LOSSES[name](graph, leaf, y)
    else:
        graph.apply(name, ops.ACTIVATIONS[name], leaf)
    # With y = 1 the score is the margin, and with y = 0 it is the residual.
    values: Values = [None] * len(graph.nodes)
    values[leaf], values[y] = x, 1.0 if FUNCTIONS[name].axis == "margin" else 0.0
    with np.errstate(all="ignore"):
        graph.forward(values)
        return values[-1], graph.backward(values, np.ones(len(x)))[leaf]


def describe_plot(names: Sequence[str]) -> str:
    x, lines = np.arange(-2.0, 3), []
    for name in names:
        values, slopes = evaluate(name, x)
        lines.append(f"{name} = {FUNCTIONS[name].formula}")
        for label, numbers in ((FUNCTIONS[name].axis, x), ("value", values), ("slope", slopes)):
            lines.append(f"  {label:<9}" + "".join(f"{number + 0.0:9.4f}" for number in numbers))
    return "\n".join(lines)


def look(debugger: Debugger) -> PlotView:
    network = debugger.network
    names = debugger.display.plot or (network.loss if network.loss in FUNCTIONS else "logistic",)
    axis = FUNCTIONS[names[0]].axis
    examples = _examples(debugger, network, axis)
    examples = examples[np.abs(examples) < 1e100]
    reach = float(np.ceil(max(5 if axis == "input" else 3, np.abs(examples).max(initial=0))))
    x = np.linspace(-reach, reach, POINTS)
    curves = [Curve(name, *evaluate(name, x), evaluate(name, examples)[0]) for name in names]
    return PlotView(axis, x, curves, examples)


def _examples(debugger: Debugger, network: Network, axis: str) -> Array:
    dataset, wiring = network.dataset, network.wiring
    rows, task = dataset.splits["train"], dataset.task
    if wiring.y is None:
        return np.zeros(0)
    rows = evenly(rows, ROWS)
    values = network.look(debugger.state, dataset.inputs, rows)
    if axis == "input":
        sums = [values[network.graph.nodes[node].inputs[0]] for node in wiring.hidden]
        return sums[0].ravel()[:MARKS] if sums else np.zeros(0)
    scores, y = values[wiring.scores], task.targets(dataset.truth[rows], network.loss)
    truth = y(np.arange(len(rows)))
    if axis == "residual":
        return (scores - truth).ravel()[:MARKS]
    if not isinstance(task, Classify):
        return np.zeros(0)
    if scores.shape[1] == 1:
        return (scores * truth).ravel()
    # Among many classes, the margin is the right class's lead over the best of the others.
    return scores[truth > 0] - np.where(truth > 0, -np.inf, scores).max(axis=1)


def _applies(learner: Learner) -> bool:
    """A ranking's loss is no function of one number."""
    return has_weights(learner) and not isinstance(learner.dataset.task, Rank)


PANE = Pane(look, _applies)
