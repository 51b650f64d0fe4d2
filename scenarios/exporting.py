"""Weights, metrics and predictions as CSV or arrays."""

import io
import math
from collections.abc import Iterator, Sequence
from itertools import chain, count
from typing import Any

import numpy as np

from ..engine.arrays import Array
from ..engine.data.dataset import SPLITS
from ..engine.data.table import Table, plain_name
from ..engine.debugger.timeline.history import Record
from ..engine.errors import UserError
from ..engine.models.learner import Learner
from ..engine.models.state import State
from .predicting import Predictions, predictions

Row = Sequence[Any]


def weight_rows(learner: Learner, state: State) -> Iterator[Row]:
    arrays = weight_arrays(learner, state)
    yield "layer", "unit", "input", "weight"
    for number, layer in enumerate(learner.parameters.layers, 1):
        inputs = range(1, len(layer.inputs) + 1) if layer.numbered_inputs else layer.inputs
        for unit, column in enumerate(arrays[f"layer{number}.weights"].T, 1):
            yield from ((number, unit, *pair) for pair in zip(inputs, column.tolist(), strict=True))
            if layer.bias:
                yield number, unit, "bias", float(arrays[f"layer{number}.bias"][unit - 1])


def weight_arrays(learner: Learner, state: State) -> dict[str, Array]:
    if not learner.size:
        raise UserError(
            f"{learner.title.capitalize()} has no weights. Try --predictions or --metrics."
        )
    parameters, arrays = learner.parameters, {}
    for number, layer in enumerate(parameters.layers, 1):
        arrays[f"layer{number}.weights"] = parameters.view(layer.matrix, state.weights).copy()
        if layer.bias:
            arrays[f"layer{number}.bias"] = parameters.view(layer.bias, state.weights)[0].copy()
    return arrays


def npz_bytes(learner: Learner, state: State) -> bytes:
    """The weights, with the names of the features and the classes. It loads with no pickle."""
    names = {
        "features": np.array([name[:200] for name in learner.dataset.pipeline.names], str),
        "classes": np.array(learner.dataset.task.class_names, str),
    }
    buffer = io.BytesIO()
    np.savez_compressed(buffer, allow_pickle=False, **weight_arrays(learner, state), **names)
    return buffer.getvalue()


def metric_rows(records: dict[int, Record]) -> Iterator[Row]:
    columns = [(split, name) for split, found in records[min(records)].items() for name in found]
    columns.sort(key=lambda column: column[1] == "worst_batch_loss")  # That one goes last.
    yield "step", *(f"{split}.{name}" for split, name in columns)
    for step, record in records.items():
        values = [(name, record[split].get(name, math.nan)) for split, name in columns]
        yield step, *("" if n == "worst_batch_loss" and math.isnan(v) else v for n, v in values)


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
    labels = [float(f"{x:.12g}") if type(x) is float else x for x in found.labels]
    answers = [("prediction", labels)]
    if found.confidence is not None:
        answers.append(("confidence", found.confidence.round(6).tolist()))
    names = _distinct_from(list(table.columns), [name for name, _ in (*leading, *answers)])
    columns = [*leading, *zip(names, map(table.texts, table.columns), strict=True), *answers]
    yield [name for name, _ in columns]
    yield from zip(*(cells for _, cells in columns), strict=True)


def _distinct_from(names: list[str], added: list[str]) -> list[str]:
    """Rename input columns that clash with the added ones, whose names scripts rely on."""
    clashing, taken = set(map(plain_name, added)), set(map(plain_name, names))
    renamed = []
    for name in names:
        if plain_name(name) in clashing:
            choices = chain([f"{name} (input)"], (f"{name} (input {n})" for n in count(2)))
            name = next(choice for choice in choices if plain_name(choice) not in taken)
        renamed.append(name)
    return renamed
