"""Answers "what is the state at step n?", for any n, by restoring a copy and running forward.

The state at a step depends only on the scenario and the edits, and includes edits made there.
"""

from __future__ import annotations

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from ..errors import UserError
from ..models.learner import Learner, State
from ..models.network import Network, Trace
from ..models.settings import Train
from ..models.weights import find_weight
from .checkpoints import Checkpoints
from .divergence import Divergence, diagnose
from .history import History
from .work import SLICE, Work, finish, part

# These keys can change in the middle of a run. Any other starts a new one.
IN_PLACE = tuple(
    f"train.{key}"
    for key in ("rate", "l2", "l1", "clip", "momentum", "schedule", "decay", "epochs")
)


@dataclass(frozen=True)
class Edit:
    step: int
    key: str  # one of IN_PLACE, or a weight's name
    value: Any  # already checked


class Timeline:
    def __init__(self, learner: Learner, edits: Sequence[Edit] = ()) -> None:
        self.learner = learner
        self.divergence: Divergence | None = None
        self.frontier = 0  # the furthest step visited
        self._slice = max(1, int(SLICE / learner.step_cost))
        self._take(edits)
        self.history = History(learner, self.planned_end)
        self.state = self._first()  # at the cursor
        self.checkpoints = Checkpoints(self.state.array.nbytes, self._spacing())
        self._arrive(self.state)

    @property
    def step(self) -> int:
        return self.state.step

    @property
    def end(self) -> int:
        return self.divergence.step if self.divergence else self.planned_end

    def train_at(self, step: int) -> Train:
        """The settings of the update that follows a step."""
        return next(train for since, train in reversed(self._trains) if since <= step)

    def seek(self, step: int) -> Work[None]:
        """Move the cursor. If stopped early, it is on the way forward, or has not gone back."""
        step = max(0, min(step, self.end))
        self.state = yield from self.state_at(step, self.state if step >= self.step else None)

    def complete(self) -> Work[None]:
        """Train to the end, then go to the step that `train.keep` asks for."""
        yield from self.seek(self.end)
        best = self.history.best()
        if best is not None and self.learner.train.keep != "last" and not self.divergence:
            yield from part(self.seek(best), 1, 0)

    def state_at(self, step: int, start: State | None = None) -> Work[State]:
        """Any state, without moving the cursor. `start` is an earlier one that may be used up."""
        kept = self.checkpoints.latest(step)
        if start is None or (kept and kept.step > start.step):
            start = kept.copy() if kept else self._first()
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

    def walk(
        self, state: State, stop: int, watch: Callable[[Trace], None] | None = None
    ) -> Work[None]:
        """Run a state forward in place, to `stop` or the end of the run."""
        learner, origin = self.learner, state.step
        while state.step < min(stop, self.end):
            step, spacing = state.step, self.checkpoints.spacing
            pause = min(
                stop,
                step + self._slice,
                step + spacing - step % spacing,
                self.history.next_due(step),
                *(edit.step for edit in self.edits if edit.step > step),
            )
            try:
                if watch and isinstance(learner, Network):
                    learner.advance(state, pause, self.train_at(step), watch)
                else:
                    learner.advance(state, pause, self.train_at(step))
            except FloatingPointError:
                # The failed update may be half made, so the state before it is worked out again.
                state.array = finish(self.state_at(state.step)).array
                self.divergence = diagnose(learner, state, self.train_at(state.step))
                self.frontier = state.step
                return
            self._edit_weights(state)
            self._arrive(state)
            yield (state.step - origin) / (stop - origin)

    def recover(self) -> None:
        """After an exception that may have left an update half made, go back to a sound state."""
        kept = self.checkpoints.latest(self.step)
        self.state = kept.copy() if kept else self._first()

    def edited(self, edits: Sequence[Edit]) -> Timeline:
        """A timeline with this one's past up to the cursor, and these edits made there."""
        step, other = self.step, copy.copy(self)
        # A change of length touches no update, so what lies ahead still holds.
        longer = all(edit.key == "train.epochs" for edit in edits)
        kept = [e for e in self.edits if longer or e.step <= step or e.key == "train.epochs"]
        other._take([*kept, *edits])
        if other.planned_end < step:
            raise UserError(
                f"train.epochs: that ends the run at step {other.planned_end}, and it is at step "
                f"{step}. Go back first, or give more epochs."
            )
        other.frontier = min(self.frontier, other.planned_end) if longer else step
        if not longer or self.end >= other.planned_end:
            other.divergence = None
        valid = other.frontier + 1 if longer else step
        other.checkpoints = self.checkpoints.before(valid)
        other.history = History(self.learner, other.planned_end)
        other.history.records = {s: r for s, r in self.history.records.items() if s < valid}
        other.state = self.state.copy()
        other._edit_weights(other.state)
        other._arrive(other.state)
        return other

    def _take(self, edits: Sequence[Edit]) -> None:
        self.edits = tuple(edits)
        learner, train = self.learner, self.learner.train
        self._trains = [(0, train)]
        self._weight_edits: dict[int, dict[int, float]] = {}
        for edit in sorted(edits, key=lambda edit: edit.step):
            if edit.key in IN_PLACE:
                train = replace(train, **{edit.key.removeprefix("train."): edit.value})
                self._trains.append((edit.step, train))
            elif isinstance(learner, Network):
                place = find_weight(learner.wiring, edit.key).place
                self._weight_edits.setdefault(edit.step, {})[place] = edit.value
        # The length is the whole run's, so the edit made last holds, whatever its step.
        lengths = [edit.value for edit in edits if edit.key == "train.epochs"]
        self.epochs: int = lengths[-1] if lengths else train.epochs
        self.planned_end = learner.last_step(replace(train, epochs=self.epochs))

    def _spacing(self) -> int:
        """Close enough for a quick step back, and far enough that copying costs little."""
        copying = self.state.array.nbytes * 0.0004  # microseconds, like the other costs
        interval = max(2 * SLICE, min(50 * copying, 20_000), 10 * copying)
        return 2 ** max(int(interval / self.learner.step_cost).bit_length() - 1, 0)

    def _first(self) -> State:
        state = self.learner.start()
        self._edit_weights(state)
        return state

    def _edit_weights(self, state: State) -> None:
        for place, value in self._weight_edits.get(state.step, {}).items():
            state.weights[place] = value

    def _arrive(self, state: State) -> None:
        self.frontier = max(self.frontier, state.step)
        self.checkpoints.offer(state)
        self.history.note(state)
