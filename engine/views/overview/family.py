"""The hypothesis class: what the same model would predict with other weights."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Array, stream
from ...debugger.debugger import Debugger
from ...debugger.work import Work, part
from ...models.learner import Learner
from ...models.state import State
from ..grid import Grid, grid
from ..pane import Pane, has_graph
from ..picking import feature_layer
from . import boundary

MEMBERS = 8
SHAPE = 32, 32  # samples of each member
STEEP = 2  # Hidden units get weights this large, so that their bends are in sight.


@dataclass(frozen=True)
class FamilyContent:
    chosen: boundary.BoundaryContent  # the member at the cursor, and the examples
    # (members, height, width): predictions; or for two classes, scores, whose sign is the answer.
    others: Array


def content(debugger: Debugger) -> Work[FamilyContent]:
    learner, lattice = debugger.learner, grid(debugger.dataset, *SHAPE)
    assert lattice
    chosen = yield from part(boundary.content(debugger), 0, 0.5)
    if (others := debugger.kept("family", learner)) is None:
        fields = []
        for number in range(MEMBERS):
            weights = yield from part(member(learner, lattice, number), 0.5, 0.5)
            fields.append((yield from part(_field(learner, lattice, weights), 0.5, 0.5)))
        others = debugger.keep("family", learner, np.reshape(fields, (-1, *lattice.shape)))
    return FamilyContent(chosen, others)


def member(learner: Learner, lattice: Grid, number: int) -> Work[Array]:
    """Random weights, with the last layer then adjusted so that the curve passes through the data.

    Most members of a class are far out of sight, and would show nothing of its shape.
    """
    parameters, dataset = learner.parameters, learner.dataset
    weights = stream(0, "family", number).standard_normal(parameters.size)
    first, last = parameters.layers[0], parameters.layers[-1]
    features = lattice.inputs.block(lattice.rows)
    sizes = np.sqrt(np.square(features).mean(axis=0))
    parameters.view(first.matrix, weights)[:] *= STEEP / np.where(sizes > 0, sizes, 1)[:, None]
    if first.bias:
        parameters.view(first.bias, weights)[:] *= STEEP
    scores = yield from _scores(learner, lattice, weights)
    # Each member has a place of its own from -1 to 1, and the first few are already well spread.
    place = (2 * (3 * number % MEMBERS) + 1) / MEMBERS - 1
    if dataset.task.class_names:
        if last.bias:
            parameters.view(last.bias, weights)[0, -1] -= np.quantile(scores, 0.4 + 0.3 * place)
        return weights
    labels = dataset.task.as_score(dataset.labels[dataset.splits["train"]])
    middle = labels.mean() if last.bias else 0
    level = scores.mean() if last.bias else 0
    furthest = (scores - level)[np.abs(scores - level).argmax()]
    factor = 2 * place * np.abs(labels - middle).max() / (furthest or 1)
    parameters.view(last.matrix, weights)[:] *= factor
    if last.bias:
        bias = parameters.view(last.bias, weights)
        bias[:] = (bias - level) * factor + middle
    return weights


def _scores(learner: Learner, lattice: Grid, weights: Array) -> Work[Array]:
    """One for each point: the only score, or the second class's lead over the first."""
    scores = np.nan_to_num((yield from lattice.scores(learner, State(0, weights[None]))))
    return scores[:, 0] if scores.shape[1] == 1 else scores[:, 1] - scores[:, 0]


def _field(learner: Learner, lattice: Grid, weights: Array) -> Work[Array]:
    task, scores = learner.dataset.task, (yield from _scores(learner, lattice, weights))
    return scores if task.class_names else task.predict(scores[:, None])


def _applies(learner: Learner) -> bool:
    """A member must be one curve: a number over one input, or a boundary over two."""
    dataset = learner.dataset
    if not (has_graph(learner) and boundary.PANE.applies(learner) and feature_layer(learner)):
        return False
    shape = len(dataset.pipeline.reads), len(dataset.task.class_names)
    return shape == (2, 2) or (shape == (1, 0) and not dataset.task.chooses)


PANE = Pane(content, _applies)
