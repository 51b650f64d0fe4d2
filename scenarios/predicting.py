"""A trained model on its own: it predicts for new rows, and needs no training data."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from ..engine.arrays import Array
from ..engine.data.parse_numbers import cell_text, hashable
from ..engine.data.spelling import spaced
from ..engine.data.table import Table
from ..engine.debugger.parsing import read_example
from ..engine.errors import UserError
from ..engine.features.chat.candidates import Candidates
from ..engine.models.learner import Learner
from ..engine.models.state import State
from .data.chats import parent_names
from .data.from_python import as_new_rows
from .data.given import Form
from .data.sources import read_file
from .format.schema import READING_KEYS, Data
from .resources.loader import Function, ResourceLoader
from .runs import runfile
from .runs.function_checks import check_model
from .runs.saved_model import saved_model

READING = tuple(f"data.{key}" for key in READING_KEYS)
# A string that names no file is typed input, unless it is plainly meant for a file.
_FILE_NAME = re.compile(
    r"(~|\.\.?)?[/\\]\S+|.*\S\.(csv|tsv|txt|jsonl?|xlsx?|ods|parquet|arff|gz|bz2|xz|zip)", re.I
)


@dataclass(frozen=True)
class Predictions:
    labels: list[Any]  # classes, numbers, or the ids of chat messages
    confidence: Array | None  # None unless the model's scores stand for probabilities
    notes: list[str] = field(default_factory=list)  # what was assumed, unseen, missing or far out


class Predictor:
    def __init__(
        self, learner: Learner, state: State, data: Data, given: Table | None, form: Form
    ) -> None:
        """`given` is the training table if it came from Python, whose labels keep their type."""
        self.learner, self.state, self._data, self._given = learner, state, data, given
        self._form = form

    def read(self, path: str | Path) -> Table:
        """A data file, read as the training file was."""
        dataset = self.learner.dataset
        wanted, classes = dataset.pipeline.reads, dataset.task.class_names or ()
        return read_file(self._data, Path.cwd(), str(path), wanted, classes)

    def predict(self, rows: Any) -> Predictions:
        """`rows` is an example's number, typed text, a data file's path, a row or a table."""
        learner, dataset, data = self.learner, self.learner.dataset, self._data
        if not dataset.pipeline.blocks:
            raise UserError("A [graph] has no inputs to predict from.")
        if isinstance(rows, Integral):
            if not len(dataset.table):
                raise UserError("A saved model holds no examples. Give the row's values instead.")
            table, inputs, notes = dataset.table, dataset.inputs, []
            chosen = np.array([dataset.example(str(rows))])
        else:
            table = self.new_rows(rows)
            if not len(table):
                return Predictions([], None)
            inputs, notes = dataset.pipeline.read(table)
            chosen, notes = np.arange(len(table)), [*table.notes, *notes]
        scores = learner.scores(self.state, inputs, chosen)
        found = predictions(learner, scores)
        if isinstance(inputs, Candidates):
            back = np.zeros(len(table), np.intp)
            back[chosen] = scores.argmax(axis=1)
            parents = parent_names(table, data.layout, inputs.log, back)
            return replace(found, labels=[parents[row] for row in chosen], notes=notes)
        return replace(found, labels=self.as_given(found.labels), notes=notes)

    def new_rows(self, rows: Any) -> Table:
        """The rows as the templates saw those of training: read alike, and without the target."""
        data = self._data
        table = self._table(rows).with_settings(data.decimal, data.dates, data.spelling)
        if len(table) and data.target and table.has(data.target) and len(table.columns) > 1:
            return self._without_target(table, data.target)
        return table

    def as_given(self, names: list[Any]) -> list[Any]:
        """Turn class names back into the values that Python gave, so that the class "1" is 1."""
        given, data = self._given, self._data
        if given is None or data.sources or not self.learner.dataset.task.class_names:
            return names
        column = given.column(data.target or "")
        cells = column.tolist() if isinstance(column, np.ndarray) else hashable(column)
        values: dict[str, Any] = {}
        for cell, _ in Counter(cells).most_common():
            value = cell.item() if isinstance(cell, np.generic) else cell
            values.setdefault(spaced(cell_text(cell)), self._form.label(value))
        return [values.get(name, name) for name in names]

    def _table(self, rows: Any) -> Table:
        dataset = self.learner.dataset
        if isinstance(rows, Path) or (isinstance(rows, str) and _is_path(rows)):
            return self.read(rows)
        if isinstance(rows, str):
            return read_example(dataset, rows)
        return as_new_rows(rows, dataset.pipeline.reads, self._data.target, self._form)

    def _without_target(self, table: Table, target: str) -> Table:
        inputs = map(table.resolve, self.learner.dataset.pipeline.reads)
        # A target that was picked by its position may now name an input.
        return table if table.resolve(target) in inputs else table.without(target)


def _is_path(text: str) -> bool:
    return os.path.isfile(text) or _FILE_NAME.fullmatch(text) is not None


def predictions(learner: Learner, scores: Array) -> Predictions:
    task = learner.dataset.task
    answers = task.predict(scores).tolist()
    labels = [task.name(answer) for answer in answers] if task.chooses else answers
    return Predictions(labels, learner.confidence(scores))


def load_model(
    path: str | Path,
    templates: Mapping[str, Function] | None = None,
    settings: Mapping[str, Any] | None = None,
) -> Predictor:
    """The model in a run file, at the saved step. `settings` say how new files are to be read."""
    if fixed := [key for key in settings or {} if key not in READING]:
        raise UserError(
            f"a trained model is fixed. Only {', '.join(READING)} can be set.", key=fixed[0]
        )
    file = runfile.read(Path(path))
    data_cache = file.data_cache(ResourceLoader(Path.cwd(), templates or {}), Path(path))
    check_model(file, data_cache)
    problem = file.problem(file.run, data_cache).changed(settings or {})
    scenario = problem.written
    if scenario.graph:
        return Predictor(problem.learner, file.run.memo().state, scenario.data, None, Form())
    # A file in format 1, which lists no columns, goes on naming its classes as strings.
    given = data_cache.table if file.columns else None
    learner, state = saved_model(file, scenario, data_cache.resources)
    return Predictor(learner, state, scenario.data, given, file.form)
