"""Turns labelled and split rows into the engine's dataset, by fitting the feature templates."""

from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np
from msgspec.structs import replace

from ...engine.data.dataset import Dataset
from ...engine.data.table import Table
from ...engine.data.tasks import AnyTask, Minimise, NextToken, Regress
from ...engine.errors import UserError
from ...engine.features.pipeline import Pipeline, join
from ...engine.features.template import Fitted, Template, Training
from ...engine.features.text.next_token import Vocabulary
from ...engine.features.text.sharing import sharing
from ..format.schema import Data, Scenario
from ..resources.loader import ResourceLoader
from .data_cache import Examples

# Each template's block of features is cached, so that changing one template redoes only its own.
# Past this many feature values, holding the blocks beside the joined inputs costs too much memory.
TOO_LARGE_TO_KEEP = 20_000_000


def featurize(
    examples: Examples,
    scenario: Scenario,
    resources: ResourceLoader,
    saved: Sequence[Fitted] | None,
) -> Dataset:
    """`saved` is what a run file holds for each enabled template, so that none is fitted again."""
    data, templates = scenario.data, [t for t in scenario.features if t.enabled]
    key = repr([templates, data.scale_target, data.log_target])
    if dataset := examples.datasets.get(key):
        return dataset
    if not templates:
        raise UserError("every template is switched off. Switch one on.", key="features")
    _require_suited(templates, examples.task)
    blocks = []
    with sharing(len(templates)):
        for index, template in enumerate(templates):
            if (block := examples.blocks.get(repr(template))) is None:
                fitted = saved[index] if saved else None
                try:
                    block = _block(template, fitted, examples, data, resources)
                except UserError as error:
                    raise error.within(
                        f"features.{scenario.features.index(template) + 1}"
                    ) from None
                examples.blocks[repr(template)] = block
            blocks.append(block)
    table = examples.raw_data.table
    inputs = join([matrix for _, matrix in blocks], len(table))
    if not inputs.width:
        raise UserError("the training rows give no features. Lower min_count.", key="features")
    if inputs.active * len(table) > TOO_LARGE_TO_KEEP:
        examples.blocks.clear()
    task = _learned_task(examples, data, blocks[0][0])
    pairs = list(zip(templates, (fitted for fitted, _ in blocks), strict=True))
    pipeline = Pipeline(pairs, resources, scenario.features, list(table.columns))
    labels, splits, weights = examples.labels, examples.splits, examples.row_weights
    dataset = Dataset(table, pipeline, inputs, task, labels, splits, weights, examples.target)
    examples.datasets[key] = dataset
    return dataset


def _require_suited(templates: Sequence[Template], task: AnyTask) -> None:
    vocabularies = [isinstance(template, Vocabulary) for template in templates]
    if task.per_token and vocabularies != [True]:
        raise UserError('next-token takes one template, of kind = "vocabulary".', key="features")
    if any(vocabularies) and not task.per_token:
        raise UserError('kind = "vocabulary" needs data.task = "next-token".', key="features")


def _learned_task(examples: Examples, data: Data, fitted: Fitted) -> AnyTask:
    """The task also holds a language model's tokens, or how a regression's target is scaled."""
    if isinstance(examples.task, NextToken):
        return replace(examples.task, tokens=fitted.names, context=fitted.state["context"])
    if examples.task.chooses:
        if data.log_target:
            raise UserError("only a number has a logarithm. Remove the key.", key="data.log_target")
        return examples.task
    rows = examples.splits["train"]
    values = examples.labels[rows]
    if data.log_target:
        if values.min() <= 0:
            place = examples.raw_data.table.where(int(rows[values.argmin()]))
            message = f"the target is not above 0 in {place}, so it has no logarithm."
            raise UserError(f"{message} Remove the key.", key="data.log_target")
        values = np.log(values)
    bend = float(values.max()) if data.log_target == "linear-tail" else None
    scaling = (
        (float(values.mean()), float(values.std()) or 1.0) if data.scale_target else (0.0, 1.0)
    )
    return Regress(*scaling, bool(data.log_target), bend)


def _block(
    template: Template,
    fitted: Fitted | None,
    examples: Examples,
    data: Data,
    resources: ResourceLoader,
) -> tuple[Fitted, Any]:
    """What one template learns from the training rows, and its features for every row."""
    raw_data, task, rows = examples.raw_data, examples.task, examples.splits["train"]
    table = raw_data.table
    roles = {"the target": examples.target, "the row weight": data.weight}
    if task.ranks:
        roles["the target"] = data.target or raw_data.target
    hidden = {table.resolve(n): role for role, n in roles.items() if n and table.has(n)}
    for name in template.reads():
        for part in raw_data.parts:
            part.resolve(name)  # This refuses a validation or test file that lacks the column.
        if table.has(name) and (role := hidden.get(table.resolve(name))):
            raise UserError(f"{name!r} is {role}, so it cannot be a feature too.")
    if not template.reads():  # It takes whatever columns it is shown, so the answers must go.
        table = reduce(Table.without, hidden, table)
    if fitted is not None:
        return fitted, template.transform(table, fitted, resources)
    labels = examples.labels[rows] if task.class_names else None
    values = None if task.chooses else examples.labels[rows]
    return template.fit(table, Training(rows, labels, values), resources)


def placeholder_dataset(resources: ResourceLoader) -> Dataset:
    """A `[graph]` has no data, but the training loop needs one row to make an update for."""
    none, pipeline = np.zeros(0, np.intp), Pipeline([], resources)
    splits = {"train": np.zeros(1, np.intp), "validation": none, "test": none}
    return Dataset(Table({"": [""]}), pipeline, join([], 1), Minimise(), np.zeros(1), splits)
