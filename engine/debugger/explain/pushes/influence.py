"""Which training rows made a prediction? Each one's pushes on its score are added up."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ....arrays import Array, Rows
from ....autograd import Graph, Node, Values
from ....data.inputs import DenseInputs, Inputs, SparseInputs
from ....errors import UserError
from ....features.text.next_token import as_texts
from ....layers.dense import Output
from ....models.tracer import Trace, Tracer
from ...timeline.timeline import Timeline
from ...work import Work
from .net_pushes import DensePushes, FeaturePushes, SparsePushes, columns_of
from .pushes import Pushes, find_pushes
from .row_slopes import Kept, RowSlopes, size_of


@dataclass(frozen=True)
class Contrast:
    """Which score is explained: the sum of an example's scores, each times its sign."""

    signs: Array
    prediction: str
    right: bool | None  # None for typed input, and where a number is predicted
    # The answers that a higher and a lower score favour. Neither, if a number is predicted.
    up: str
    down: str

    @property
    def name(self) -> str:
        if not self.prediction:  # A whole text has no one prediction.
            return "log-probability"
        return f"score for {self.up} over {self.down}" if self.up else "score"


@dataclass(frozen=True, repr=False)
class Influence(Pushes, Contrast):
    """sum(parts.values()) + rest == change. A push above 0 favours `up`, and one below, `down`."""

    rows: Rows  # the training rows
    # For a linear model: the same change, shared out without the pushes that cancel each other.
    net: "Influence | None" = None

    @cached_property
    def parts(self) -> dict[int, float]:
        """Each training row's push, by its example number. The hardest, either way, come first."""
        rows = self.rows[np.argsort(-np.abs(self.pushes[self.rows]), kind="stable")]
        return dict(zip((rows + 1).tolist(), self.pushes[rows].tolist(), strict=True))

    def __repr__(self) -> str:
        first = [f"{number}: {push:.4g}" for number, push in list(self.parts.items())[:5]]
        parts = ", ".join(first + ["..."] * (len(self.rows) > len(first)))
        return (
            f"Influence(prediction={self.prediction!r}, up={self.up!r}, down={self.down!r}, "
            f"change={self.change:.4g}, rest={self.rest:.4g}, parts={{{parts}}})"
        )


def influence(timeline: Timeline, inputs: Inputs, row: int) -> Work[Influence]:
    """On one row of the dataset's own inputs; or of others, which have no label."""
    tracer, contrast = check_influence(timeline, inputs, row)
    score = Score(tracer, timeline.state.weights, inputs, row, contrast.signs)
    by_feature = yield from _by_feature(tracer, score, inputs, row, contrast.signs)

    def listen(kept: Sequence[Any], rows: Rows, updates: Rows, leverage: Array) -> None:
        assert by_feature
        # A linear model meets its weights only in its scores, so any meeting has their gradients.
        gradients = np.concatenate([meetings[0][0] for meetings, _ in kept])
        by_feature.add(rows, updates, gradients, leverage)

    found = yield from find_pushes(timeline, score, listen if by_feature else None)
    raw = Influence(**vars(found), **vars(contrast), rows=tracer.dataset.splits["train"])
    if not by_feature:
        return raw
    return replace(raw, net=replace(raw, pushes=(yield from by_feature.net(raw.pushes))))


def _by_feature(
    tracer: Tracer, score: "Score", inputs: Inputs, row: int, signs: Array
) -> Work[FeaturePushes | None]:
    """Only where the score is a sum over one row's features: not in a network, or a ranking."""
    stored, weights = tracer.dataset.inputs, tracer.blocks[0].weights
    if not (score.is_linear and weights) or tracer.dataset.task.ranks:
        return None
    (features, values), units = inputs.row(row), np.flatnonzero(signs)
    features, cells = features[values != 0], score.places(weights.matrix.node)[values != 0]
    if isinstance(stored, SparseInputs):
        return SparsePushes((yield from columns_of(stored, features)), cells[:, units], units)
    assert isinstance(stored, DenseInputs)
    return DensePushes(stored, features, cells[:, units], units)


def check_influence(timeline: Timeline, inputs: Inputs, row: int) -> tuple[Tracer, Contrast]:
    """The quick part of `influence`, which is all that can refuse."""
    learner = timeline.learner
    if not learner.dataset.task.has_examples:
        raise UserError("This scenario has no training rows. Try `step`.")
    if not learner.tracer:
        title = learner.title.capitalize()
        raise UserError(f"{title} does not learn by gradients, so no row pushes it. Try `why`.")
    return learner.tracer, _contrast(timeline, inputs, row)


