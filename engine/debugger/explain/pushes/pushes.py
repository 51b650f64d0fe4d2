"""Shares out the change in one number, a weight or a score, among the rows that caused it.

An update moves the number by its slope by each weight, times how far that weight moved. A weight
moves by its step size times a sum of rows' gradients (see step_sizes.py). So in one update,

    a row's push = −(the row's gradient) · leverage

where the leverage is the slope times the step size. With momentum the gradient goes on pushing in
later updates, so their leverages are added in, fading as the velocity does.

Every other cause is worked out by itself too, and none as what is left over. That they all add up
to the change is therefore a real check.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

import numpy as np

from ....arrays import Array, Rows
from ...timeline.timeline import Timeline
from ...work import Work
from .step_sizes import StepSizes, has_momentum, step_sizes
from .stretches import Replay, Stretch, Watched

CURVE_POINTS = 400
NEGLIGIBLE = 1e-4
# See `_calm`: a push of so many ordinary steps is wild, and such a gain is the sign of its cause.
WILD_PUSH, WILD_GAIN = 100, 10_000
FADED = 1e-20  # A leverage below this is let go, as a processor is very slow on the tiniest floats.


class Subject(Watched, Protocol):
    """The number whose change is shared out. It is given only the weights of its support."""

    is_linear: bool  # in the weights

    def measure(self, weights: Array) -> tuple[Array, Array]:
        """For each row of weights, its value and its slopes. If linear, one row of slopes."""
        ...

    def by_row(self, kept: Sequence[Any], rows: Sequence[Rows], leverage: Array) -> Array:
        """For every row of some updates, end to end: its gradient · its update's leverage."""
        ...


# It is given what was kept of some updates; their rows, end to end; each row's update; and for each
# update, what a row's gradient is multiplied by to give its push on each weight.
Listener = Callable[[Sequence[Any], Rows, Rows, Array], None]


@dataclass(frozen=True)
class Pushes:
    """end − start = pushes.sum() + penalty + edits + remainder + rounding"""

    step: int
    start: float
    end: float
    pushes: Array  # for each row of the table
    peak_steps: Array  # the steps from which each row pushed hardest upward; and downward
    penalty: float  # L1, L2 and weight decay
    edits: float
    remainder: float  # the error of taking each update as a straight line; 0 if it is linear
    rounding: float
    curve: tuple[list[int], list[float]]  # steps, and the number's values there

    @cached_property
    def hardest(self) -> Array:
        """For each row, the step from which it pushed hardest in its own direction."""
        upward, downward = self.peak_steps
        return np.where(self.pushes < 0, downward, upward)

    @property
    def change(self) -> float:
        return self.end - self.start

    @property
    def rest(self) -> float:
        return self.penalty + self.edits + self.remainder + self.rounding

    @property
    def other_causes(self) -> list[tuple[str, float]]:
        """The parts of the rest that are not 0, by name."""
        names = "penalty", "edits", "remainder", "rounding"
        return [(name, getattr(self, name)) for name in names if getattr(self, name)]

    @property
    def notable_causes(self) -> list[tuple[str, float]]:
        """The same, without rounding that a figure of a few digits would not show."""
        least = NEGLIGIBLE * max(abs(self.start), abs(self.end))
        return [(n, size) for n, size in self.other_causes if n != "rounding" or abs(size) > least]


def find_pushes(
    timeline: Timeline, subject: Subject, listener: Listener | None = None
) -> Work[Pushes]:
    """Replay the run from step 0 to the cursor, and watch what each update does to the subject."""
    tally = Tally(timeline, subject, listener)
    yield from Replay(timeline, subject).read(tally.add)
    return tally.result()


