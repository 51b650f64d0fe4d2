"""A trained model on its own: it predicts for new rows, and needs no training data."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..engine.arrays import Array
from ..engine.dataset import Dataset
from ..engine.errors import UserError
from ..engine.features.chat import Candidates
from ..engine.features.pipeline import Pipeline
from ..engine.inputs import Inputs, as_inputs
from ..engine.models.expression import ExpressionNetwork
from ..engine.models.learner import Learner, State
from ..engine.models.neighbors import Neighbors
from ..engine.models.network import Network
from ..engine.models.settings import Train
from ..engine.table import Table
from ..engine.tasks import AnyTask, Regress
from . import runfile
from .chats import parent_names
from .frames import as_table
from .schema import Data
from .sources import read_file
from .supplies import Function, Supplier

READING = ("data.columns", "data.separator", "data.decimal", "data.dates", "data.sheet")


@dataclass(frozen=True)
class Predictions:
    labels: list[str] | list[float]  # class names, numbers, or the ids of chat messages
    confidence: Array | None  # None in regression


class Predictor:
    def __init__(self, learner: Learner, state: State, data: Data) -> None:
        self.learner, self.state, self._data = learner, state, data

    def read(self, path: str | Path) -> Table:
        """A data file, read as the training file was."""
        wanted = self.learner.dataset.pipeline.reads
        return read_file(self._data, Path.cwd(), str(path), wanted, labelled=False)

    def predict(self, rows: Any) -> Predictions:
        """For a data file's path, a list of dicts, a dict of columns, an array or a data frame."""
        learner, pipeline = self.learner, self.learner.dataset.pipeline
        if not pipeline.blocks:
            raise UserError("A [graph] has no inputs to predict from.")
        table = self.read(rows) if isinstance(rows, str | Path) else as_table(rows)
        if not len(table):
            return Predictions([], None)
        target = self._data.target
        if target and table.has(target) and len(table.columns) > 1:
            table = table.without(target)  # as in training, no template is shown the answer
        inputs = pipeline.transform(table)
        scores = learner.scores(self.state, inputs, np.arange(len(table)))
        found = predictions(learner, scores)
        if isinstance(inputs, Candidates):
            parents = parent_names(table, self._data.layout, inputs.log, scores.argmax(axis=1))
            return replace(found, labels=parents)
        return found


def predictions(learner: Learner, scores: Array) -> Predictions:
    task = learner.dataset.task
    answers = task.predict(scores).tolist()
    if isinstance(task, Regress):
        return Predictions(answers, None)
    return Predictions([task.name(a) for a in answers], learner.chances(scores).max(axis=1))


def load_model(
    path: str | Path,
    templates: Mapping[str, Function] | None = None,
    settings: Mapping[str, Any] | None = None,
) -> Predictor:
    """The model in a run file, at the saved step. `settings` say how new files are to be read."""
    if fixed := [key for key in settings or {} if key not in READING]:
        raise UserError(
            f"{fixed[0]}: a trained model is fixed. Only {', '.join(READING)} can be set."
        )
    file = runfile.read(Path(path))
    workshop = file.workshop(Supplier(Path.cwd(), templates or {}), Path(path))
    problem = file.problem(file.run, workshop).changed(settings or {})
    scenario, state = problem.written, file.run.memo().state
    if scenario.graph:
        assert isinstance(problem.learner, ExpressionNetwork)
        return Predictor(problem.learner, state, scenario.data)
    enabled = [template for template in scenario.features if template.enabled]
    pipeline = Pipeline(list(zip(enabled, file.fitted, strict=True)), workshop.supplier)
    if scenario.model.kind == "neighbors":
        stored = {name: packed.unpack() for name, packed in file.stored.items()}
        dataset = _dataset(pipeline, file.task, _stored_inputs(stored, pipeline), stored["truth"])
        return Predictor(
            Neighbors(dataset, scenario.model, Train(batch="all")),
            State(1, state.array),
            scenario.data,
        )
    # A network takes its shape from its inputs, so one blank row stands in for the data.
    blank = pipeline.blank_row()
    dataset = _dataset(pipeline, file.task, blank, np.zeros(1))
    return Predictor(
        Network(dataset, scenario.model, Train(loss=scenario.train.loss)), state, scenario.data
    )


def _dataset(pipeline: Pipeline, task: AnyTask, inputs: Inputs, truth: Array) -> Dataset:
    rows = np.arange(len(truth))
    splits = {"train": rows, "validation": rows[:0], "test": rows[:0]}
    truth = truth if isinstance(task, Regress) else truth.astype(np.intp)
    return Dataset(Table({}), pipeline, inputs, task, truth, splits)


def _stored_inputs(stored: dict[str, Array], pipeline: Pipeline) -> Inputs:
    if "starts" not in stored:
        return as_inputs(stored["values"])
    from scipy.sparse import csr_array

    parts = stored["values"], stored["features"].astype(np.intp), stored["starts"].astype(np.intp)
    return as_inputs(csr_array(parts, (len(stored["truth"]), len(pipeline.names))))
