"""Losses and activations as curves with their slopes, drawn from the ops that train."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ...arrays import Array, evenly
from ...autograd import Graph, Node, Op, ops
from ...autograd.losses import LOSSES, Loss
from ...data.dataset import Dataset
from ...debugger.debugger import Debugger
from ...models.learner import Learner
from ...models.plugin_ops import as_loss, own_activations, own_losses
from ..pane import Pane, has_graph
from ..weights.units import hidden_blocks

ROWS, MARKS = 100, 200  # the most rows that are sampled, and the most marks put on a curve
POINTS = 241  # A curve has an odd number of points, so that one of them is at 0.


@dataclass(frozen=True)
class Function:
    axis: str  # what it is a function of
    formula: str
    op: Op | None = None  # if it is the user's own


FUNCTIONS = {
    "zero-one": Function("margin", "[margin ≤ 0]"),
    "hinge": Function("margin", "max(1 − margin, 0)"),
    "perceptron": Function("margin", "max(−margin, 0)"),
    "logistic": Function("margin", "log(1 + exp(−margin))"),
    # These two take a score for each class. Their curves are those of two classes.
    "softmax": Function("margin", "exp(margin) / (exp(margin) + 1), for the right class of two"),
    "cross-entropy": Function("margin", "−log(softmax), for the right class of two"),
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


def functions(dataset: Dataset) -> dict[str, Function]:
    """The built-in ones and the user's. An activation that mixes its units has no curve."""
    found, axis = {}, "margin" if dataset.task.chooses else "residual"
    for name, op in own_activations(dataset).items():
        if op.elementwise:
            found[name] = Function("input", op.formula.format("z", out="out") or f"{name}(z)", op)
    for name, op in own_losses(dataset).items():
        formula = op.formula.format("score", "y", out="out") or f"{name}(score, y)"
        if as_loss(op).encoding == "sign":
            found[name] = Function(axis, f"{formula}, at y = {int(axis == 'margin')}", op)
        else:
            found[name] = Function("margin", f"{formula}, for the right class of two", op)
    return found | FUNCTIONS


def _loss(name: str, own: Op | None) -> Loss | None:
    return as_loss(own) if own and len(own.backward) == 2 else LOSSES.get(name)


def _is_of_classes(name: str, own: Op | None) -> bool:
    loss = _loss(name, own)
    return name == "softmax" or bool(loss and loss.encoding == "one-hot")


@np.errstate(all="ignore")
def evaluate(name: str, x: Array, function: Function | None = None) -> tuple[Array, Array]:
    """A function's values and slopes. One of the user's has to be given as well as named."""
    function = function or FUNCTIONS[name]
    own = function.op
    if not len(x):
        return x, x
    if name == "zero-one":
        return (x <= 0) * 1.0, np.zeros(len(x))
    if _is_of_classes(name, own):
        # The right class scores the margin, and its rival 0.
        scores = np.column_stack([x, np.zeros(len(x))])
        return _of_classes(name, scores, np.zeros(len(x), int), own)
    score, y = Node("x"), Node("y")
    loss = _loss(name, own)
    last = loss.build(score, y) if loss else Node(name, own or ops.ACTIVATIONS[name], score)
    graph, column = Graph(last, wrt=[score]), x[:, None]
    # With y = 1 the score is the margin, and with y = 0 it is the residual.
    values = graph.forward({score: column, y: np.full(column.shape, function.axis == "margin")})
    return values[last].ravel(), graph.backward(values)[score].ravel()


def _of_classes(name: str, scores: Array, labels: Array, own: Op | None) -> tuple[Array, Array]:
    """The right class's probability or its loss, and the slope of that by the class's own score."""
    right = np.arange(len(labels)), labels
    if name == "softmax":
        p = ops.softmax(scores)[right]
        return p, p * (1 - p)
    score, y = Node("x"), Node("y")
    loss = (as_loss(own) if own else LOSSES[name]).build(score, y)
    graph = Graph(loss, wrt=[score])
    values = graph.forward({score: scores, y: np.eye(scores.shape[1])[labels]})
    return values[loss].ravel(), graph.backward(values)[score][right]


def describe_plot(chosen: Mapping[str, Function]) -> str:
    x, lines = np.arange(-2.0, 3), []
    for name, function in chosen.items():
        values, slopes = evaluate(name, x, function)
        lines.append(f"{name} = {function.formula}")
        for label, numbers in ((function.axis, x), ("value", values), ("slope", slopes)):
            lines.append(f"  {label:<9}" + "".join(f"{number + 0.0:9.4f}" for number in numbers))
    return "\n".join(lines)


def content(debugger: Debugger) -> PlotContent:
    loss, known = debugger.learner.loss_name or "", functions(debugger.dataset)
    # A loss of the user's that was chosen for one run may not suit the task of another.
    names = [name for name in debugger.display.plot if name in known]
    names = names or [loss if loss in known else "logistic"]
    axis = known[names[0]].axis
    examples, scores, labels = _examples(debugger, axis)
    drawn = np.abs(examples) < 1e100
    examples = examples[drawn]
    reach = float(np.ceil(max(5 if axis == "input" else 3, np.abs(examples).max(initial=0))))
    x = np.linspace(-reach, reach, POINTS)

    def at_examples(name: str) -> Array:
        """With more than two classes, every rival counts, so the marks lie off the curve."""
        own = known[name].op
        if _is_of_classes(name, own) and scores is not None and labels is not None:
            return _of_classes(name, scores[drawn], labels[drawn], own)[0]
        return evaluate(name, examples, known[name])[0]

    curves = [Curve(name, *evaluate(name, x, known[name]), at_examples(name)) for name in names]
    return PlotContent(axis, x, curves, examples)


def _examples(debugger: Debugger, axis: str) -> tuple[Array, Array | None, Array | None]:
    """Where the examples lie on the axis. If each class has a score, those and the labels too."""
    dataset, tracer = debugger.dataset, debugger.tracer
    if not dataset.task.has_examples:
        return np.zeros(0), None, None
    rows = evenly(dataset.splits["train"], ROWS)
    values = tracer.activations(debugger.state.weights, dataset.inputs, rows)
    if axis == "input":
        sums = [values[block.sums] for block in hidden_blocks(debugger.learner) if block.sums]
        return sums[0].ravel()[:MARKS] if sums else np.zeros(0), None, None
    scores, labels = values[tracer.scores], dataset.labels[rows]
    if axis == "residual":
        return (scores - tracer.objective.targets(rows)).ravel()[:MARKS], None, None
    if (margins := dataset.task.margins(scores, labels)) is None:
        return np.zeros(0), None, None
    if scores.shape[1] == 1 or labels.ndim > 1:
        return margins, None, None
    return margins, scores, labels.astype(int)


def _applies(learner: Learner) -> bool:
    """A loss over candidates or tokens depends on many scores, so it cannot be drawn as a curve."""
    task = learner.dataset.task
    return has_graph(learner) and not (task.ranks or task.per_token)


PANE = Pane(content, _applies)
