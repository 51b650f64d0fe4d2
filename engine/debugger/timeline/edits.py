"""Changes made to a run at some step: to a setting of the training, or to one weight."""

from __future__ import annotations

import copy
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from ...errors import UserError
from ...models.learner import Learner
from ...models.settings import Train
from ...models.state import State
from ...models.weight_names import find_weight

# These keys can change in the middle of a run. Any other starts a new one.
IN_PLACE = tuple(
    f"train.{key}"
    for key in (
        *("rate", "schedule", "warmup", "decay", "epochs"),
        *("l2", "l1", "weight_decay", "clip", "momentum"),
    )
)


@dataclass(frozen=True)
class Edit:
    step: int
    key: str  # one of IN_PLACE, or a weight's name
    value: Any  # already checked
    # Which weight. Only a run file of format 1 lacks it, and then the name has to serve.
    index: int | None = None

    @property
    def is_setting(self) -> bool:
        return self.index is None and self.key in IN_PLACE


class Edits:
    """A run's edits, arranged so that any step's are quick to find however many there are."""

    def __init__(self, learner: Learner, edits: Sequence[Edit] = ()) -> None:
        self._learner = learner
        self.made: tuple[Edit, ...] = tuple(edits)  # in the order in which they were made
        self._steps = [0]  # those with edits, in order
        self._trains = [learner.train]  # the settings from each of those steps on
        self._weights: dict[int, dict[int, float]] = {}
        # The length is the whole run's, so the edit made last holds, whatever its step.
        lengths = [edit for edit in edits if edit.key == "train.epochs"]
        self.epochs: int = lengths[-1].value if lengths else learner.train.epochs
        overruled = {id(a) for n, a in enumerate(lengths) for b in lengths[n:] if b.step < a.step}
        for edit in sorted(edits, key=lambda edit: edit.step):
            if id(edit) not in overruled:
                self._append(edit)

    def extended(self, edits: Sequence[Edit], keep_future: bool) -> Edits:
        """With more edits, all of one step. Those of later steps go, unless `keep_future`."""
        step = edits[0].step
        if step < self._steps[-1]:
            kept = [edit for edit in self.made if keep_future or edit.step <= step]
            # The new future is as long as the old one, even if its length was set in that future.
            lengths = [edit for edit in self.made if edit.key == "train.epochs"]
            if not keep_future and lengths and lengths[-1].step > step:
                kept.append(Edit(step, "train.epochs", self.epochs))
            return Edits(self._learner, [*kept, *edits])
        # Nothing lies ahead, so what has been worked out already can be built on.
        other = copy.copy(self)
        other.made = self.made + tuple(edits)
        other._steps, other._trains = self._steps.copy(), self._trains.copy()
        other._weights = self._weights | {step: dict(self._weights.get(step, {}))}
        for edit in edits:
            other._append(edit)
            if edit.key == "train.epochs":
                other.epochs = edit.value
        return other

    def train_at(self, step: int) -> Train:
        return self._trains[bisect_right(self._steps, step) - 1]

    def rate_depends_on_length(self, step: int) -> bool:
        """At this step or any later one."""
        trains = self._trains[bisect_right(self._steps, step) - 1 :]
        return any(train.falls_to_the_end for train in trains)

    def next_after(self, step: int) -> float:
        """The next step that has edits; infinity if there is none."""
        index = bisect_right(self._steps, step)
        return self._steps[index] if index < len(self._steps) else float("inf")

    def set_weights(self, state: State) -> None:
        for index, value in self._weights.get(state.step, {}).items():
            state.weights[index] = value

    def _append(self, edit: Edit) -> None:
        if edit.step > self._steps[-1]:
            self._steps.append(edit.step)
            self._trains.append(self._trains[-1])
        if edit.is_setting:
            change = {edit.key.removeprefix("train."): edit.value}
            self._trains[-1] = replace(self._trains[-1], **change)
            return
        parameters = self._learner.parameters
        index = find_weight(parameters, edit.key) if edit.index is None else edit.index
        if not 0 <= index < parameters.size:
            raise UserError(f"This run edits {edit.key}, which its model does not have.")
        self._weights.setdefault(edit.step, {})[index] = edit.value
