"""A `[graph]` table: any small expression, stepped through and minimised like a network."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from ..arrays import Array
from ..autograd import Node, Op, losses, ops
from ..data.dataset import Dataset
from ..errors import UserError, suggest
from ..layers.layer import Builder
from ..layers.signal import Working
from ..spec import Finite, Spec
from .architecture import Architecture
from .edges import edges_of
from .network import DESCENT_KEYS, GradientLearner
from .plugin_ops import HOW_TO_GIVE, on_columns, plugin_op
from .settings import Model, Train

# Here a vector is a column, of shape (length, 1), and a plain number is a column of one.
DOT = Op(
    "dot",
    lambda a, b: a.T.dot(b),
    [lambda grad, out, a, b: grad * b, lambda grad, out, a, b: grad * a],
    formula="{0} · {1}",
    derivatives=["{1}", "{0}"],
    elementwise=False,
)
SUM = Op(
    "sum",
    lambda a: a.sum(keepdims=True),
    [lambda grad, out, a: grad * np.ones_like(a)],
    formula="Σ {0}",
    derivatives=["1"],
    elementwise=False,
)


def _down_columns(function: Callable[..., Array]) -> Callable[..., Array]:
    return lambda *arrays: function(*(array.T for array in arrays)).T


SOFTMAX = replace(
    ops.SOFTMAX,
    forward=_down_columns(ops.SOFTMAX.forward),
    backward=[_down_columns(rule) for rule in ops.SOFTMAX.backward if rule],
)
OPS = {
    "+": ops.ADD,
    "-": ops.SUBTRACT,
    "*": ops.MULTIPLY,
    "/": ops.DIVIDE,
    "^": ops.POWER,
    "logistic": losses.LOGISTIC,
    **{op.name: op for op in (ops.MAX, ops.SQUARE, ops.ABS, ops.EXP, ops.LOG, DOT, SUM, SOFTMAX)},
    **ops.ACTIVATIONS,
}
ALIASES = {"add": "+", "subtract": "-", "sub": "-", "multiply": "*", "mul": "*", "×": "*"}
ALIASES |= {"divide": "/", "div": "/", "÷": "/", "power": "^", "pow": "^", "**": "^"}


class ExpressionNode(Spec, frozen=True):
    name: str
    op: str
    args: list[str | Finite]  # earlier names, or numbers


class Expression(Spec, frozen=True):
    inputs: dict[str, Finite | list[Finite]]
    nodes: list[ExpressionNode]
    fixed: list[str] = []  # inputs that are data: they get no gradient and never change


class ExpressionLearner(GradientLearner):
    """The inputs are its weights, and the last node is its loss."""

    title = "a [graph]"
    keys = DESCENT_KEYS
    loss_name = "its last node"

    def __init__(self, dataset: Dataset, expression: Expression, train: Train) -> None:
        self.expression = expression
        architecture = _build(expression, dataset.pipeline.resources.ops)
        super().__init__(dataset, Model(), train, architecture, loss=None)

    @property
    def description(self) -> str:
        return f"{len(self.expression.nodes)}-node graph"

    def first_weights(self) -> Array:
        return np.hstack([self.expression.inputs[layer.name] for layer in self.parameters.layers])


def _build(expression: Expression, own_ops: Mapping[str, Op]) -> Architecture:
    builder = Builder()
    named: dict[str, Node] = {}
    lengths: dict[Node, int] = {}
    given: dict[Node, Array] = {}

    def constant(name: str, value: float | list[float]) -> Node:
        node = builder.node(name)
        given[node], lengths[node] = np.array(value, float).reshape(-1, 1), np.size(value)
        return node

    for name in expression.fixed:
        if name not in expression.inputs:
            hint = suggest(name, expression.inputs)
            raise UserError(f"no input {name!r}. {hint}", key="graph.fixed")
    for name, value in expression.inputs.items():
        if not (size := np.size(value)):
            raise UserError("give at least one number.", key=f"graph.inputs.{name}")
        if name in expression.fixed:
            named[name] = constant(name, value)
            continue
        parts = [name] if size == 1 else _part_names(name, size, expression, builder)
        layer = builder.weights(
            name, parts, ["value"], symbols=(name, None), std=0, has_units=False
        )
        named[name], lengths[layer.matrix.node] = layer.matrix.node, size

    for written in expression.nodes:
        op = _checked_op(written, named, own_ops)
        args = [named[a] if isinstance(a, str) else constant(f"{a:g}", a) for a in written.args]
        if written.op in own_ops:
            op, length = on_columns(op, [lengths[arg] for arg in args])
            named[written.name] = node = builder.node(written.name, op, *args)
            lengths[node] = length
            continue
        # A plain number goes with each value of a vector, except in a dot product.
        if len({lengths[arg] for arg in args} - (set() if op is DOT else {1})) > 1:
            raise _fault(written, "its arguments must be of the same length.")
        named[written.name] = node = builder.node(written.name, op, *args)
        lengths[node] = 1 if op in (DOT, SUM) else max(lengths[arg] for arg in args)
        if op is DOT:
            builder.workings[node] = Working(terms=lambda index, a, b: (a[:, 0], b[:, 0]))

    if not (expression.nodes and lengths[builder.nodes[-1]] == 1 and builder.layer_weights):
        message = "it needs an input that is not fixed, and a last node that is one number."
        raise UserError(message, key="graph")
    last = builder.nodes[-1]
    architecture = Architecture(builder, x=None, y=None, scores=last, loss=last, given=given)
    reached = {edge.input for edge in edges_of(architecture.graph)}
    for layer in builder.layer_weights:
        if layer.matrix.node not in reached:
            message = "the last node does not use it. Remove it."
            raise UserError(message, key=f"graph.inputs.{layer.name}")
    return architecture


def _part_names(name: str, size: int, expression: Expression, builder: Builder) -> list[str]:
    """`w1`, `w2`...; or `w[1]`, `w[2]`..., where one of those names means something else."""
    taken = {
        *expression.inputs,
        *(part for layer in builder.layer_weights for part in layer.inputs),
    }
    plain = [f"{name}{number}" for number in range(1, size + 1)]
    return [f"{name}[{n}]" for n in range(1, size + 1)] if taken.intersection(plain) else plain


def _checked_op(written: ExpressionNode, named: dict[str, Node], own_ops: Mapping[str, Op]) -> Op:
    op = OPS.get(ALIASES.get(written.op, written.op))
    if written.op in own_ops:
        op = plugin_op(written.op, [*OPS, *ALIASES], own_ops)
    if op is None:
        hint = suggest(written.op, [*own_ops, *OPS])
        raise _fault(written, f"there is no op {written.op!r}. {hint} {HOW_TO_GIVE}")
    if len(written.args) != len(op.backward):
        raise _fault(written, f"{written.op!r} takes {len(op.backward)} arguments.")
    if written.name in named:
        raise _fault(written, "that name is taken. Choose another.")
    for arg in written.args:
        if isinstance(arg, str) and arg not in named:
            raise _fault(written, f"{arg!r} is not defined above. {suggest(arg, named)}")
    return op


def _fault(written: ExpressionNode, message: str) -> UserError:
    return UserError(f"in {written.name!r}, {message}", key="graph.nodes")
