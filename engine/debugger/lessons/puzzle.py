"""An exercise that sets a task, and says why the solution works once it has been found."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from ...errors import UserError
from ..debugger import Debugger
from ..runs import Run
from .card import HAND_IN, Card, Narration, Note
from .exercise import WEIGHTS, Exercise
from .goals import Goals
from .hints import Hints
from .script import listed

AGAIN = ("[", "start again")
ONWARD = {"c": "train", "B": "best epoch"}
TRAINING = ("continue", "play", "next", "epoch")


class Puzzle(Goals):
    def __init__(
        self,
        exercise: Exercise,
        refused: Callable[[Run], Sequence[str]],
        show_findings: Callable[[], None],
    ) -> None:
        """`show_findings` is called at the last hint, or when there is nothing left to spoil."""
        super().__init__(
            hinted_goals(exercise), stays_met=False, may_change=exercise.may_change, refused=refused
        )
        self._exercise, self._show_findings = exercise, show_findings
        self._is_at_end = self._is_moving = self._is_by_hand = False
        self._to_the_end = "c"  # the key that goes to where the goals are judged
        self.is_in_series = False  # whether there are others to go on to

    @property
    def done(self) -> bool:
        """A lucky step on the way solves nothing, since `grade` tests where training ends."""
        return self._is_at_end and super().done

    def narration(self, title: str) -> Narration:
        card, trains = self.card, not self._is_by_hand
        if self.done:
            keys = ("]", "next puzzle") if self.is_in_series else HAND_IN, AGAIN
            return Narration(title, "", 0, 0, False, card, keys, trains=trains)
        keys = [(self._to_the_end, ONWARD[self._to_the_end])] * (not self._is_at_end)
        keys += [("h", "hint")] * card.has_hints + [AGAIN] + [("]", "skip")] * self.is_in_series
        return Narration(title, self._exercise.task, 0, 0, False, card, tuple(keys), trains=trains)

    @property
    def card(self) -> Card:
        card = super().card
        if self.done:
            said = self._exercise.solved or "`w` saves it as a file, to hand in."
            return replace(card, note=Note("right", f"Solved. {said}"))
        if super().done and not (self._is_moving or card.note):
            said = "That holds at this step, but must hold where training ends."
            said += f" `{self._to_the_end}` goes there."
            return replace(card, note=Note("hint", said))
        return card

    def permit(self, command: str) -> None:
        """These would advise a longer run, which such a puzzle does not allow."""
        if self._is_by_hand and command.partition(" ")[0] in TRAINING:
            raise UserError("Nothing is trained in this puzzle. Set the weights by hand, with `=`.")

    def hint(self) -> None:
        super().hint()
        self._show_findings_after_the_last_hint()

    @property
    def hints_given(self) -> tuple[int, ...]:
        """For each goal, how many times a hint has been asked for."""
        return tuple(hints.given for hints in self._hints)

    def recall_hints(self, given: Sequence[int]) -> None:
        for hints, count in zip(self._hints, given, strict=False):
            hints.given = count
        if any(given):
            self._show_findings_after_the_last_hint()

    def _show_findings_after_the_last_hint(self) -> None:
        if all(hints.are_all_given for hints in self._open_hints()):
            self._show_findings()

    def watch(self, debugger: Debugger, hurried: bool = False) -> None:
        super().watch(debugger, hurried)
        timeline = debugger.timeline
        is_whole = timeline.frontier >= timeline.planned_end and not timeline.divergence
        self._is_at_end = is_whole and timeline.step == timeline.kept_step
        self._to_the_end = "B" if is_whole and timeline.kept_step < timeline.end else "c"
        self._is_moving = hurried
        self._is_by_hand = not timeline.planned_end and self._exercise.may_change == [WEIGHTS]
        if self.done:
            self._show_findings()

    def _open_hints(self) -> list[Hints]:
        """A goal that holds only at this step may still need its hints."""
        return super()._open_hints() or ([] if self.done else self._hints)


def hinted_goals(exercise: Exercise) -> list[tuple[str, list[str]]]:
    return [(goal.condition, listed(goal.hint or exercise.hint)) for goal in exercise.goals]
