"""Replays a run for `blame` and `influence`, a few milliseconds of updates at a time.

With momentum, what a gradient comes to depends on the updates after it, so the stretches have to be
read from last to first. Training only runs forward. So the run is cut into spans whose stretches
fit in memory, and each is replayed from a copy of the state at its start, the last span first.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from ....arrays import Array, Rows
from ....models.settings import Train
from ....models.state import State
from ....models.tracer import Trace
from ...timeline.edits import Edits
from ...timeline.timeline import Timeline
from ...work import SLICE, Work, part
from .step_sizes import has_momentum

MEMORY = 64 * 2**20  # bytes for one span's stretches, and as many for copies of the state
STRETCH_CELLS = 400_000  # the most updates × weights in one stretch


class Watched(Protocol):
    """What a replay keeps of each update."""

    support: Rows | slice  # the weights that matter, by their indices

    def keep(self, trace: Trace) -> Any:
        """Whatever will be needed of this pass."""

    def size_of(self, kept: Any) -> int:
        """In bytes, roughly."""
        ...


@dataclass
class Stretch:
    """Some updates in a row, with no edit between them. Only the support's weights are kept."""

    first: int  # the step that it starts from
    train: Train
    states: Array  # (updates + 1, 1 + memories, weights): before each update, and after the last
    rows: list[Rows] = field(default_factory=list)
    kept: list[Any] = field(default_factory=list)
    clipped: list[float] = field(default_factory=list)  # what clipping multiplied each gradient by
    gradients: list[Array] = field(default_factory=list)  # only with L1 and no momentum

    @property
    def weights(self) -> Array:
        return self.states[:, 0]


class Replay:
    """Of the run from step 0 to the cursor. It leaves the cursor as it is."""

    def __init__(self, timeline: Timeline, watched: Watched) -> None:
        learner, state = timeline.learner, timeline.state
        assert learner.tracer
        self._timeline, self._watched, self._tracer = timeline, watched, learner.tracer
        self._edits, self._backward = Edits(learner, timeline.edits), has_momentum(learner.train)
        self._stop, self._shape = state.step, state.array[:, watched.support].shape
        longest = min(2 * SLICE / learner.step_cost, STRETCH_CELLS / max(self._shape[1], 1))
        self._length = max(1, int(longest))

    def read(self, take: Callable[[Stretch], None]) -> Work[None]:
        """Give every stretch to `take`: from the last to the first, if there is momentum."""
        if self._backward:
            yield from self._read_backward(take)
            return
        state = yield from self._timeline.state_at(0)
        for stretch in self._stretches(state, self._stop):
            take(stretch)
            yield state.step / self._stop

    def _read_backward(self, take: Callable[[Stretch], None]) -> Work[None]:
        timeline, stop, done = self._timeline, self._stop, 0.0
        span, most_copies = self._longest_span(), max(2, MEMORY // timeline.state.array.nbytes)
        copies: list[State] = []
        while stop:
            known = [*copies[-1:], timeline.checkpoints.latest(stop - 1)]
            latest = max(filter(None, known), key=lambda each: each.step, default=None)
            state = latest.copy() if latest else (yield from timeline.state_at(0))
            first, length = state.step, stop - state.step
            if length > span:
                # Run through it once, and leave copies that cut it into shorter spans. That takes
                # about a third as long as reading it will.
                share, gap = (1 - done) * length / (length + 3 * stop), -(-length // most_copies)
                for pause in range(first, stop, max(span, gap))[1:]:
                    at, size = (state.step - first) / length, (pause - state.step) / length
                    yield from part(timeline.walk(state, pause), done + share * at, share * size)
                    copies.append(state.copy())
            else:
                share, stretches = (1 - done) * length / stop, []
                for stretch in self._stretches(state, stop):
                    stretches.append(stretch)
                    yield done + share * (state.step - first) / length / 2
                while stretches:
                    take(stretch := stretches.pop())
                    yield done + share * (1 + (stop - stretch.first) / length) / 2
                stop, copies = first, [each for each in copies if each.step < first]
            done += share

    def _longest_span(self) -> int:
        """How many updates fit in memory, if they are like the first."""
        state, watched = self._timeline.state, self._watched
        kept = watched.keep(self._tracer.trace(state.weights, 0))
        states = 2 * state.array.itemsize * self._shape[0] * self._shape[1]
        return max(1, MEMORY // (500 + states + watched.size_of(kept)))

    def _stretches(self, state: State, stop: int) -> Iterator[Stretch]:
        while state.step < stop:
            pause = min(stop, state.step + self._length, self._edits.next_after(state.step))
            yield self._record(state, int(pause))
            self._edits.set_weights(state)

    def _record(self, state: State, stop: int) -> Stretch:
        tracer, support, keep = self._tracer, self._watched.support, self._watched.keep
        train, nodes = self._timeline.train_at(state.step), list(tracer.parameters.by_node)
        states = np.empty((stop - state.step + 1, *self._shape), state.array.dtype)
        stretch = Stretch(state.step, train, states)

        def watch(trace: Trace) -> None:
            states[len(stretch.rows)] = state.array[:, support]
            stretch.rows.append(trace.rows)
            stretch.kept.append(keep(trace))
            if train.clip:
                squares = sum(np.vdot(trace.gradients[n], trace.gradients[n]) for n in nodes)
                stretch.clipped.append(train.clip / max(float(squares) ** 0.5, train.clip))
            if train.l1 and not self._backward:
                stretch.gradients.append(tracer.gradient(trace)[support])

        self._timeline.learner.advance(state, stop, train, watch)
        states[-1] = state.array[:, support]
        return stretch
