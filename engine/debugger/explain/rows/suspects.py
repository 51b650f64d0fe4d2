"""Which rows have the wrong label? Those that the model disagreed with all through training.

A model learns what many rows have in common before it learns any one row by heart. So even if it
ends up repeating a wrong label, it gave that label a low probability for most of the way there.
"""

import numpy as np
from msgspec import Struct

from ....arrays import Array, Rows
from ....autograd import losses
from ....data.dataset import SPLITS
from ....errors import UserError
from ....models.learner import Learner
from ....models.state import State
from ...timeline.measuring import rows_per_slice
from ...timeline.timeline import Timeline
from ...work import Work, part

MOST_STEPS = 24  # Every row is scored at up to so many steps of the run.
FAR = 5  # A number is doubted if its residual is more than so many times the median one.
LEAST = 1e-30  # No probability counts as less than this, so that its logarithm is finite.


class Ranking(Struct, frozen=True):
    """The training and validation rows, the likeliest wrong label first.

    Each array has an entry for each of `rows`.
    """

    rows: Rows
    # For classes, 1 − the geometric mean of the label's probability. For numbers, the size of the
    # mean residual, on the scale that the model learns the target on.
    score: Array
    doubted: Array  # whether the run disagrees with the label
    rival: Array  # the likeliest class apart from the label; for numbers, the prediction
    suggested: Array  # the rival, but the label itself for a class that is not doubted
    confidence: Array  # the mean of the label's probability; for numbers, of the residual
    variability: Array  # the standard deviation of the same, from step to step
    last_step: int  # the last at which the rows were scored


def can_rank(learner: Learner) -> bool:
    """Whether each row has one label that could be wrong: a class, or a number."""
    return learner.dataset.task.has_examples and learner.dataset.labels.ndim == 1


def require_labels(learner: Learner) -> None:
    if not learner.dataset.task.has_examples:
        raise UserError("A [graph] has no examples, and so no labels to doubt. Try `step`.")
    if not can_rank(learner):
        raise UserError(
            "`suspects` needs one class or one number for each row, and this task has neither. "
            "`sort loss` lists the rows that the model finds hardest."
        )


def rank_rows(timeline: Timeline) -> Work[Ranking]:
    """Score every row at steps along a finished run. The cursor stays where it is."""
    learner, dataset = timeline.learner, timeline.learner.dataset
    require_labels(learner)
    if timeline.divergence:
        raise UserError(
            f"This run diverged at step {timeline.end}, so it says nothing about the labels. "
            "`doctor` looks for a cure."
        )
    if not timeline.end:
        raise UserError("This run makes no updates, so it has no suspects. Raise train.epochs.")
    rows = np.union1d(dataset.splits["train"], dataset.splits["validation"])
    steps, state = _steps(timeline, len(rows)), None
    tally = (_ClassTally if dataset.task.chooses else _NumberTally)(learner, rows)
    for done, step in enumerate(steps):
        half = 0.5 / len(steps)
        state = yield from part(timeline.state_at(step, state), 2 * done * half, half)
        yield from part(tally.add(state), (2 * done + 1) * half, half)
    score, doubted, rival = tally.verdicts()
    suggested = np.where(doubted, rival, dataset.labels[rows]) if dataset.task.chooses else rival
    order = np.argsort(-score, kind="stable")
    columns = rows, score, doubted, rival, suggested, tally.mean, tally.std
    return Ranking(*(column[order] for column in columns), last_step=steps[-1])


