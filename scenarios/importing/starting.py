"""Writes the scenario whose step 0 is an imported model.

The weights go into `model.init` and the scaling into the templates. The result is an ordinary
scenario, so it saves, reopens and rewinds with no need of the library that the model came from.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ...engine.data.columns import cell_text
from ...engine.data.spelling import quoted, spaced
from ...engine.data.table import Table
from ...engine.errors import UserError
from ...engine.figures import counted
from ..data.given import GivenTable
from ..data.reading.request import FEATURES
from ..format.schema import Data
from ..opening import open_problem
from ..problem import Problem
from ..resources.loader import ResourceLoader
from ..runs.runfile import is_run_file
from .from_sklearn import from_sklearn
from .from_torch import from_torch
from .imported import DenseLayer, Imported, is_from, refusal
from .preprocessing import Feature, as_templates, through, wrong_width

# The model decides these. With other values, step 0 would not predict as it does.
DECIDED = (
    *("features", "graph", "candidate", "data.scale_target", "data.log_target"),
    *(f"model.{key}" for key in ("kind", "encoder", "hidden", "activation", "bias", "init")),
)
# The weights are good already, so training goes on in short steps.
TRAIN = {"optimizer": "adam", "batch": 32, "epochs": 10, "monitor": "loss"}
RATE = 0.001  # for features of about size 1


def open_with_model(
    model: Any, source: Any, target: Any, settings: Mapping[str, Any], resources: ResourceLoader
) -> tuple[Problem, str]:
    """The problem, and what the user should know about it."""
    imported = _read(model)
    if is_run_file(source):
        raise UserError("a run file has a model already. Give the data itself.", key="start")
    for key in settings:
        if key == "model" or any(f"{key}.".startswith(f"{each}.") for each in DECIDED):
            raise UserError("the model given as `start` decides this. Leave it out.", key=key)
    _require_task(imported, settings.get("data.task"))  # The rows may not even suit that task.
    opened = open_problem(source, target, settings, resources, search=False)
    raw_data = opened.data_cache.raw_data(opened.written.data)
    table, target = raw_data.table, opened.written.data.target or raw_data.target

    templates, layers = _inputs(imported, opened, table, target)
    task = _task(imported, table, target, opened.written.data)
    # Whatever the source said of its own model and training no longer applies.
    values = {key: each for key, each in opened.document.values.items() if key == "data"}
    values |= {"title": imported.name, "features": templates, "train": TRAIN}
    keys: dict[str, Any] = {"data.task": task, "data.spelling": "exact"}
    keys |= {"data.scale_target": None, "data.log_target": None}
    # The model may have been fitted on any of the rows, so only the user can say that some are new.
    data = opened.written.data
    if data.validation is None and not data.validation_file:
        keys["data.validation"] = 0.0
    if data.test is None and not (data.test_file or data.folds):
        keys["data.test"] = 0.0
    keys |= {"train.loss": imported.loss} | imported.settings
    if imported.classes and len(imported.classes) == 2:
        keys["data.positive"] = cell_text(imported.classes[1])
    own = {key: value for key, value in settings.items() if key.startswith(("model.", "train"))}
    own |= {key: value for key, value in settings.items() if key == "data.positive"}
    document = replace(opened.document, values=values, text="").changed(keys | own)

    # The order of the classes and the size of the features are known once the rows are read.
    draft = Problem(document, opened.data_cache)
    if task == "classify":
        layers[-1] = _in_our_order(layers[-1], imported, draft)
    keys = {"train.rate": _rate(draft)} | _architecture(layers) | own
    problem = Problem(document.changed(keys), opened.data_cache)
    splits = problem.learner.dataset.splits
    if len(splits["validation"]) or len(splits["test"]):
        note = "The held-out scores are fair only if it was not fitted on those rows."
    else:
        note = (
            "No rows are held out, since it may have been fitted on them. "
            "If they are new to it, set data.validation and data.test."
        )
    return problem, f"Step 0 is the imported {imported.name}. {note}"


def _read(model: Any) -> Imported:
    for package, reader in (("torch", from_torch), ("sklearn", from_sklearn)):
        if any(is_from(kind, package) for kind in type(model).__mro__):
            return reader(model)
    cure = "Give a fitted scikit-learn linear model or MLP, or a PyTorch Sequential."
    raise refusal(type(model).__name__, cure)


def _inputs(
    imported: Imported, opened: Problem, table: Table, target: str
) -> tuple[list[dict[str, Any]], list[DenseLayer]]:
    """The templates, and the layers as they must be to take those templates' features."""
    given, first = opened.data_cache.table, imported.layers[0]
    sparse_width = given.sparse_width if isinstance(given, GivenTable) else 0
    if sparse_width:
        columns = [f"x{number}" for number in range(1, sparse_width + 1)]
    else:
        columns = _columns(imported, opened.written.data, table, target)
    features = through(imported.steps, [Feature(name) for name in columns])
    if len(features) != len(first.weights):
        raise wrong_width(imported.name, len(first.weights), features)

    if not sparse_width:
        templates = as_templates(features)
    elif [(f.column, f.value) for f in features] == [(name, None) for name in columns]:
        templates = [{"kind": "sparse", "column": FEATURES, "width": sparse_width}]
    else:
        raise refusal("a Pipeline that picks or encodes sparse columns", "Give dense rows.")
    # Categories and sparse numbers must keep their zeros, so their scaling moves into the weights.
    moved = np.array([bool(sparse_width) or feature.value is not None for feature in features])
    weights = first.weights / np.where(moved, [feature.std for feature in features], 1)[:, None]
    bias = first.bias - np.where(moved, [feature.mean for feature in features], 0) @ weights
    return templates, [replace(first, weights=weights, bias=bias), *imported.layers[1:]]


