"""A logic gate: its truth table, and the units that are learning it."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Array, Rows
from ...data.inputs import Inputs
from ...data.table import Table
from ...debugger.debugger import Debugger
from ...errors import UserError
from ...layers.dense import Dense
from ...layers.dropout import Dropout
from ...models.learner import Learner
from ..pane import Pane
from ..subject import subject
from .lamps import hidden_lamps

MOST_INPUTS, MOST_UNITS = 4, 8  # A larger table could not be read at a glance.
# The gates of two inputs, by their answers to 00, 01, 10 and 11.
_OF_TWO = {
    "0000": "always off", "0001": "AND", "0010": "{0} AND NOT {1}", "0011": "{0} alone",
    "0100": "{1} AND NOT {0}", "0101": "{1} alone", "0110": "XOR", "0111": "OR",
    "1000": "NOR", "1001": "XNOR", "1010": "NOT {1}", "1011": "{0} OR NOT {1}",
    "1100": "NOT {0}", "1101": "{1} OR NOT {0}", "1110": "NAND", "1111": "always on",
}  # fmt: skip


@dataclass(frozen=True)
class Case:
    """One line of the truth table."""

    number: int | None  # the example's, counted from 1; None for typed input
    cells: list[float]
    features: list[float]
    hidden: list[float]
    hidden_on: list[bool]
    score: float
    predicted: int
    label: int | None


@dataclass(frozen=True)
class Unit:
    name: str
    weights: list[float]
    bias: float | None
    gate: str  # the gate of the table's inputs that it computes, if that has a name


@dataclass(frozen=True)
class GateContent:
    columns: list[str]
    features: list[str]
    classes: list[str]
    wanted: str  # the gate that the labels describe, if it has a name
    cases: list[Case]
    chosen: int  # an index into `cases`
    hidden: list[Unit]
    output: Unit


def content(debugger: Debugger) -> GateContent:
    dataset, which, parameters = debugger.dataset, subject(debugger), debugger.parameters
    columns, rows = dataset.pipeline.reads, dataset.examples
    # Nobody should see a test row by accident, but one that has been selected is shown.
    rows = np.union1d(np.setdiff1d(rows, dataset.splits["test"]), [debugger.example])
    cases = _cases(debugger, dataset.table.take(rows), dataset.inputs, rows)

    def gate(answers: list[bool]) -> str:
        return _gate_name(columns, [case.cells for case in cases], answers)

    gates = [gate(list(on)) for on in zip(*(case.hidden_on for case in cases), strict=True)]
    gates.append(gate([bool(case.predicted) for case in cases]))
    units: list[Unit] = []
    for layer in parameters.layers:
        matrix = parameters.view(layer.matrix, debugger.state.weights)
        biases = parameters.view(layer.bias, debugger.state.weights)[0] if layer.bias else None
        for index, name in enumerate(layer.units):
            bias = None if biases is None else float(biases[index])
            units.append(Unit(name, matrix[:, index].tolist(), bias, gates[len(units)]))
    typed = _cases(debugger, which.table, which.inputs, np.array([0])) if which.typed else []
    return GateContent(
        columns,
        features=dataset.pipeline.names,
        classes=dataset.task.class_names,
        wanted=gate([bool(case.label) for case in cases]),
        cases=cases + typed,
        chosen=len(cases) if typed else rows.tolist().index(debugger.example),
        hidden=units[:-1],
        output=units[-1],
    )


@np.errstate(all="ignore")
def _cases(debugger: Debugger, table: Table, inputs: Inputs, rows: Rows) -> list[Case]:
    """`table` holds just these rows."""
    dataset, is_own = debugger.dataset, inputs is debugger.dataset.inputs
    cells, features = _cells(table, dataset.pipeline.reads), inputs.block(rows)
    scores = debugger.learner.scores(debugger.state, inputs, rows)
    predicted, layers = dataset.task.predict(scores), hidden_lamps(debugger, inputs, rows)
    return [
        Case(
            row + 1 if is_own else None,
            cells[index].tolist(),
            features[index].tolist(),
            hidden=layers[0].values[index].tolist() if layers else [],
            hidden_on=layers[0].on[index].tolist() if layers else [],
            score=float(scores[index, 0]),
            predicted=int(predicted[index]),
            label=int(dataset.labels[row]) if is_own else None,
        )
        for index, row in enumerate(rows.tolist())
    ]


def _cells(table: Table, columns: list[str]) -> Array:
    return np.column_stack([table.values_and_faults("numbers", name).values for name in columns])


def _gate_name(columns: list[str], cells: list[list[float]], answers: list[bool]) -> str:
    """Only a whole table of two inputs is given a name."""
    inputs = [[cell > 0 for cell in row] for row in cells]
    table = sorted(zip(inputs, answers, strict=True))
    if [row for row, _ in table] != [[False, False], [False, True], [True, False], [True, True]]:
        return ""
    return _OF_TWO["".join(str(int(answer)) for _, answer in table)].format(*columns)


def _applies(learner: Learner) -> bool:
    """A few inputs that are each on or off, for one unit with at most one hidden layer below."""
    dataset, tracer, layers = learner.dataset, learner.tracer, learner.parameters.layers
    columns = dataset.pipeline.reads
    if not (tracer and len(dataset.task.class_names) == 2 and 1 <= len(columns) <= MOST_INPUTS):
        return False
    if len(dataset.examples) > 2**MOST_INPUTS or dataset.inputs.sparse:
        return False
    if not all(isinstance(block.layer, Dense | Dropout) for block in tracer.blocks):
        return False
    if len(layers) > 2 or layers[-1].shape[1] != 1 or max(layers[0].shape) > MOST_UNITS:
        return False
    try:
        values = set(_cells(dataset.table.take(dataset.examples), columns).ravel().tolist())
    except UserError:
        return False
    return values in ({0, 1}, {-1, 1})


PANE = Pane(content, _applies)
