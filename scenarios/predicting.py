"""A trained model on its own: it predicts for new rows, and needs no training data."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from ..engine import limits
from ..engine.arrays import Array, Rows
from ..engine.autograd import Op
from ..engine.data.inputs import Inputs, as_inputs
from ..engine.data.parse_numbers import cell_text, hashable
from ..engine.data.spelling import spaced
from ..engine.data.table import Table
from ..engine.debugger.parsing.examples import read_example
from ..engine.debugger.runs import Run
from ..engine.debugger.work import finish
from ..engine.errors import UserError
from ..engine.features.chat.candidates import Candidates
from ..engine.features.surprises import Tally
from ..engine.models.explaining.explanation import Explanation
from ..engine.models.explaining.reasons import explain
from ..engine.models.language.model import require_language
from ..engine.models.learner import Learner
from ..engine.models.state import State
from .data.chats import parent_names
from .data.from_python import as_new_rows
from .data.given import Form
from .data.reading.request import Request
from .data.sources import read_prompts, request_new_rows
from .format.schema import READING_KEYS, Data
from .resources.loader import Code, Progress, ResourceLoader, with_ops
from .runs import runfile
from .runs.function_checks import check_model
from .runs.saved_model import saved_model, stored_examples

# These keys of a trained model can still be set, since none bears on its weights.
SETTABLE = (*(f"data.{key}" for key in READING_KEYS), "model.threshold")
# The last bits of a score depend on the rows beside it in a matrix product. So rows are always
# scored in the same company, whether their file is read whole or in parts.
SCORED_AT_ONCE = 2048
# A string that names no file is typed input, unless it is plainly meant for a file.
_FILE_NAME = re.compile(
    r"(~|\.\.?)?[/\\]\S+|.*\S\.(csv|tsv|txt|jsonl?|xlsx?|ods|parquet|arff|gz|bz2|xz|zip)", re.I
)


@dataclass(frozen=True)
class Predictions:
    labels: list[Any]  # classes, numbers, or the ids of chat messages
    confidence: Array | None  # None unless the model's scores stand for probabilities
    notes: list[str] = field(default_factory=list)  # what was assumed, unseen, missing or far out
    probabilities: Array | None = None  # (rows, classes), if there are classes and a confidence
    classes: list[Any] | None = None  # in the order of those columns, and of the labels' type


class Predictor:
    def __init__(
        self,
        learner: Learner,
        state: State,
        data: Data,
        given: Table | None,
        form: Form,
        stored: Sequence[int] = (),
    ) -> None:
        """`given` is the training table if it came from Python, whose labels keep their type.

        A saved nearest neighbours has only its `stored` examples, which had those numbers.
        """
        self.learner, self.state, self._data, self._given = learner, state, data, given
        self._form, self._stored = form, stored

    @classmethod
    def of(cls, run: Run) -> Predictor:
        """The model at a run's cursor, which can predict for the run's own examples too."""
        problem, timeline = runfile.problem_of(run), run.timeline
        data, given = problem.scenario.data, problem.data_cache.table
        return cls(timeline.learner, timeline.state.copy(), data, given, problem.form)

    def read(self, path: str | Path) -> Table:
        """A data file, read as the training file was."""
        dataset = self.learner.dataset
        if dataset.task.per_token:
            return read_prompts(self._data, Path.cwd(), str(path))
        from .data.reading.files import read

        return read(*self._request(path))

    def read_in_parts(self, path: str | Path) -> Iterator[Table]:
        """The same rows, a few at a time. A chat comes whole, since its rows refer to others."""
        from .data.reading.streaming import read_in_parts

        task = self.learner.dataset.task
        if task.per_token or task.ranks:
            return iter([self.read(path)])
        return read_in_parts(*self._request(path), SCORED_AT_ONCE)

    def _request(self, path: str | Path) -> tuple[Path | None, Request]:
        dataset = self.learner.dataset
        wanted, classes = dataset.pipeline.reads, dataset.task.class_names or ()
        return request_new_rows(self._data, Path.cwd(), str(path), wanted, classes)

    def predict(self, rows: Any) -> Predictions:
        """`rows` is an example's number, typed text, a data file's path, a row or a table."""
        dataset = self.learner.dataset
        if not dataset.pipeline.blocks:
            raise UserError("A [graph] has no inputs to predict from.")
        if isinstance(rows, Integral):
            return self.predict_examples(np.array([self._example(rows)]))
        return self.predict_table(self.new_rows(rows))

    def predict_table(self, table: Table, tally: Tally | None = None) -> Predictions:
        """For what `new_rows` gives. Given a `tally`, surprises go there and not to the notes."""
        dataset = self.learner.dataset
        if not len(table):
            return self._predictions(table, dataset.pipeline.blank_row(), np.zeros(0, np.intp))
        inputs, notes = dataset.pipeline.read(table, tally)
        found = self._predictions(table, inputs, np.arange(len(table)))
        return replace(found, notes=[*table.notes, *notes])

    def scores(self, table: Table) -> Array:
        """The bare scores for what `new_rows` gives. Notes and named labels would take longer."""
        pipeline = self.learner.dataset.pipeline
        inputs = pipeline.transform(table) if len(table) else pipeline.blank_row()
        return self._scores(inputs, np.arange(len(table)))

    def predict_examples(self, rows: Rows) -> Predictions:
        """For these rows of the model's own data, counted from 0."""
        if self.learner.language:
            raise UserError(
                "An example has a prediction at each of its tokens. Give the start of a text, "
                "to get the token that comes next. `export --predictions` gives each one's loss."
            )
        return self._predictions(self.learner.dataset.table, self.learner.dataset.inputs, rows)

    def generate(
        self,
        prompt: str = "",
        count: int | None = None,
        length: int | None = None,
        temperature: float = 1.0,
        seed: int = 0,
        progress: Progress | None = None,
    ) -> list[str]:
        """Samples from a next-token model. Each is the prompt, and at most `length` tokens more."""
        language = require_language(self.learner.language)
        work = language.generate(self.state.weights, prompt, count, length, temperature, seed)
        if not progress:
            return finish(work)
        return finish(work, lambda share: progress("Writing", int(share * 1000), 1000))

    def explain(self, example: Any) -> Explanation:
        """What made the prediction for an example (counted from 1), typed input, or a row."""
        found = explain(self.learner, self.state, *self.one_row(example))
        if not self._stored:
            return found
        voters = [replace(near, example=self._stored[near.example - 1]) for near in found.neighbors]
        return replace(found, neighbors=voters)

    def one_row(self, example: Any) -> tuple[Table, Inputs, int]:
        """For whatever `explain` takes: a table, its features, and the row's index in them."""
        dataset = self.learner.dataset
        if not dataset.task.has_examples:
            raise UserError('A [graph] has no features to explain. Try value("gradient a").')
        if isinstance(example, str):
            table = read_example(dataset, example)
        elif isinstance(example, Iterable) and getattr(example, "ndim", 1):
            rows = [example] if isinstance(example, Mapping) else example
            if len(table := self.new_rows(rows)) != 1:
                raise UserError(f"This takes one row, and was given {len(table):,}. Pick one.")
        else:
            return dataset.table, dataset.inputs, self._example(example)
        inputs = dataset.pipeline.transform(table)
        if inputs.sparse and not dataset.inputs.sparse:
            # A saved model is rebuilt around a dense blank row, and traces only that form.
            inputs = as_inputs(inputs.block(np.array([0])).toarray())
        return table, inputs, 0

    @cached_property
    def classes(self) -> list[Any] | None:
        if self.learner.language:
            return self.learner.language.tokens
        return self.as_given(list(self.learner.dataset.task.class_names)) or None

    def as_given(self, names: list[Any]) -> list[Any]:
        """Turn class names back into the values that Python gave, so that the class "1" is 1."""
        given = self._given
        if given is None or self._data.sources or not self.learner.dataset.task.class_names:
            return names
        column = given.column(self._data.target or "")
        cells = column.tolist() if isinstance(column, np.ndarray) else hashable(column)
        values: dict[str, Any] = {}
        for cell, _ in Counter(cells).most_common():
            value = cell.item() if isinstance(cell, np.generic) else cell
            values.setdefault(spaced(cell_text(cell)), self._form.label(value))
        return [values.get(name, name) for name in names]

    def new_rows(self, rows: Any) -> Table:
        """The rows as the templates saw those of training: read alike, and without the target."""
        data = self._data
        table = self._table(rows).with_settings(data.decimal, data.dates, data.spelling)
        if len(table) and data.target and table.has(data.target) and len(table.columns) > 1:
            return self._without_target(table, data.target)
        return table

    def _example(self, number: Any) -> int:
        if not len(self.learner.dataset.table):
            raise UserError("A saved model holds no examples. Give the row's values instead.")
        return self.learner.dataset.example(str(number))

    def _predictions(self, table: Table, inputs: Inputs, rows: Rows) -> Predictions:
        learner, classes = self.learner, self.classes
        if learner.language:
            cure = "Give fewer texts at a time."
            limits.require(len(rows) * inputs.width, limits.CELLS // 8, "probabilities", cure)
        scores = self._scores(inputs, rows)
        labels = learner.dataset.task.predict(scores).tolist()
        probabilities = None
        if classes:
            labels = [classes[label] for label in labels]
            probabilities = learner.probabilities(scores) if learner.gives_probabilities else None
        elif isinstance(inputs, Candidates) and len(rows):
            back = np.zeros(len(table), np.intp)
            back[rows] = labels
            parents = parent_names(table, self._data.layout, inputs.log, back)
            labels = [parents[row] for row in rows]
        return Predictions(labels, learner.confidence(scores), [], probabilities, classes)

    def _scores(self, inputs: Inputs, rows: Rows) -> Array:
        learner = self.learner
        cuts = (
            [] if learner.dataset.task.ranks else range(SCORED_AT_ONCE, len(rows), SCORED_AT_ONCE)
        )
        return np.concatenate([learner.scores(self.state, inputs, r) for r in np.split(rows, cuts)])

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


def load_model(
    path: str | Path,
    templates: Code | None = None,
    settings: Mapping[str, Any] | None = None,
    ops: Iterable[Op] = (),
) -> Predictor:
    """The model in a run file, at the saved step. `settings` may say how to read new files."""
    if fixed := [key for key in settings or {} if key not in SETTABLE]:
        raise UserError(
            f"a trained model is fixed. Only {', '.join(SETTABLE)} can be set.", key=fixed[0]
        )
    return model_in(runfile.read(Path(path)), Path(path), with_ops(templates, ops), settings)


def model_in(
    file: runfile.RunFile,
    path: Path,
    templates: Code | None = None,
    settings: Mapping[str, Any] | None = None,
) -> Predictor:
    data_cache = file.data_cache(ResourceLoader(Path.cwd(), templates or {}), path)
    check_model(file, data_cache)
    problem = file.problem(file.run, data_cache).changed(settings or {})
    scenario = problem.written
    if scenario.graph:
        return Predictor(problem.learner, file.run.memo().state, scenario.data, None, Form())
    # A file in format 1, which lists no columns, goes on naming its classes as strings.
    given = data_cache.table if file.columns else None
    learner, state = saved_model(file, scenario, data_cache.resources)
    return Predictor(learner, state, scenario.data, given, file.form, stored_examples(file))
