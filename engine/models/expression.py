"""A `[graph]` table: any small expression, stepped through and minimised like a network."""

import numpy as np

from ..arrays import Array
from ..dataset import Dataset
from ..errors import UserError, suggest
from ..spec import Finite, Spec
from . import ops
from .learner import State
from .network import Network
from .settings import Model, Train
from .wiring import Wiring

# Here a vector is a column, so a dot product is of two columns.
_DOT = ops.Op("dot", "{0} · {1}", lambda a, b: a.T.dot(b), (
    ops.Rule("{1}", lambda g, out, a, b: g * b),
    ops.Rule("{0}", lambda g, out, a, b: g * a),
), elementwise=False)  # fmt: skip
OPS = {
    "+": ops.ADD,
    "-": ops.SUBTRACT,
    "*": ops.MULTIPLY,
    "max": ops.MAX,
    "dot": _DOT,
    "square": ops.SQUARE,
    "abs": ops.ABSOLUTE,
    "logistic": ops.LOGISTIC,
    **ops.ACTIVATIONS,
}
ALIASES = {"add": "+", "subtract": "-", "sub": "-", "multiply": "*", "mul": "*", "×": "*"}


class Step(Spec, frozen=True):
    name: str
    op: str
    args: list[str | Finite]  # earlier names, or numbers


class Expression(Spec, frozen=True):
    inputs: dict[str, Finite | list[Finite]]
    nodes: list[Step]
    fixed: list[str] = []  # inputs that are data: they get no gradient and never change


class ExpressionNetwork(Network):
    """The inputs are its weights, and the last node is its loss."""

    def __init__(self, dataset: Dataset, expression: Expression, train: Train) -> None:
        self.expression = expression
        super().__init__(dataset, Model(), train)

    @property
    def description(self) -> str:
        return f"{len(self.expression.nodes)}-node graph"

    def start(self) -> State:
        state = super().start()
        for layer in self.wiring.layers:
            given = _column(self.expression.inputs[layer.name])
            self.wiring.slots[layer.node].view(state.weights)[:] = given
        return state

    def _wire(self) -> Wiring:
        spec, wiring = self.expression, Wiring()
        graph = wiring.graph
        wiring.x = graph.leaf("x")  # there are no features, so nothing reads it
        nodes: dict[str, int] = {}
        lengths: dict[int, int] = {}

        def constant(name: str, value: float | list[float]) -> int:
            op = ops.Op("given", name, lambda x: _column(value), (None,), elementwise=False)
            wiring.constants.add(node := graph.apply(name, op, wiring.x))
            lengths[node] = len(_column(value))
            return node

        for name in spec.fixed:
            if name not in spec.inputs:
                raise UserError(f"graph.fixed: no input {name!r}. {suggest(name, spec.inputs)}")
        for name, value in spec.inputs.items():
            size = len(_column(value))
            if not size:
                raise UserError(f"graph.inputs.{name}: give at least one number.")
            parts = [name] if size == 1 else [f"{name}{place + 1}" for place in range(size)]
            if name in spec.fixed:
                nodes[name] = constant(name, value)
            else:
                layer = wiring.weights(
                    name, parts, ["value"], bias=False, deviation=1, symbols=(name, "")
                )
                nodes[name], lengths[layer.node] = layer.node, size

        for step in spec.nodes:
            where, op = f"graph.nodes, {step.name!r}", OPS.get(ALIASES.get(step.op, step.op))
            if op is None:
                raise UserError(f"{where}: there is no op {step.op!r}. {suggest(step.op, OPS)}")
            if len(step.args) != len(op.rules):
                raise UserError(f"{where}: {step.op!r} takes {len(op.rules)} arguments.")
            if step.name in nodes:
                raise UserError(f"{where}: that name is taken. Choose another.")
            for arg in step.args:
                if isinstance(arg, str) and arg not in nodes:
                    raise UserError(f"{where}: {arg!r} is not defined above. {suggest(arg, nodes)}")
            args = [nodes[a] if isinstance(a, str) else constant(f"{a:g}", a) for a in step.args]
            if len({lengths[arg] for arg in args}) > 1:
                raise UserError(f"{where}: its arguments must be of the same length.")
            nodes[step.name] = wiring.scores = graph.apply(step.name, op, *args)
            lengths[wiring.scores] = 1 if op is _DOT else lengths[args[0]]

        if not spec.nodes or lengths[wiring.scores] != 1 or not wiring.layers:
            raise UserError(
                "graph: it needs an input that is not fixed, and a last node that is one number."
            )
        reached = {edge.input for edge in graph.edges}
        if unused := [layer.name for layer in wiring.layers if layer.node not in reached]:
            raise UserError(f"graph.inputs.{unused[0]}: the last node does not use it. Remove it.")
        return wiring


def _column(value: float | list[float]) -> Array:
    return np.array(value, float).reshape(-1, 1)
