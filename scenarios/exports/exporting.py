"""Weights, metrics and predictions as CSV or arrays."""

import math
from collections.abc import Iterator, Sequence
from itertools import chain, count
from typing import Any

import numpy as np

from ...engine.arrays import Array
from ...engine.data.dataset import SPLITS
from ...engine.data.table import Table, plain_name
from ...engine.debugger.timeline.history import Record
from ...engine.debugger.work import finish
from ...engine.errors import UserError
from ...engine.models.learner import Learner
from ...engine.models.state import State
from ...engine.views.scoring import blank_scoreboard, fill
from ..predicting import Predictions, Predictor

Row = Sequence[Any]
Column = tuple[str, Sequence[Any]]  # its name, and its cells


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


def metric_rows(records: dict[int, Record]) -> Iterator[Row]:
    columns = [(split, name) for split, found in records[min(records)].items() for name in found]
    columns.sort(key=lambda column: column[1] == "worst_batch_loss")  # That one goes last.
    yield "step", *(f"{split}.{name}" for split, name in columns)
    for step, record in records.items():
        values = [record[split].get(name, math.nan) for split, name in columns]
        yield step, *("" if math.isnan(value) else value for value in values)


def example_rows(model: Predictor, probabilities: bool = False) -> Iterator[Row]:
    """Every example with its split and its prediction."""
    dataset = model.learner.dataset
    if not dataset.pipeline.blocks:
        raise UserError("A [graph] has no examples. Export its weights or --metrics.")
    rows = dataset.examples
    splits = [SPLITS[number] for number in dataset.split_of[rows]]
    leading = [("example", (rows + 1).tolist()), ("split", splits)]
    board = finish(fill(blank_scoreboard(model.learner, rows), model.learner, model.state))
    if board.totals and not probabilities:
        counts = {"tokens": board.totals.tokens, "right": board.totals.hits}
        answers: list[Column] = [(name, n.astype(int).tolist()) for name, n in counts.items()]
    else:
        answers = answer_columns(model.learner, model.predict_examples(rows), probabilities)
    answers.append(("loss", _six_digits(board.loss)))
    return predicted_rows(dataset.table.take(rows), answers, leading)


def answer_columns(learner: Learner, found: Predictions, probabilities: bool) -> list[Column]:
    """The prediction and its confidence, and if asked, a column `p(CLASS)` for each class."""
    task = learner.dataset.task
    answers: list[Column] = [("prediction", printed_labels(learner, found))]
    if found.confidence is not None:
        answers.append(("confidence", found.confidence.round(6).tolist()))
    if not probabilities:
        return answers
    require_probabilities(learner)
    assert found.probabilities is not None
    names = learner.language.names if learner.language else task.class_names
    for name, column in zip(names, found.probabilities.T, strict=True):
        answers.append((f"p({name})", _six_digits(column)))
    return answers


def _six_digits(values: Array) -> list[float]:
    """These are significant digits, not decimals, so that a small value is not made 0."""
    return [float(f"{value:.6g}") for value in values.tolist()]


def require_probabilities(learner: Learner) -> None:
    if not (learner.dataset.task.class_names or learner.language):
        raise UserError("This model has no classes to give probabilities of. Drop --probabilities.")
    if not learner.gives_probabilities:
        raise UserError(
            f"The {learner.loss_name} loss gives no probabilities. Drop --probabilities, "
            "or train with --set train.loss=cross-entropy."
        )


def printed_labels(learner: Learner, found: Predictions) -> list[Any]:
    """Predicted numbers lose their last digits, which are only the noise of rounding."""
    task, predicted = learner.dataset.task, found.labels
    if task.chooses:
        return predicted
    if learner.model.dtype == "float64":
        return [float(f"{value:.12g}") for value in predicted]
    # A float32 score is good to about a millionth. The prediction may have more digits than that,
    # as a timestamp does, so find how far a millionth of the score moves it.
    with np.errstate(all="ignore"):
        scores = task.as_score(np.array(predicted))[:, None]
        moves = task.predict(scores + 1e-6 * np.abs(scores).clip(1)) - task.predict(scores)
        decimals = np.nan_to_num(-np.floor(np.log10(moves)), nan=12, posinf=12, neginf=0)
    return list(map(round, predicted, decimals.astype(int).tolist()))


def predicted_rows(
    table: Table, answers: Sequence[Column], leading: Sequence[Column] = ()
) -> Iterator[Row]:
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
