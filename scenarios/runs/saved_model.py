"""Rebuilds the model of a run file for predicting, without its training data."""

import numpy as np

from ...engine.arrays import Array
from ...engine.data.dataset import Dataset
from ...engine.data.inputs import Inputs, as_inputs
from ...engine.data.table import Table
from ...engine.data.tasks import AnyTask
from ...engine.features.pipeline import Pipeline
from ...engine.models.catalog import learner_of
from ...engine.models.learner import Learner
from ...engine.models.settings import Train
from ...engine.models.state import State
from ..format.schema import Scenario
from ..resources.loader import ResourceLoader
from .runfile import RunFile


class _WithoutCells(Dataset):
    def caption(self, row: int) -> str:
        return ""


def saved_model(
    file: RunFile, scenario: Scenario, resources: ResourceLoader
) -> tuple[Learner, State]:
    state = file.run.memo().state
    enabled = [template for template in scenario.features if template.enabled]
    blocks = list(zip(enabled, file.fitted, strict=True))
    pipeline = Pipeline(blocks, resources, scenario.features, file.columns)
    if file.stored:
        # Nearest neighbours predicts from its stored examples. With those as the training rows
        # and a single batch, step 1 is the state in which it has stored them all.
        stored = {name: packed.unpack() for name, packed in file.stored.items()}
        inputs, labels = _stored_inputs(stored, pipeline), stored["labels"]
        state = State(1, state.array)
    else:
        # A network takes its shape from its inputs, so one blank row stands in for the data.
        inputs, labels = pipeline.blank_row(), np.zeros(1)
    dataset = _dataset(pipeline, file.task, inputs, labels)
    train = Train(loss=scenario.train.loss, batch="all")
    learner = learner_of(scenario.model.kind)(dataset, scenario.model, train)
    learner.average_row = file.average_row.unpack() if file.average_row else None
    return learner, state


def stored_examples(file: RunFile) -> list[int]:
    """The number that each stored example had in the data. An older file has 0 for each."""
    if "examples" in file.stored:
        return file.stored["examples"].unpack().astype(int).tolist()
    return [0] * file.stored["labels"].shape[0] if file.stored else []


def _dataset(pipeline: Pipeline, task: AnyTask, inputs: Inputs, labels: Array) -> Dataset:
    rows = np.arange(len(labels))
    splits = {"train": rows, "validation": rows[:0], "test": rows[:0]}
    labels = labels.astype(np.intp) if task.chooses else labels
    return _WithoutCells(Table({}), pipeline, inputs, task, labels, splits)


def _stored_inputs(stored: dict[str, Array], pipeline: Pipeline) -> Inputs:
    if "starts" not in stored:
        return as_inputs(stored["values"])
    from scipy.sparse import csr_array

    parts = stored["values"], stored["features"].astype(np.intp), stored["starts"].astype(np.intp)
    return as_inputs(csr_array(parts, (len(stored["labels"]), len(pipeline.names))))
