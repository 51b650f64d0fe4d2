"""A whole explanation: the learner's own, each column's part, and for a mistake the contrast."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ...arrays import Array
from ...data.columns import cell_text
from ...data.inputs import Inputs
from ...data.table import Table
from ...data.tasks import Regress
from ...figures import brief_cell
from ..learner import Learner
from ..state import State
from .attribution import with_reasons
from .differences import parts_between
from .explanation import ColumnParts, Explanation, Term

LONGEST_CELL = 200  # characters
NUDGE = 1e-6  # Two scores that are closer than this are too close to measure a slope between.


@np.errstate(all="ignore")  # A diverged model still has to answer.
def explain(learner: Learner, state: State, table: Table, inputs: Inputs, row: int) -> Explanation:
    """`inputs` are the features of `table`. Only the dataset's own rows have a label."""
    found = learner.explain(state, inputs, row)
    if learner.language or not (learner.tracer and learner.tracer.x):
        return found
    dataset, scores = learner.dataset, learner.scores(state, inputs, np.array([row]))
    answer = int(dataset.task.predict(scores)[0]) if dataset.task.chooses else 0
    label = _missed_label(learner, scores, row) if inputs is dataset.inputs else None
    if label is not None and scores.shape[1] > 1:
        contrast = _contrast(learner, state, found, row, answer, label)
        found = replace(found, contrast=contrast)
    if (average := learner.average_row) is None:
        return found
    features, values = inputs.row(row)
    own = np.zeros(inputs.width)
    own[features] = values
    pair = _pair(scores[0], answer, label) if dataset.task.chooses else None
    columns = _column_parts(learner, state, (average, own), scores.shape[1], pair)
    cells = {origin.name: _cells(table, origin.columns, row) for origin in learner.origins}
    return replace(found, columns=replace(columns, cells=cells))


def _missed_label(learner: Learner, scores: Array, row: int) -> int | None:
    """If the prediction is a mistake, the class or candidate that should have won."""
    task, labels = learner.dataset.task, learner.dataset.labels[row : row + 1]
    if not task.chooses or np.all(task.right(task.predict(scores), labels)):
        return None
    if not task.ranks:
        return int(labels[0])
    # A message may have several parents, or none that is near enough to be a candidate.
    parents = np.flatnonzero(labels[0, :-1])
    return int(parents[scores[0, parents].argmax()]) if len(parents) else None


def _pair(scores: Array, answer: int, label: int | None) -> tuple[int, int]:
    """The class that a positive part counts for, and the one that it counts against."""
    if len(scores) <= 2:  # The signs then stay as they are when the prediction flips along a run.
        return 1, 0
    ranked = np.argsort(-scores, kind="stable").tolist()
    return answer, next(other for other in ranked if other != answer) if label is None else label


def _signs(units: int, pair: tuple[int, int] | None) -> Array:
    """What to multiply the scores by, so that their sum is one class's lead over another."""
    if pair is None or units == 1:
        return np.ones(1)
    signs = np.zeros(units)
    signs[list(pair)] = 1, -1
    return signs


def _column_parts(
    learner: Learner,
    state: State,
    rows: tuple[Array, Array],
    units: int,
    pair: tuple[int, int] | None,
) -> ColumnParts:
    assert learner.tracer
    task, groups = learner.dataset.task, [origin.features for origin in learner.origins]
    average, parts = parts_between(
        learner.tracer, state.weights, rows, groups, _signs(units, pair), learner.row_cost
    )
    own, unit = average + float(parts.sum()), "log-odds" if learner.gives_probabilities else "score"
    order = np.argsort(-np.abs(parts), kind="stable")
    names, factors = [learner.origins[index].name for index in order.tolist()], {}
    if isinstance(task, Regress) and task.log:
        logs = parts[order] * _slope(lambda scores: np.log(task.predict(scores)), average, own)
        factors = dict(zip(names, np.exp(logs).tolist(), strict=True))
    if pair is None:
        parts, unit = parts * _slope(task.predict, average, own), "prediction"
        average, own = task.predict(np.array([[average], [own]])).tolist()
    return ColumnParts(
        parts=dict(zip(names, parts[order].tolist(), strict=True)),
        average_row=average,
        this_row=own,
        unit=unit,
        towards="" if pair is None else task.name(pair[0]),
        against="" if pair is None else task.name(pair[1]),
        factors=factors,
    )


def _slope(predict: Callable[[Array], Array], first: float, second: float) -> float:
    """What a unit of score is worth in the target's units, on average between two scores.

    With a log target it is worth more as the prediction grows. Taking one slope for the whole way
    keeps each column's share of the change, and the parts still add up.
    """
    if abs(second - first) < NUDGE:
        first, second = first - NUDGE, second + NUDGE
    predictions = predict(np.array([[first], [second]]))
    return float((predictions[1] - predictions[0]) / np.float64(second - first))


def _contrast(
    learner: Learner, state: State, found: Explanation, row: int, answer: int, label: int
) -> Explanation:
    """Each feature's part of the predicted answer's lead over the right one."""
    assert learner.tracer
    task, inputs, rows = learner.dataset.task, learner.dataset.inputs, np.array([row])
    scores = learner.scores(state, inputs, rows)[0]
    lead = float(scores[answer] - scores[label])
    found = replace(found, score=lead, towards=task.name(answer), against=task.name(label))
    if not task.ranks:
        signs = _signs(len(scores), (answer, label))
        return with_reasons(found, learner.tracer, state.weights, inputs, row, signs)
    # Candidates share their weights, so it is their features that tell them apart.
    right, chosen = inputs.block(rows)[[label, answer]]
    differing = np.flatnonzero(chosen != right)
    cost = learner.row_cost / inputs.candidates
    _, parts = parts_between(
        learner.tracer, state.weights, (right, chosen), list(differing[:, None]), np.ones(1), cost
    )
    names = learner.dataset.pipeline.names
    each = zip(
        differing.tolist(), (chosen - right)[differing].tolist(), parts.tolist(), strict=True
    )
    terms = [Term(names[index], value, part / value, part, index) for index, value, part in each]
    terms.sort(key=lambda term: -abs(term.part))
    return replace(found, method="difference × weight", terms=terms)


def _cells(table: Table, columns: tuple[str, ...], row: int) -> str:
    texts = (cell_text(table.column(name)[row])[:LONGEST_CELL] for name in columns)
    return " & ".join(brief_cell(" ".join(text.split())) or "missing" for text in texts)