def _steps(timeline: Timeline, rows: int) -> list[int]:
    """Evenly spaced steps, which stop before the model has learned many rows by heart."""
    learner, records = timeline.learner, timeline.history.records
    last = timeline.end
    if learner.loss_name and "validation" in timeline.history.rows:
        best = min(sorted(records), key=lambda step: records[step]["validation"]["loss"])
        last = min(last, 2 * max(best, learner.batches.per_epoch))
    # Scoring the rows may take about as long as the training did.
    affordable = int(timeline.end * learner.step_cost / (rows * learner.row_cost))
    count = min(max(affordable, 2 if learner.size else 1), MOST_STEPS)
    # Checkpoints are kept at multiples of a power of two, so these steps often need no replay.
    stride = 1 << (-(-last // count) - 1).bit_length()
    steps = [*range(stride, last, stride), last]
    # Early on, a regression is still far from every large target, whether it is right or wrong.
    return steps if learner.dataset.task.chooses else steps[len(steps) // 3 :]


def class_probabilities(learner: Learner, scores: Array) -> Array:
    """A loss such as the hinge trains no probabilities. The softmax of its scores stands in."""
    with np.errstate(all="ignore"):
        return (learner.probabilities if learner.gives_probabilities else losses.probabilities)(
            scores
        )


class _Tally:
    """Running sums, over the steps, of one value for each row."""

    def __init__(self, learner: Learner, rows: Rows) -> None:
        self._learner, self._rows, self._count = learner, rows, 0
        self._labels = learner.dataset.labels[rows]
        self._sums, self._squares = np.zeros(len(rows)), np.zeros(len(rows))

    def add(self, state: State) -> Work[None]:
        learner, rows = self._learner, self._rows
        size = rows_per_slice(learner)
        for start in range(0, len(rows), size):
            block = slice(start, start + size)
            values = self._take(learner.scores(state, learner.dataset.inputs, rows[block]), block)
            self._sums[block] += values
            self._squares[block] += values**2
            yield start / len(rows)
        self._count += 1

    @property
    def mean(self) -> Array:
        return self._sums / self._count

    @property
    def std(self) -> Array:
        return np.sqrt(np.maximum(self._squares / self._count - self.mean**2, 0))

    def _take(self, scores: Array, block: slice) -> Array:
        """Take in the scores of some rows at one step, and give each row's value."""
        raise NotImplementedError

    def verdicts(self) -> tuple[Array, Array, Array]:
        """Each row's score, whether it is doubted, and its rival answer."""
        raise NotImplementedError


class _ClassTally(_Tally):
    def __init__(self, learner: Learner, rows: Rows) -> None:
        super().__init__(learner, rows)
        self._logs = np.zeros(len(rows))
        self._by_class = np.zeros((len(rows), len(learner.dataset.task.class_names)), np.float32)

    def _take(self, scores: Array, block: slice) -> Array:
        probabilities = class_probabilities(self._learner, scores)
        own = probabilities[np.arange(len(scores)), self._labels[block]]
        self._by_class[block] += probabilities
        self._logs[block] += np.log(np.maximum(own, LEAST))
        return own

    def verdicts(self) -> tuple[Array, Array, Array]:
        logs, labels, each = self._logs / self._count, self._labels, np.arange(len(self._rows))
        own = self._by_class[each, labels]
        self._by_class[each, labels] = -1
        rival = self._by_class.argmax(axis=1)
        doubted = self._by_class[each, rival] > own
        held_out = self._learner.dataset.split_of[self._rows] == SPLITS.index("validation")
        # With no weights, as among neighbours, no row has a say in its own prediction.
        if self._learner.size and held_out.any():
            logs = _level(logs, held_out)
            # Had the model not seen the training rows, it would dispute as large a share of
            # them. That share is known only roughly, so its standard error is added.
            disputed = doubted[held_out].sum()
            share = min((disputed + disputed**0.5) / held_out.sum(), 1)
            doubted |= ~held_out & (logs < np.quantile(logs[~held_out], share))
        return np.abs(np.expm1(logs)), doubted, rival


class _NumberTally(_Tally):
    def _take(self, scores: Array, block: slice) -> Array:
        return scores[:, 0] - self._learner.dataset.task.as_score(self._labels[block])

    def verdicts(self) -> tuple[Array, Array, Array]:
        task = self._learner.dataset.task
        predicted = task.predict((task.as_score(self._labels) + self.mean)[:, None])
        score = np.abs(self.mean)
        return score, score > FAR * np.median(score), predicted


def _level(logs: Array, held_out: Array) -> Array:
    """Put the validation rows on the training rows' scale, so that one list can hold both.

    A training row pulls the model toward its own label, and a validation row cannot. Left alone,
    validation rows would crowd the top. So each gets the value of the training row that has the
    same rank among its own kind, unless that would make it look worse.
    """
    own, trained = logs[held_out], np.sort(logs[~held_out])
    ordered = np.sort(own)
    # Equal values share the middle of their ranks.
    ranks = (ordered.searchsorted(own, "left") + ordered.searchsorted(own, "right")) / 2
    matched = np.interp(ranks / len(own), np.linspace(0, 1, len(trained)), trained)
    levelled = logs.copy()
    levelled[held_out] = np.maximum(own, matched)
    return levelled