class Tally:
    def __init__(self, timeline: Timeline, subject: Subject, listener: Listener | None) -> None:
        learner, state, self._listener = timeline.learner, timeline.state, listener
        self._timeline, self._subject, self._stop = timeline, subject, state.step
        self._edited = {edit.step for edit in timeline.edits if not edit.is_setting}
        # The weights that are penalised come first, in the support as in the whole model.
        support, penalised = subject.support, learner.parameters.penalised
        indices = np.arange(learner.size) if isinstance(support, slice) else support
        self._is_penalised = indices < penalised
        self._penalised = int(self._is_penalised.sum())

        count = len(learner.dataset.labels)
        self._pushes = np.zeros(count)
        # Each row's hardest push upward, then each one's hardest downward; and their steps.
        self._peaks, self._peak_steps = np.zeros(2 * count), np.zeros(2 * count, np.intp)
        self._penalty = self._edits = self._remainder = self._rounding = 0.0
        self._later = np.zeros_like(state.weights[support])  # the leverage of the updates after
        with np.errstate(all="ignore"):
            end = float(subject.measure(state.weights[None, support])[0][0])
        self._curve, self._joints = {self._stop: end}, {self._stop: end}

    @np.errstate(all="ignore")
    def add(self, stretch: Stretch) -> None:
        """With momentum, the stretches must come from last to first."""
        train, weights, first = stretch.train, stretch.weights, stretch.first
        steps = np.arange(first, first + len(stretch.rows))
        per_epoch = self._timeline.learner.batches.per_epoch
        rates = [[train.rate_at(step, per_epoch)] for step in steps.tolist()]
        rates = np.array(rates, weights.dtype)
        sizes = step_sizes(train, rates, stretch.states[1:, 1:], first)

        values, slopes = self._subject.measure(weights)
        if not self._subject.is_linear:
            # The slope changes during an update. The mean of its two ends is nearly right.
            slopes = (slopes[:-1] + slopes[1:]) * 0.5
            self._remainder += float(values[-1] - values[0]) - _dot(
                slopes, np.diff(weights, axis=0)
            )
        leverage = self._leverage(slopes, sizes)

        counts = [len(rows) for rows in stretch.rows]
        factors = -sizes.taken * np.array(stretch.clipped or [1.0] * len(counts))
        pushes = self._subject.by_row(stretch.kept, stretch.rows, leverage) * factors.repeat(counts)
        by_update = np.arange(len(counts)).repeat(counts)
        wild = np.abs(pushes) > WILD_PUSH * train.rate * np.abs(slopes[-1]).sum()
        if wild.any():
            wild &= (sizes.gain.max(axis=1) > WILD_GAIN)[by_update]
        self._add_penalties(stretch, rates, sizes, slopes, leverage)
        for update in set(by_update[wild].tolist()):
            pushes[by_update == update] = self._calm(stretch, update, sizes, leverage[update])
            leverage[update, sizes.gain[update] > WILD_GAIN] = 0  # No row's own push is there.
        rows = np.concatenate(stretch.rows)
        self._credit(rows, pushes, first + by_update)
        if self._listener:
            self._listener(stretch.kept, rows, by_update, leverage * factors[:, None])

        sampled = steps % max(1, self._stop // CURVE_POINTS) == 0
        self._curve.update(zip(steps[sampled].tolist(), values[:-1][sampled].tolist(), strict=True))
        self._join(first, float(values[0]))
        self._join(first + len(steps), -float(values[-1]))

    def result(self) -> Pushes:
        steps, peak_steps = sorted(self._curve), self._peak_steps.reshape(2, -1)
        # A row that only ever pushed one way has the same step for both.
        peak_steps = np.where(self._peaks.reshape(2, -1) > 0, peak_steps, peak_steps[::-1])
        start, end, rounding = self._curve[0], self._curve[self._stop], self._rounding
        if self._later.dtype == np.float32:
            # Each weight was rounded to seven digits at every update. Nothing but the gap that is
            # left can say what that came to.
            known = float(self._pushes.sum()) + self._penalty + self._edits + self._remainder
            rounding = end - start - known
        return Pushes(
            step=self._stop,
            start=start,
            end=end,
            pushes=self._pushes,
            peak_steps=peak_steps,
            penalty=self._penalty,
            edits=self._edits,
            remainder=self._remainder,
            rounding=rounding,
            curve=(steps, [self._curve[step] for step in steps]),
        )

    def _leverage(self, slopes: Array, sizes: StepSizes) -> Array:
        leverage = slopes * sizes.size
        later = self._later
        if sizes.kept or later.any():
            for update in leverage[::-1]:
                update += later
                later = update * sizes.kept
            self._later = later * (np.abs(later) > FADED)
        return leverage

    def _credit(self, rows: Rows, pushes: Array, steps: Array) -> None:
        np.add.at(self._pushes, rows, pushes)
        slots, strengths = rows + len(self._pushes) * (pushes < 0), np.abs(pushes)
        np.maximum.at(self._peaks, slots, strengths)
        hardest = strengths == self._peaks[slots]
        self._peak_steps[slots[hardest]] = steps[hardest]

    def _calm(self, stretch: Stretch, update: int, sizes: StepSizes, leverage: Array) -> Array:
        """The pushes of an update in which some rows' gradients all but cancel out.

        AdaGrad and Adam divide by the size of a weight's gradients so far. If two rows cancel in
        its first batch, that is 0, and each would seem to push a billion times too hard, though the
        weight does not move. The rows share equally whatever such a weight does move.
        """
        train, states, rows = stretch.train, stretch.states[update:], stretch.rows[update]
        is_wild = sizes.gain[update] > WILD_GAIN
        joined = self._velocities(stretch, sizes)[update]
        if sizes.kept:
            joined = joined - sizes.kept * states[0, 1]
        joined = joined - sizes.taken * train.l2 * states[0, 0] * self._is_penalised
        shared = -float(joined[is_wild].dot(leverage[is_wild])) / len(rows)
        own = self._subject.by_row([stretch.kept[update]], [rows], (leverage * ~is_wild)[None])
        return shared - sizes.taken * (stretch.clipped[update] if train.clip else 1) * own

    def _velocities(self, stretch: Stretch, sizes: StepSizes) -> Array:
        """What each update multiplied by its step sizes. With no momentum, that is its gradient."""
        train, weights = stretch.train, stretch.weights
        if has_momentum(train):
            return stretch.states[1:, 1]
        if not train.l1:
            return (weights[:-1] - weights[1:]) / sizes.size
        gradients = np.array(stretch.gradients) * np.array(stretch.clipped or [1.0])[:, None]
        return gradients + train.l2 * weights[:-1] * self._is_penalised

    def _add_penalties(
        self, stretch: Stretch, rates: Array, sizes: StepSizes, slopes: Array, leverage: Array
    ) -> None:
        train, cut = stretch.train, np.s_[:, : self._penalised]
        before, slopes = stretch.weights[:-1][cut], slopes[cut]
        decay = train.weight_decay if train.optimizer == "adamw" else 0.0
        if train.l2:  # L2 joins the gradient, as one more row would.
            self._penalty -= sizes.taken * train.l2 * _dot(before, leverage[cut])
        if decay:
            self._penalty -= decay * _dot(before, slopes, rates)
        if train.l1:  # After the optimizer's step, it moves a weight toward 0, but never past it.
            descent = sizes.size[cut] * self._velocities(stretch, sizes)[cut]
            reached = before * (1 - rates * decay) - descent
            reach = rates * train.l1 * sizes.gain[cut]
            self._penalty -= _dot(slopes, np.maximum(np.minimum(reached, reach), -reach))

    def _join(self, step: int, signed_value: float) -> None:
        """Where two stretches meet, the number jumps by the later's start less the earlier's end.

        With no edit there, it does not jump, unless a checkpoint came from another processor.
        """
        if step not in self._joints:
            self._joints[step] = signed_value
        elif step in self._edited:
            self._edits += self._joints.pop(step) + signed_value
        else:
            self._rounding += self._joints.pop(step) + signed_value


def _dot(a: Array, b: Array, factors: Array | float = 1.0) -> float:
    """The sum of each row of one · that of the other, times a factor for each row."""
    return float((np.vecdot(a, b)[:, None] * factors).sum(dtype=float))