def _contrast(timeline: Timeline, inputs: Inputs, row: int) -> Contrast:
    """The predicted answer's score less the label's; or, if it is right, less the runner-up's."""
    dataset, rows = timeline.learner.dataset, np.array([row])
    if dataset.task.per_token:  # The text's log-probability is minus the sum of its tokens' losses.
        signs = -np.ones((*inputs.block(rows).shape, 1))
        return Contrast(signs, "", None, "this text", "other texts")
    task, scores = dataset.task, timeline.learner.scores(timeline.state, inputs, rows)
    answer, signs = task.predict(scores).flat[0], np.eye(1, scores.size).reshape(scores.shape)
    if not task.chooses:
        return Contrast(signs, task.name(answer), None, "", "")

    answers = np.arange(max(scores.size, 2))
    labels = dataset.labels[rows.repeat(len(answers))]
    right = task.right(answers, labels) if inputs is dataset.inputs else None
    is_right = None if right is None else bool(right[answer])
    if scores.size == 1:
        return Contrast(signs, task.name(answer), is_right, task.name(1), task.name(0))

    is_rival = answers != answer
    if task.ranks:
        is_rival &= inputs.extra("absent", rows)[0] == 0
    # A ranking may have several right answers, or none among its candidates.
    if right is not None and (opposed := is_rival & (right != is_right)).any():
        is_rival = opposed
    # A lone candidate has no rival, and its own score has to serve.
    signs = 1.0 * (answers == answer)[None]
    if not is_rival.any():
        return Contrast(signs, task.name(answer), is_right, "", "")
    rival = int(answers[is_rival][scores[0, is_rival].argmax()])
    signs[0, rival] = -1
    return Contrast(signs, task.name(answer), is_right, task.name(answer), task.name(rival))


class Score:
    """A `Subject` that is one example's score.

    With sparse input, the score depends on only the first matrix's rows for the features that the
    example has. Only those are in its support, so the cost does not grow with the vocabulary.
    """

    def __init__(
        self, tracer: Tracer, weights: Array, inputs: Inputs, row: int, signs: Array
    ) -> None:
        parameters, self._sparse = tracer.parameters, tracer.sparse
        self.is_linear = isinstance(tracer.blocks[0].layer, Output)
        per_token = tracer.dataset.task.per_token
        self._graph = Graph(tracer.loss if per_token else tracer.scores, wrt=parameters.by_node)
        self._signs, self._slopes = signs.astype(weights.dtype), RowSlopes(tracer)
        self._leaves = tracer.leaves(weights)
        used = tracer.load_inputs(self._leaves, weights, inputs, np.array([row]))
        if per_token and tracer.y:
            self._leaves[tracer.y] = as_texts(inputs).targets(np.array([row]))

        # Where each parameter lies among the support's weights, and its shape there.
        self._layout, start = {}, 0
        for each in parameters.ordered:
            value = self._leaves[each.node]
            self._layout[each.node] = slice(start, start + value.size), value.shape
            start += value.size
        self.support: Rows | slice = slice(None)
        if self._sparse and used is not None:
            offset, (features, units) = parameters.offsets[self._sparse], self._sparse.shape
            cells = offset + (used[:, None] * units + np.arange(units)).ravel()
            after = np.arange(offset + self._sparse.size, parameters.size)
            self.support = np.concatenate((np.arange(offset), cells, after))
            # Each feature's place among the example's own. All others get the place after those.
            self._places = np.full(features, len(used))
            self._places[used] = np.arange(len(used))

        self._weights = np.zeros(start, weights.dtype)
        self._leaves |= {node: each[0] for node, each in self._split(self._weights[None]).items()}
        self._at_zero = self._pass(self._weights[None])

    def keep(self, trace: Trace) -> tuple[Kept, Rows | None]:
        return self._slopes.keep(trace), trace.used

    def size_of(self, kept: tuple[Kept, Rows | None]) -> int:
        return size_of(kept[0]) + (0 if kept[1] is None else kept[1].nbytes)

    def measure(self, weights: Array) -> tuple[Array, Array]:
        if not self.is_linear:
            return self._pass(weights)
        offset, slopes = self._at_zero
        return offset + np.vecdot(weights, slopes, dtype=float), slopes

    def by_row(
        self, kept: Sequence[tuple[Kept, Rows | None]], rows: Sequence[Rows], leverage: Array
    ) -> Array:
        directions, sparse, found = self._split(leverage), self._sparse, []
        if sparse:  # The features that the example lacks share one more row, of zeros.
            directions[sparse.node] = np.pad(directions[sparse.node], [(0, 0), (0, 1), (0, 0)])
        for update, ((passed, used), batch) in enumerate(zip(kept, rows, strict=True)):
            direction = {node: each[update] for node, each in directions.items()}
            if sparse and used is not None:
                direction[sparse.node] = direction[sparse.node].take(self._places.take(used), 0)
            found.append(self._slopes.along(passed, direction, len(batch)))
        return np.concatenate(found)

    def places(self, parameter: Node) -> Rows:
        """Where each of a parameter's weights lies in the support."""
        where, shape = self._layout[parameter]
        return np.arange(where.start, where.stop).reshape(shape)

    def _split(self, flat: Array) -> Values:
        """Views of each parameter, in every row of an array of (rows, the support's weights)."""
        return {
            node: flat[:, where].reshape(len(flat), *shape)
            for node, (where, shape) in self._layout.items()
        }

    @np.errstate(all="ignore")
    def _pass(self, weights: Array) -> tuple[Array, Array]:
        """Forward and backward, for each row of weights."""
        graph, slopes = self._graph, np.empty(weights.shape, weights.dtype)
        by_parameter, scores = self._split(slopes), []
        for index, each in enumerate(weights):
            self._weights[:] = each
            values = graph.evaluate(self._leaves.copy())
            gradients = graph.backward(values, self._signs)
            for node, part in by_parameter.items():
                part[index] = gradients[node]
            scores.append(values[graph.output].ravel())
        return np.vecdot(scores, self._signs.ravel(), dtype=float), slopes
