"""Which examples pass a filter."""

from __future__ import annotations

import re

import numpy as np

from ...arrays import Array
from ...data.dataset import SPLITS, Dataset
from ...data.fields import ORDERS, Field
from ...debugger.debugger import Debugger
from ...debugger.work import Work
from ...errors import UserError, suggest
from ..scoring import scoreboard
from .filter_terms import OWN_NAMES, Term, parse_filter, splits_in, unquoted

# A predicted number is never exactly right, so its "mistakes" are the losses above this quantile.
WORST = 0.9
_LENGTH = re.compile(r"length\((.+)\)")
SEARCHED = 10_000  # how many cells are searched between two yields


def passing(debugger: Debugger, which: str, is_typed: bool = False) -> Work[Array]:
    """For each example, whether it passes a filter. Test rows pass only if it names their split.

    A filter that `is_typed` is checked for mistakes. One that is in force must go on working, even
    once an edit has taken away the last row with its value.
    """
    dataset = debugger.dataset
    passes = np.zeros(len(dataset.examples), bool)
    is_test = dataset.split_of[dataset.examples] == SPLITS.index("test")
    known = debugger.kept("terms", dataset) or {}
    steady: dict[Term, Array] = {}  # These need not be worked out again at the next step.
    for terms in parse_filter(dataset, which):
        passes_all = is_test.copy() if "test" in splits_in(terms) else ~is_test
        for term in terms:
            mask = known[term] if term in known else (yield from _holds(debugger, term, is_typed))
            steady |= {} if term.follows_training else {term: mask}
            passes_all &= mask
        passes |= passes_all
    debugger.keep("terms", dataset, steady)
    return passes


def _holds(debugger: Debugger, term: Term, is_typed: bool) -> Work[Array]:
    dataset, rows = debugger.dataset, debugger.dataset.examples
    match term.kind:
        case "batch":
            return np.isin(rows, debugger.learner.batches.after(debugger.state.step))
        case "split":
            return dataset.split_of[rows] == SPLITS.index(term.value)
        case "edited":
            return np.isin(rows, dataset.edited_rows)
        case "mistakes":
            board = yield from scoreboard(debugger)
            if board.right is None:
                return board.loss >= np.quantile(board.loss, WORST)
            return ~board.right
        case "feature":
            return dataset.inputs.column(_feature(dataset, term.value))[rows] != 0
        case "confused":
            classes, board = dataset.task.class_names, (yield from scoreboard(debugger))
            said = board.predicted == classes.index(term.value)
            return said & (dataset.labels[rows] == classes.index(term.name))
        case "search":
            return (yield from _containing(dataset, term.value.casefold()))[rows]
    field = yield from _field(debugger, term.name, is_typed)
    if term.kind in ORDERS:
        return field.compare(term.kind, term.value)
    if term.kind.endswith("missing"):
        return field.missing() == (term.kind == "is missing")
    if term.kind == "has":
        if not field.texts:
            raise UserError(f"{field.name} is a number, so it has no words. Use =, < or >.")
        return field.has(term.value)
    if is_typed:
        is_class = field.name in ("label", "predicted", dataset.target)
        field.require(term.value, dataset.task.class_names if is_class else ())
    return field.equals(term.value) == (term.kind == "=")


def _field(debugger: Debugger, typed: str, is_typed: bool) -> Work[Field]:
    dataset, name = debugger.dataset, unquoted(typed)
    rows, table, task = dataset.examples, dataset.table, dataset.task
    own = typed.lower() if typed.lower() in OWN_NAMES else ""
    if own in ("example", "row"):
        return Field(own, rows + 1.0)
    if task.per_token and own in ("label", "predicted", "prediction", "error"):
        raise UserError("A text has an answer at each token. Filter by `loss` or `text` instead.")
    if own == "label" or (not own and table.has(name) and table.resolve(name) == dataset.target):
        labels = dataset.labels[rows]
        return _answers(dataset, "label", labels.argmax(axis=1) if task.ranks else labels)
    if own:
        if own == "confidence" and is_typed and not debugger.learner.gives_probabilities:
            raise UserError("This model gives no probabilities. Filter by `loss` instead.")
        if own == "error" and task.chooses:
            raise UserError("Only a predicted number has an error. Use `mistakes` or `loss`.")
        board = yield from scoreboard(debugger)
        if own == "error":
            return Field(own, np.abs(board.predicted - dataset.labels[rows]))
        if own in ("predicted", "prediction"):
            return _answers(dataset, "predicted", board.predicted)
        return Field(own, getattr(board, own))
    if table.has(name):
        return Field.of_column(table, table.resolve(name), rows)
    if (inner := _LENGTH.fullmatch(typed)) and table.has(column := unquoted(inner[1])):
        return Field.of_column(table, table.resolve(column), rows).lengths
    names = [*table.columns, "label", "predicted", "loss"]
    raise UserError(
        f"There is no column {name!r}. {suggest(name, names)} To search for text, put it in quotes."
    )


def _answers(dataset: Dataset, name: str, answers: Array) -> Field:
    classes = dataset.task.class_names
    return Field.of_classes(name, classes, answers) if classes else Field(name, answers * 1.0)


def _feature(dataset: Dataset, name: str) -> int:
    names = dataset.pipeline.names
    if name not in names:
        near = [other for other in names if name[-3:] in other] or names
        raise UserError(f"There is no feature {name!r}. {suggest(name, near)}")
    return names.index(name)


def _containing(dataset: Dataset, needle: str) -> Work[Array]:
    found = np.zeros(len(dataset.labels), bool)
    for name in dataset.pipeline.reads:
        texts = dataset.table.texts(name)
        for start in range(0, len(texts), SEARCHED):
            block = slice(start, start + SEARCHED)
            found[block] |= [needle in text.casefold() for text in texts[block]]
            yield start / len(texts)
    return found
