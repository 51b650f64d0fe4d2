"""Losses and activations as curves with their slopes, drawn from the ops that train."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...arrays import Array
from ...autograd import Graph, Node, ops
from ...autograd.losses import LOSSES
from ...debugger.debugger import Debugger
from ...models.learner import Learner
from ..pane import Pane, has_graph
from ..picking import evenly
from ..weights.units import hidden_blocks

ROWS, MARKS = 100, 200  # the most rows that are sampled, and the most marks put on a curve
POINTS = 241  # A curve has an odd number of points, so that one of them is at 0.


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
class PlotContent:
    axis: str
    x: Array
    curves: list[Curve]
    examples: Array  # where training examples, or their hidden sums, lie on the axis


def evaluate(name: str, x: Array) -> tuple[Array, Array]:
    """A function's values and slopes."""
    if name == "zero-one":
        return (x <= 0) * 1.0, np.zeros(len(x))
    score, y = Node("x"), Node("y")
    last = (
        LOSSES[name].build(score, y) if name in LOSSES else Node(name, ops.ACTIVATIONS[name], score)
    )
    graph = Graph(last, wrt=[score])
    with np.errstate(all="ignore"):
        # With y = 1 the score is the margin, and with y = 0 it is the residual.
        values = graph.forward({score: x, y: np.array(float(FUNCTIONS[name].axis == "margin"))})
        return values[last], graph.backward(values)[score]


def describe_plot(names: Sequence[str]) -> str:
    x, lines = np.arange(-2.0, 3), []
    for name in names:
        values, slopes = evaluate(name, x)
        lines.append(f"{name} = {FUNCTIONS[name].formula}")
        for label, numbers in ((FUNCTIONS[name].axis, x), ("value", values), ("slope", slopes)):
            lines.append(f"  {label:<9}" + "".join(f"{number + 0.0:9.4f}" for number in numbers))
    return "\n".join(lines)


def content(debugger: Debugger) -> PlotContent:
    loss = debugger.learner.loss_name or ""
    names = debugger.display.plot or (loss if loss in FUNCTIONS else "logistic",)
    axis = FUNCTIONS[names[0]].axis
    examples = _examples(debugger, axis)
    examples = examples[np.abs(examples) < 1e100]
    reach = float(np.ceil(max(5 if axis == "input" else 3, np.abs(examples).max(initial=0))))
    x = np.linspace(-reach, reach, POINTS)
    curves = [Curve(name, *evaluate(name, x), evaluate(name, examples)[0]) for name in names]
    return PlotContent(axis, x, curves, examples)


def _examples(debugger: Debugger, axis: str) -> Array:
    dataset, tracer = debugger.dataset, debugger.tracer
    if not dataset.task.has_examples:
        return np.zeros(0)
    rows = evenly(dataset.splits["train"], ROWS)
    values = tracer.activations(debugger.state.weights, dataset.inputs, rows)
    if axis == "input":
        sums = [values[block.sums] for block in hidden_blocks(debugger.learner) if block.sums]
        return sums[0].ravel()[:MARKS] if sums else np.zeros(0)
    if axis == "residual":
        return (values[tracer.scores] - tracer.objective.targets(rows)).ravel()[:MARKS]
    margins = dataset.task.margins(values[tracer.scores], dataset.labels[rows])
    return np.zeros(0) if margins is None else margins


def _applies(learner: Learner) -> bool:
    """A loss over candidates or tokens depends on many scores, so it cannot be drawn as a curve."""
    task = learner.dataset.task
    return has_graph(learner) and not (task.ranks or task.per_token)


PANE = Pane(content, _applies)
