"""Brings a run file in an older format up to date, as plain JSON, before it is decoded."""

from collections.abc import Callable
from math import prod
from typing import Any

from ...engine.layers.dense import Hidden, Output
from ...engine.layers.dropout import Dropout
from ...engine.layers.signal import Form
from ...engine.models.learner import Learner

RUN_FORMAT = 2
Values = dict[str, Any]


def migrate(values: Values) -> Values:
    """The checksum has been checked by now, so the values may be changed in place."""
    while values["format"] != RUN_FORMAT:
        _TO_THE_NEXT[values["format"]](values)
        values["format"] += 1
    return values


def _from_format_1(values: Values) -> None:
    # Only in a sweep is the first run a variant too.
    values["view"] = "runs" if values["runs"][0]["note"] else "overview"
    if values["stored"]:
        values["stored"]["labels"] = values["stored"].pop("truth")
    # Accuracy chose the best epoch then, even of a lopsided target.
    for run in values["runs"]:
        if any("accuracy" in record.get("validation", ()) for record in run["metrics"].values()):
            run["scenario"].setdefault("train", {}).setdefault("monitor", "accuracy")
    # Files were read more naively then, and a run must see the very cells that it was trained on.
    for run in values["runs"]:
        data = run["scenario"].get("data", {})
        if "file" in data or "test_file" in data:
            data |= {"raw": True, "encoding": "cp1252"}
    # Only the current run's patterns are stored. Another's must be found again just as they were.
    for run in values["runs"]:
        for scenario in (run["scenario"], *run["scenario"].get("scenes", {}).values()):
            _keep_old_patterns(scenario.get("features", []))


def _keep_old_patterns(templates: list[Values]) -> None:
    for template in templates:
        if template.get("kind") == "patterns":
            template |= {"partial": template.get("partial", 0.1), "prune": False}
        _keep_old_patterns(template.get("templates", []))


def curve_rows_in_format_1(learner: Learner) -> int:
    """Format 1 did not store how many rows its curves followed. That came from this estimate of
    the time to score one, which needs the model, and so cannot be made until the run is opened."""
    tracer, inputs = learner.tracer, learner.dataset.inputs
    if not tracer or not tracer.x:
        return learner.curve_rows
    values = products = fetched = 0.0
    tokens, each = inputs.active, inputs.candidates
    dense = [b for b in tracer.blocks if isinstance(b.layer, Hidden | Output | Dropout)]
    for block in tracer.blocks[: -len(dense)]:
        if block.below.form is Form.IMAGE:
            positions = prod(block.out.grid or block.below.grid)
        else:
            positions = tokens = block.window.count(tokens) if block.window else tokens
        values += positions * block.values
        if block.weights and block.below.form is not Form.TOKENS:
            products += positions * block.weights.matrix.size
    values += len(dense[0].below.units) if learner.model.encoder else 0
    for block in dense:
        units, weights = each * len(block.out.units), block.weights
        values += units * (1 + bool(weights and weights.bias) + bool(block.activation))
        if weights and weights.matrix is tracer.sparse:
            fetched += units * inputs.active
        elif weights:
            products += units * len(weights.inputs)
        products += units * bool(weights and weights.bias)
    values += each * (inputs.active + 2 * learner.dataset.task.ranks)
    return int(2000 / (0.03 + values * 0.003 + products * 0.00006 + fetched * 0.001))


_TO_THE_NEXT: dict[int, Callable[[Values], None]] = {1: _from_format_1}
