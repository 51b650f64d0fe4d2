"""The features of one template, or those that match a search: strongest first, or in order."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...arrays import Array, Rows
from ...debugger.debugger import Debugger
from ...debugger.work import Work
from ...features.template import Fitted, Template
from ..pane import Pane, has_examples
from ..picking import SCANNED, by_size, feature_layer

LISTED = 200
SEARCHED = 20_000  # how many names are searched between two yields


@dataclass(frozen=True)
class Feature:
    name: str
    weight: float | None
    rows: int | None  # how many training and validation rows have it


@dataclass(frozen=True)
class FeaturesContent:
    heading: str
    total: int
    features: list[Feature]
    signed: bool  # If not, `weight` is the norm of the feature's weights to all the units.
    most: int  # how many features the largest template has


class Part(NamedTuple):
    """One template, with its stretch of the list of all features."""

    template: Template
    fitted: Fitted | None  # None if it is switched off
    indices: slice

    @property
    def size(self) -> int:
        return self.indices.stop - self.indices.start


def template_parts(debugger: Debugger) -> list[Part]:
    parts = debugger.dataset.pipeline.parts()
    return [
        Part(*next(parts)) if template.enabled else Part(template, None, slice(0, 0))
        for template in debugger.run.setup.templates
    ]


def selected_part(debugger: Debugger) -> Part:
    parts = template_parts(debugger)
    return parts[min(debugger.display.template, len(parts) - 1)]


def feature_weights(debugger: Debugger) -> Work[tuple[Array | None, bool]]:
    """One number for each feature, if features have weights, and whether those have signs.

    A feature that feeds one unit has one weight. One that feeds several gets their norm.
    """
    if (layer := feature_layer(debugger.learner)) is None:
        return None, False
    matrix = debugger.parameters.view(layer.matrix, debugger.state.weights)
    if matrix.shape[1] == 1:
        return matrix[:, 0], True
    if (known := debugger.kept("strengths", debugger.moment)) is not None:
        return known, False
    squares, size = [], max(SCANNED // matrix.shape[1], 1)
    for start in range(0, len(matrix), size):
        block = matrix[start : start + size]
        squares.append(np.einsum("ij,ij->i", block, block))
        yield start / len(matrix)
    return debugger.keep("strengths", debugger.moment, np.sqrt(np.concatenate(squares))), False


def content(debugger: Debugger) -> Work[FeaturesContent]:
    names, search = debugger.dataset.pipeline.names, debugger.display.search
    in_order = False
    if search:
        heading, indices = f'with "{search}"', (yield from _search(debugger, search))
    else:
        part = selected_part(debugger)
        heading, indices = f"from {part.template.label}", np.arange(part.size) + part.indices.start
        in_order = part.template.is_ordered
    counts = yield from _row_counts(debugger)
    weights, signed = yield from feature_weights(debugger)
    shown = indices[:LISTED]
    if weights is not None and not in_order:
        shown = indices[by_size(weights[indices], LISTED)]
    features = [
        Feature(
            names[index],
            weight=None if weights is None else float(weights[index]),
            rows=None if counts is None else int(counts[index]),
        )
        for index in shown.tolist()
    ]
    most = max(part.size for part in template_parts(debugger))
    return FeaturesContent(heading, len(indices), features, signed, most)


def _search(debugger: Debugger, text: str) -> Work[Rows]:
    names, key = debugger.dataset.pipeline.names, (debugger.dataset, text)
    if (known := debugger.kept("search", key)) is not None:
        return known
    found, needle = [], text.casefold()
    for start in range(0, len(names), SEARCHED):
        some = enumerate(names[start : start + SEARCHED], start)
        found += [index for index, name in some if needle in name.casefold()]
        yield start / len(names)
    return debugger.keep("search", key, np.array(found, np.intp))


def _row_counts(debugger: Debugger) -> Work[Array | None]:
    dataset, inputs = debugger.dataset, debugger.dataset.inputs
    if inputs.lengths is not None or dataset.task.ranks:
        return None  # An example is then many tokens or candidates, and not one row of features.
    if (known := debugger.kept("counts", dataset)) is not None:
        return known
    rows = np.concatenate((dataset.splits["train"], dataset.splits["validation"]))
    counts, size = np.zeros(inputs.width, np.intp), max(int(SCANNED / max(inputs.active, 1)), 1)
    for start in range(0, len(rows), size):
        some = rows[start : start + size]
        if inputs.sparse:
            counts += np.bincount(inputs.block(some).indices, minlength=inputs.width)
        else:
            counts += np.count_nonzero(inputs.block(some), axis=0)
        yield start / len(rows)
    return debugger.keep("counts", dataset, counts)


PANE = Pane(content, has_examples)
