"""The patterns that one text matches, and those that tell most about each class."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Array
from ...debugger.debugger import Debugger
from ...debugger.work import Work
from ...features.template import Fitted
from ...features.text.patterns import Patterns
from ...models.learner import Learner
from ..pane import Pane
from ..picking import SCANNED, feature_layer
from ..subject import subject
from .verdict import Verdict, verdict

LONGEST = 600  # the most characters of a text
LISTED, CONSIDERED = 40, 200  # how many patterns are listed for a class, and out of how many
MOST_CLASSES, MOST_MARKS = 8, 24
# A text has many matches with gaps. They are marked only to make up a few marks, and only if they
# are close, and of a pattern with at least this share of the greatest strength.
FEW_MARKS, MOST_SKIPPED, STRONG = 2, 3, 0.3


@dataclass(frozen=True)
class Mark:
    parts: list[str]
    places: list[tuple[int, int]]  # where in the text each part stands
    exact: bool
    side: int | None  # the class that it speaks for, if any
    part: float | None  # value × weight, if patterns have weights with signs


@dataclass(frozen=True)
class Telling:
    pattern: str
    weight: float | None
    # How many training rows of the class match it exactly, and how many of any class do.
    inside: int
    rows: int


@dataclass(frozen=True)
class PatternsContent:
    text: str
    marks: list[Mark]  # the strongest first
    matched: int  # how many patterns match exactly, marked or not
    classes: list[str]
    telling: list[list[Telling]]  # for each class
    verdict: Verdict


def content(debugger: Debugger) -> Work[PatternsContent]:
    dataset, which = debugger.dataset, subject(debugger)
    found = _template(debugger.learner)
    assert found
    template, fitted, own = found
    counts = yield from _exact_counts(debugger, template, own)
    weights, classes = _weights(debugger, own), dataset.task.class_names
    # How many more rows of a class match a pattern than would if it said nothing of the class.
    shares = np.bincount(dataset.labels[dataset.splits["train"]], minlength=len(classes))
    excess = counts - counts.sum(axis=0) * shares[:, None] / shares.sum()
    # The model's own view counts once it has one. Until then, the data's does.
    strength = weights if weights is not None and weights.any() else excess

    def pattern(index: int) -> str:
        return fitted.names[index].removeprefix(template.prefix)

    def weight(side: int, index: int) -> float | None:
        """With two classes there is one weight, and it is negative if it is for the first."""
        return None if weights is None else float(weights[1 if len(classes) == 2 else side, index])

    telling = [
        [
            Telling(pattern(i), weight(side, i), int(counts[side, i]), int(counts[:, i].sum()))
            for i in _distinct(strength[side], fitted, template.prefix)
        ]
        for side in range(len(classes))
    ]
    features, values = which.inputs.row(which.row)
    is_own = (features >= own.start) & (features < own.stop) & (values != 0)
    value_of = dict(
        zip((features[is_own] - own.start).tolist(), values[is_own].tolist(), strict=True)
    )
    best = strength.max(axis=0)
    order = sorted(value_of, key=lambda index: (-value_of[index], -best[index]))
    text = which.table.texts(template.column)[0][:LONGEST]
    matches = list(template.matches(text, fitted, order[:CONSIDERED]))
    exact = [match for match in matches if not match.skipped]
    gapped = [match for match in matches if 0 < match.skipped <= MOST_SKIPPED]
    gapped = [match for match in gapped if best[match.feature] >= STRONG * best.max()]
    count, marks = min(max(len(exact), FEW_MARKS), MOST_MARKS), []
    for index, places, skipped in (exact + gapped)[:count]:
        side = int(strength[:, index].argmax())
        each = weight(side, index)
        part = None if each is None else each * value_of[index]
        parts = pattern(index).split(" ")
        marks.append(Mark(parts, places, not skipped, side if best[index] > 0 else None, part))
    return PatternsContent(text, marks, len(exact), classes, telling, verdict(debugger))


def _template(learner: Learner) -> tuple[Patterns, Fitted, slice] | None:
    parts = learner.dataset.pipeline.parts()
    return next(((t, f, own) for t, f, own in parts if isinstance(t, Patterns) and f.names), None)


def _weights(debugger: Debugger, own: slice) -> Array | None:
    """(classes, patterns): how much each counts for each class. Only a linear model can say."""
    layer = feature_layer(debugger.learner)
    if layer is None or len(debugger.parameters.layers) > 1:
        return None
    matrix = np.nan_to_num(debugger.parameters.view(layer.matrix, debugger.state.weights)[own].T)
    if len(debugger.dataset.task.class_names) > 2:
        return matrix
    lead = matrix[0] if len(matrix) == 1 else matrix[1] - matrix[0]
    return np.array([-lead, lead])


def _exact_counts(debugger: Debugger, template: Patterns, own: slice) -> Work[Array]:
    """(classes, patterns): how many training rows match exactly, and so have the full value."""
    dataset = debugger.dataset
    if (known := debugger.kept("patterns", dataset)) is not None:
        return known
    rows, size = dataset.splits["train"], max(int(SCANNED / max(dataset.inputs.active, 1)), 1)
    counts = np.zeros((len(dataset.task.class_names), own.stop - own.start), np.intp)
    for start in range(0, len(rows), size):
        some = rows[start : start + size]
        lines, patterns = (dataset.inputs.block(some)[:, own] == template.weight).nonzero()
        np.add.at(counts, (dataset.labels[some][lines], patterns), 1)
        yield start / len(rows)
    return debugger.keep("patterns", dataset, counts)


def _distinct(strength: Array, fitted: Fitted, prefix: str) -> list[int]:
    """The strongest patterns, less those that only lengthen or shorten a stronger one."""
    order = np.argsort(-strength, kind="stable")[:CONSIDERED]
    chosen: dict[str, int] = {}
    for index in order[strength[order] > 0].tolist():
        name = f" {fitted.names[index].removeprefix(prefix)} "
        if not any(name in other or other in name for other in chosen):
            chosen[name] = index
        if len(chosen) == LISTED:
            break
    return list(chosen.values())


def _applies(learner: Learner) -> bool:
    return 2 <= len(learner.dataset.task.class_names) <= MOST_CLASSES and bool(_template(learner))


PANE = Pane(content, _applies)
