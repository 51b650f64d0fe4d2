"""Answers "what is the state at step n?", for any n, by restoring a copy and running forward.

The state at a step depends only on the scenario and the edits, and includes edits made there.
"""

from __future__ import annotations

import copy
from collections.abc import Sequence

from msgspec.structs import replace

from ...errors import UserError
from ...models.learner import Learner
from ...models.settings import Train
from ...models.state import Diverged, State
from ..work import SLICE, Work, finish, part
from .checkpoints import Checkpoints
from .divergence import Divergence, diagnose
from .edits import Edit, Edits
from .history import History, Record

QUICK = 200_000  # microseconds: a step back should take no longer


class Timeline:
    def __init__(self, learner: Learner, edits: Sequence[Edit] = ()) -> None:
        self.learner = learner
        self.divergence: Divergence | None = None
        self.frontier = 0  # the furthest step visited
        self.unvisited: tuple[int, ...] = ()  # in a reopened run, steps with no checkpoint near
        self._replayed: State | None = None  # how far the replay to the first of them has come
        self._saved: State | None = None  # in a reopened run, the state that its file held
        self._slice = max(1, int(2 * SLICE / learner.step_cost))  # Each has a fixed cost.
        self._take(Edits(learner, edits))
        self.history = History(learner)
        self.state = self._first()  # at the cursor
        quick = int(QUICK / learner.step_cost)
        self.first_spacing = self._spacing()  # of the checkpoints, until they are thinned
        self.checkpoints = Checkpoints(self.state.array.nbytes, self.first_spacing, quick)
        self._arrive(self.state)

    @property
    def step(self) -> int:
        return self.state.step

    @property
    def end(self) -> int:
        return self.divergence.step if self.divergence else self.planned_end

    @property
    def moment(self) -> tuple[Timeline, int, Learner]:
        """A key that changes whenever the weights or the threshold may have."""
        return self, self.step, self.learner

    @property
    def kept_step(self) -> int:
        """The step of the model that `train.keep` asks for, once the run has come to its end."""
        keeps_last = self.learner.train.keep == "last" or self.divergence
        best = None if keeps_last else self.history.best()
        return self.end if best is None else best

    def train_at(self, step: int) -> Train:
        """The settings of the update that follows a step."""
        return self._edits.train_at(step)

    def resume(self, state: State, frontier: int) -> None:
        """Take up a saved run, which comes with one state and no checkpoints.

        Another processor may round differently, so a replay may not give that state again. Every
        walk that reaches its step therefore takes it up, and all later states follow from it.
        """
        self.state, self.frontier, self._saved = state, frontier, state.copy()
        self.checkpoints = self.checkpoints.before(state.step)
        self.unvisited = (state.step - 1, frontier) if self.checkpoints.has_room else ()

    def seek(self, step: int) -> Work[None]:
        """Move the cursor. If stopped early, it is on the way forward, or has not gone back."""
        step = max(0, min(step, self.end))
        self.state = yield from self.state_at(step, self.state if step >= self.step else None)

    def complete(self) -> Work[None]:
        """Train to the end, then go to the step that `train.keep` asks for."""
        yield from self.seek(self.end)
        yield from part(self.history.catch_up(), 1, 0)
        yield from part(self.measure_again(self.history.lacking_monitor()), 1, 0)
        yield from part(self.seek(self.kept_step), 1, 0)

    def measure_again(self, steps: Sequence[int]) -> Work[None]:
        """Replay some recorded steps, in order, for metrics that their records lack."""
        state = None
        for done, step in enumerate(steps):
            state = yield from part(self.state_at(step, state), done / len(steps), 1 / len(steps))
            yield from part(self.history.record(state), (done + 1) / len(steps), 0)

    def records_of(self, metric: str) -> Work[dict[int, Record]]:
        """Each recorded step's metrics, with this one among them. That may take a replay."""
        history = self.history
        yield from history.catch_up()
        yield from self.measure_again(history.follow(metric))
        return {step: known for step in history.records if (known := history.known(step, metric))}

    def state_at(self, step: int, start: State | None = None) -> Work[State]:
        """Any state, without moving the cursor. `start` is an earlier one that may be used up."""
        start = self._nearest(step, start)
        origin = start.step
        # Stopping just short to leave copies makes the next steps back quick.
        for pause in (step - 8 * self._slice, step - self._slice // 2 - 1, step):
            if pause > start.step:
                done, size = start.step - origin, pause - start.step
                total = step - origin
                yield from part(self.walk(start, pause), done / total, size / total)
                if pause < step:
                    self.checkpoints.keep_near(start)
        return start

    def walk(self, state: State, stop: int) -> Work[None]:
        """Run a state forward in place, to `stop` or the end of the run."""
        origin = state.step
        is_long = (min(stop, self.end) - origin) * self.learner.step_cost > QUICK
        while state.step < min(stop, self.end):
            step, spacing, saved = state.step, self.checkpoints.spacing, self._saved
            pause = min(
                stop,
                self.end,
                step + self._slice,
                step + spacing - step % spacing,
                self.history.next_due(step),
                self._edits.next_after(step),
                saved.step if saved and step < saved.step else stop,
            )
            try:
                losses = self.learner.advance(state, int(pause), self.train_at(step))
            except Diverged:
                self._find_divergence(state, step, int(pause))
                return
            self.history.note_losses(state, losses)
            if saved and state.step == saved.step:
                state.array[:] = saved.array
            self._edits.set_weights(state)
            self._arrive(state)
            yield (done := (state.step - origin) / (stop - origin))
            # After a short walk, the user sees the new state at once, and its metrics follow.
            if self.history.is_behind and (is_long or self.history.is_far_behind):
                yield from part(self.history.catch_up(), done, 0)

    def rebuild_checkpoints(self) -> Work[None]:
        """Replay a reopened run, so that going back is quick. If dropped, it carries on later."""
        # The replay has a history of its own, so nothing that is shown or saved depends on how far
        # it has come, even on a processor that rounds differently.
        replay = copy.copy(self)
        replay.history = self.history.before(self.frontier + 1)
        replay.history.keeps_details = False
        while self.unvisited:
            stop = self.unvisited[0]
            self._replayed = self._nearest(stop, self._replayed)
            yield from replay.walk(self._replayed, stop)
            self.unvisited, self._replayed = self.unvisited[1:], None

    def _find_divergence(self, state: State, start: int, stop: int) -> None:
        """One of the updates between two steps failed. Make them singly, to learn which."""
        sound = finish(self.state_at(start))
        while sound.step < stop - 1:
            trial = sound.copy()
            try:
                losses = self.learner.advance(trial, trial.step + 1, self.train_at(start))
            except Diverged:
                break
            self.history.note_losses(trial, losses)
            sound = trial
        state.become(sound)
        self.divergence = diagnose(self.learner, state)
        self.frontier = state.step

    def recover(self) -> None:
        """After an exception that may have left an update half made, go back to a sound state."""
        self.state = self._nearest(self.step)

    def edited(self, edits: Sequence[Edit]) -> Timeline:
        """A timeline with this one's past up to the cursor, and these edits made there."""
        step, other = self.step, copy.copy(self)
        # A change of length leaves what lies ahead as it is, unless the schedule depends on it.
        only_length = all(edit.key == "train.epochs" for edit in edits)
        longer = only_length and not self._edits.rate_depends_on_length(step)
        other._take(self._edits.extended(edits, keep_future=longer))
        if other.planned_end < step:
            raise UserError(
                f"that ends the run at step {other.planned_end}, and it is at step {step}. "
                "Go back first, or give more epochs.",
                key="train.epochs",
            )
        other.frontier = min(self.frontier, other.planned_end) if longer else step
        if not longer or self.end >= other.planned_end:
            other.divergence = None
        valid = other.frontier + 1 if longer else step
        other.checkpoints = self.checkpoints.before(valid)
        other.unvisited = tuple(min(stop, valid - 1) for stop in self.unvisited)
        other._replayed = None
        other._saved = self._saved if self._saved and self._saved.step <= other.frontier else None
        other.history = self.history.before(valid)
        other.state = self.state.copy()
        other._edits.set_weights(other.state)
        other._arrive(other.state)
        return other

    def fork(self) -> Timeline:
        """A copy that can move without moving this one. The two share their past states."""
        other = copy.copy(self)
        other.state, other._replayed = self.state.copy(), None
        other.history = self.history.before(self.planned_end + 1)
        other.checkpoints = self.checkpoints.before(self.planned_end + 1)
        return other

    def read_by(self, learner: Learner) -> None:
        """Take up a learner that differs only in its threshold. Every state stays as it is."""
        self.learner = learner
        self.history.read_by(learner)

    def _take(self, edits: Edits) -> None:
        self._edits, self.edits, self.epochs = edits, edits.made, edits.epochs
        self.planned_end = self.learner.last_step(replace(self.learner.train, epochs=self.epochs))

    def _spacing(self) -> int:
        """Close enough for a quick step back, and far enough that copying costs little."""
        copying = self.state.array.nbytes * 0.0004  # microseconds, like the other costs
        interval = max(2 * SLICE, min(50 * copying, 20_000), 10 * copying)
        return 2 ** max(int(interval / self.learner.step_cost).bit_length() - 1, 0)

    def _nearest(self, step: int, start: State | None = None) -> State:
        """The best state from which to walk to a step: `start`, or a copy of a later checkpoint."""
        kept, saved = self.checkpoints.latest(step), self._saved
        if saved and saved.step <= step and all(s.step < saved.step for s in (kept, start) if s):
            start = saved.copy()
            self._edits.set_weights(start)
        if start is None or (kept and kept.step > start.step):
            return kept.copy() if kept else self._first()
        return start

    def _first(self) -> State:
        state = self.learner.start()
        self._edits.set_weights(state)
        return state

    def _arrive(self, state: State) -> None:
        self.frontier = max(self.frontier, state.step)
        self.history.note(state, is_end=state.step == self.planned_end)
        self.checkpoints.offer(state)