def _columns(imported: Imported, data: Data, table: Table, target: str) -> list[str]:
    """The model's inputs: by name if both it and the data have names, and otherwise in order."""
    others = {table.resolve(name) for name in (target, data.weight, *data.ignore) if name}
    in_order = [name for name in table.columns if name not in others]
    is_array = in_order == [f"x{number}" for number in range(1, len(in_order) + 1)]
    if imported.columns is None or (is_array and not all(map(table.has, imported.columns))):
        return in_order
    return list(map(table.resolve, imported.columns))


def _require_task(imported: Imported, task: str | None) -> None:
    if imported.task and task not in (None, imported.task):
        raise UserError(f"the {imported.name} can only {imported.task}.", key="data.task")


def _task(imported: Imported, table: Table, target: str, data: Data) -> str:
    _require_task(imported, data.task)
    # A lone score with nothing after it may be a number, or the log-odds of two classes.
    is_binary = not imported.task and len(set(table.labels(target)) - {None}) == 2
    return imported.task or data.task or ("classify" if is_binary else "regress")


def _in_our_order(last: DenseLayer, imported: Imported, draft: Problem) -> DenseLayer:
    """The last layer, with a score for each of our classes in turn, or for the positive one."""
    ours, learner = draft.examples.task.class_names, draft.learner
    if imported.classes:
        theirs = [spaced(cell_text(label)) for label in imported.classes]
    else:  # A network is taken to number the classes in sorted order, as LabelEncoder does.
        theirs = sorted(ours, key=float if all(map(_is_number, ours)) else str)
    scores = len(last.bias)
    if sorted(theirs) != sorted(ours) or max(scores, 2) != len(ours):
        has = f"the classes {_listed(theirs)}" if imported.classes else counted(scores, "score")
        raise UserError(
            f"the {imported.name} has {has}, but the target has the classes {_listed(ours)}. "
            "Give rows of each of its classes, and of no other, under the same labels.",
            key="start",
        )
    # Each row of `mix` makes one of our scores from theirs.
    order = [theirs.index(name) for name in ours]
    mix = np.array([[0.0], [1.0]])[order] if scores == 1 else np.eye(scores)[order]
    if learner.parameters.layers[-1].shape[1] == 1:  # This is the positive class's lead.
        mix = mix[1:] - mix[:1]
    return replace(last, weights=last.weights @ mix.T, bias=mix @ last.bias)


def _is_number(name: str) -> bool:
    return name.removeprefix("-").replace(".", "", 1).isdecimal()


def _listed(classes: list[str]) -> str:
    return ", ".join(map(quoted, classes[:8])) + (", ..." if len(classes) > 8 else "")


def _rate(draft: Problem) -> float:
    """Adam moves every weight by about the rate, which is too far if its feature is large."""
    dataset = draft.learner.dataset
    largest = abs(dataset.inputs.block(dataset.splits["train"][:2000])).mean(axis=0).max()
    return float(f"{RATE / max(largest, 1):.1g}")


def _architecture(layers: list[DenseLayer]) -> dict[str, Any]:
    hidden = layers[:-1]
    written = [np.column_stack([layer.weights.T, layer.bias]) for layer in layers]
    if not all(np.isfinite(layer).all() for layer in written):
        raise UserError("some of its weights are not finite. Fit it again.", key="start")
    keys: dict[str, Any] = {"model.init": [layer.tolist() for layer in written]}
    if len({layer.activation for layer in hidden}) > 1:  # `model.hidden` has one for all layers.
        keys["model.encoder"] = [
            {"kind": "dense", "size": len(layer.bias), "activation": layer.activation}
            for layer in hidden
        ]
    elif hidden:
        keys["model.hidden"] = [len(layer.bias) for layer in hidden]
        keys["model.activation"] = hidden[0].activation
    return keys
