"""A model as a NumPy archive: its weights, and how to make its features and read its scores."""

from __future__ import annotations

import io
import math
from collections.abc import Iterator
from itertools import pairwise, repeat
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array
from ...engine.data.tasks import Classify, Regress
from ...engine.features.measured import Measured
from ...engine.features.origins import origins
from ...engine.features.pipeline import Pipeline
from ...engine.features.tabular.buckets import Bucketed
from ...engine.features.tabular.category import Category
from ...engine.features.tabular.dates import Date
from ...engine.features.tabular.imported import Listed, Scaled
from ...engine.features.tabular.numeric import Log, Number
from ...engine.features.tabular.piecewise import Piecewise
from ...engine.features.tabular.pixels import Pixels
from ...engine.features.tabular.sparse import SparseNumbers
from ...engine.features.template import Fitted, Template
from ...engine.models.learner import Learner
from ...engine.models.state import State
from .exporting import weight_arrays

LONGEST_NAME = 200  # NumPy gives every string in an array the room of the longest.
# The kinds of feature that the archive describes in full.
PLAIN = {"number", "log", "category", "missing", "seconds", "month", "weekday", "hour"}


class Recipe(NamedTuple):
    """A feature is (clip(x, low, high) − mean) / scale, where `kind` says how a cell gives x."""

    kind: str
    column: str = ""
    value: str = ""  # For a category or a part of a date, x is 1 if the cell has this value.
    fill: float = 0.0  # This is x where the cell is missing.
    low: float = -math.inf
    high: float = math.inf
    mean: float = 0.0
    scale: float = 1.0


def npz_bytes(learner: Learner, state: State) -> bytes:
    """It loads with no pickle."""
    task, pipeline = learner.dataset.task, learner.dataset.pipeline
    arrays = weight_arrays(learner, state)
    arrays["features"] = _texts(pipeline.names)
    arrays["classes"] = np.array(task.class_names, str)
    blocks = learner.tracer.blocks if learner.tracer else ()
    activations = {block.weights: block.activation for block in blocks}
    for number, layer in enumerate(learner.parameters.layers, 1):
        arrays[f"layer{number}.activation"] = np.array(activations.get(layer) or "linear")
    for field, values in zip(Recipe._fields, zip(*recipes(pipeline), strict=True), strict=False):
        is_text = isinstance(values[0], str)
        arrays[f"input.{field}"] = _texts(values) if is_text else np.array(values, float)
    if isinstance(task, Regress):
        arrays |= {f"target.{key}": np.array(getattr(task, key)) for key in ("mean", "std", "log")}
        arrays["target.bend"] = np.array(math.inf if task.bend is None else task.bend)
    elif isinstance(task, Classify) and task.threshold is not None:
        arrays["target.threshold"] = np.array(task.threshold)
    elif isinstance(task, Classify) and learner.parameters.layers[-1].shape[1] == 1:
        arrays["target.threshold"] = np.array(0.5)  # Of several scores, the highest wins instead.
    buffer = io.BytesIO()
    np.savez_compressed(buffer, allow_pickle=False, **arrays)
    return buffer.getvalue()


def npz_notes(learner: Learner) -> list[str]:
    """Say which features the archive alone cannot make."""
    kinds = dict.fromkeys(recipe.kind for recipe in recipes(learner.dataset.pipeline))
    if not (others := [kind for kind in kinds if kind not in PLAIN]):
        return []
    return [
        f"The archive has the names and scaling of the {' and '.join(others)} features, but not "
        "the code that measures them. `stepgrad predict` and `load_model` have it."
    ]


def _texts(texts: list[str] | tuple[str, ...]) -> Array:
    return np.array([text[:LONGEST_NAME] for text in texts], str)


def recipes(pipeline: Pipeline) -> list[Recipe]:
    """One for each feature, in order."""
    columns = np.empty(len(pipeline.names), object)
    for origin in origins(pipeline):
        columns[origin.features] = " & ".join(origin.columns)
    found = []
    for template, fitted, part in pipeline.parts():
        weight = getattr(template, "weight", 1.0)
        own = _recipes(template, fitted, columns[part].tolist())
        found += [recipe._replace(scale=recipe.scale / weight) for recipe in own]
    return found


def _recipes(template: Template, fitted: Fitted, columns: list[str]) -> Iterator[Recipe]:
    """They leave out the template's `weight`. `columns` has the one that each feature reads."""
    state = fitted.state
    match template:
        case Piecewise():
            ranges = [pair for edges in state["edges"] for pair in pairwise(edges)]
            for column, (low, high), share in zip(columns, ranges, state["mean"], strict=True):
                usual = low + share * (high - low)
                mean = usual if template.centre else low
                yield Recipe("number", column, "", usual, low, high, mean, high - low)
        case Measured() if not (isinstance(template, Bucketed) and template.bucketed):
            yield from _measured(template, fitted, columns)
        case Category():
            for column, name in zip(columns, fitted.names, strict=True):
                value = name.removeprefix(f"{column}=")
                yield _missing(column) if value == name else Recipe("category", column, value)
        case Listed():
            for value in template.values:
                yield Recipe("category", template.column, value, float(value == template.fill))
        case Date():
            yield from _date(template, fitted)
        case Pixels():
            yield from (Recipe("number", column, scale=template.divide) for column in columns)
        case SparseNumbers():
            for index, divisor in zip(state["indices"], state["divisors"], strict=True):
                yield Recipe("number", f"x{index}", scale=divisor)
        case _:
            # A vocabulary multiplies each count by its inverse document frequency.
            for column, idf in zip(columns, state.get("scale") or repeat(1.0), strict=False):
                yield Recipe(template.kind, column, scale=1 / idf if idf else math.inf)


def _measured(template: Measured, fitted: Fitted, columns: list[str]) -> Iterator[Recipe]:
    fills, count = fitted.state["mean"], len(fitted.state["mean"])
    means, stds = [0.0] * count, [1.0] * count
    if isinstance(template, Scaled):
        means, stds = template.mean or means, template.std or stds
    elif template.scale == "standard":
        means, stds = fills, fitted.state["deviation"]
    kind = "number" if isinstance(template, Number) else template.kind
    for column, fill, mean, std in zip(columns[:count], fills, means, stds, strict=True):
        yield Recipe(kind, column, fill=fill, mean=mean, scale=std)
    for column in columns[count:]:
        yield (
            _missing(column) if isinstance(template, Number | Log) else Recipe(kind, column, fill=1)
        )


def _date(template: Date, fitted: Fitted) -> Iterator[Recipe]:
    if trend := fitted.state["trend"]:
        mean, std = trend
        yield Recipe("seconds", template.column, fill=mean, mean=mean, scale=std or math.inf)
    for cycle, indices in fitted.state["seen"]:
        for index in indices:  # They are numbered as by Python's datetime, whose January is 1.
            yield Recipe(cycle, template.column, str(index + (cycle == "month")))
    if fitted.state["flagged"]:
        yield _missing(template.column)


def _missing(column: str) -> Recipe:
    return Recipe("missing", column, fill=1.0)
