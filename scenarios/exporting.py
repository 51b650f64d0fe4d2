"""Weights, metrics and predictions as CSV or arrays."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TextIO

import numpy as np

from ..engine.arrays import Array
from ..engine.dataset import SPLITS
from ..engine.debugger.history import Record
from ..engine.errors import UserError
from ..engine.models.learner import Learner, State
from ..engine.models.network import Network
from ..engine.table import Table
from .predicting import Predictions, predictions

Row = Sequence[Any]
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"\s*[+-]?(\d[\d., ]*|[.,]\d+)([eE][+-]?\d+)?%?")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def write_csv(rows: Iterable[Row], out: TextIO) -> None:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    terminal = out.isatty()

    def inert(cell: Any) -> Any:
        if type(cell) is not str:
            return cell
        if terminal:
            cell = _CONTROL.sub("\ufffd", cell)
        return f"'{cell}" if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell

    csv.writer(out, lineterminator="\n").writerows(map(inert, row) for row in rows)


def weight_rows(learner: Learner, state: State) -> Iterator[Row]:
    arrays = weight_arrays(learner, state)
    assert isinstance(learner, Network)
    yield "layer", "unit", "input", "weight"
    layers, dense = learner.wiring.layers, len(learner.model.hidden)
    for number, layer in enumerate(layers, 1):
        above_units = number > len(layers) - dense
        inputs = range(1, len(layer.inputs) + 1) if above_units else layer.inputs
        for unit, column in enumerate(arrays[f"layer{number}.weights"].T, 1):
            yield from ((number, unit, *pair) for pair in zip(inputs, column.tolist(), strict=True))
            if layer.bias_node is not None:
                yield number, unit, "bias", float(arrays[f"layer{number}.bias"][unit - 1])


def weight_arrays(learner: Learner, state: State) -> dict[str, Array]:
    if not isinstance(learner, Network):
        raise UserError("Nearest neighbours has no weights. Try --predictions or --metrics.")
    slots, arrays = learner.wiring.slots, {}
    for number, layer in enumerate(learner.wiring.layers, 1):
        arrays[f"layer{number}.weights"] = slots[layer.node].view(state.weights).copy()
        if layer.bias_node is not None:
            arrays[f"layer{number}.bias"] = slots[layer.bias_node].view(state.weights)[0].copy()
    return arrays


def npz_bytes(learner: Learner, state: State) -> bytes:
    """The weights, with the names of the features and the classes. It loads with no pickle."""
    names = {
        "features": np.array([name[:200] for name in learner.dataset.pipeline.names], str),
        "classes": np.array(getattr(learner.dataset.task, "classes", []), str),
    }
    buffer = io.BytesIO()
    np.savez_compressed(buffer, allow_pickle=False, **weight_arrays(learner, state), **names)
    return buffer.getvalue()


def metric_rows(records: dict[int, Record]) -> Iterator[Row]:
    columns = [(split, name) for split, found in records[min(records)].items() for name in found]
    yield "step", *(f"{split}.{name}" for split, name in columns)
    for step, record in records.items():
        yield step, *(record[split][name] for split, name in columns)


def example_rows(learner: Learner, state: State) -> Iterator[Row]:
    """Every example with its split and its prediction."""
    dataset = learner.dataset
    if not dataset.pipeline.blocks:
        raise UserError("A [graph] has no examples. Export its weights or --metrics.")
    rows = dataset.examples
    found = predictions(learner, learner.scores(state, dataset.inputs, rows))
    splits = [SPLITS[number] for number in dataset.split_of[rows]]
    leading = [("example", (rows + 1).tolist()), ("split", splits)]
    return predicted_rows(dataset.table.take(rows), found, leading)


def predicted_rows(
    table: Table, found: Predictions, leading: Sequence[tuple[str, Row]] = ()
) -> Iterator[Row]:
    columns = [*leading, *((name, table.texts(name)) for name in table.columns)]
    if found.confidence is None:
        columns.append(("prediction", [float(f"{value:.12g}") for value in found.labels]))
    else:
        columns.append(("prediction", found.labels))
        columns.append(("confidence", found.confidence.round(6).tolist()))
    yield [name for name, _ in columns]
    yield from zip(*(cells for _, cells in columns), strict=True)
