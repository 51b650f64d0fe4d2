"""Conditions for the student to bring about: a stop's goal, or those of an exercise."""

import math
from collections.abc import Sequence

from ...errors import UserError
from ..breakpoints.conditions import SMALL, parse_condition
from ..debugger import Debugger
from ..parsing import show_value
from .card import Card, GoalLine, Note
from .hints import Hints


class Goals:
    def __init__(
        self, goals: Sequence[tuple[str, Sequence[str]]], ask: str = "", *, stays_met: bool
    ) -> None:
        """Each goal is a condition with its hints.

        A lesson's goal `stays_met`, so that the student can go on exploring. An exercise's does
        not, since what is marked is the run as it is handed in.
        """
        self._ask, self._stays_met = ask, stays_met
        self._lines = [GoalLine(condition, False, "") for condition, _ in goals]
        shared = {tuple(texts): Hints(texts) for _, texts in goals}
        self._hints = [shared[tuple(texts)] for _, texts in goals]
        self._note: Note | None = None
        self._seen: object = None

    @property
    def done(self) -> bool:
        return all(line.met for line in self._lines)

    @property
    def card(self) -> Card:
        has_hints = any(self._open_hints())
        return Card("goal", self._ask, self.done, has_hints, self._note, goals=tuple(self._lines))

    def hint(self) -> None:
        """Help with the first goal that is not met, of those that have a hint."""
        if self.done:
            raise UserError("Every goal here is met.")
        self._note = next(filter(None, self._open_hints()), Hints([])).next()

    def watch(self, debugger: Debugger, hurried: bool = False) -> None:
        """Test the goals at the cursor. When `hurried`, a slow one keeps its last reading."""
        moment = debugger.moment, len(debugger.timeline.edits), hurried
        if moment == self._seen or (self._stays_met and self.done):
            return
        before = [line.met for line in self._lines]
        most = SMALL if hurried else math.inf
        self._lines = [_read(debugger, line, most) for line in self._lines]
        self._seen = moment
        if before != [line.met for line in self._lines]:
            self._note = None  # the hint may have been for the goal that is now met

    def _open_hints(self) -> list[Hints]:
        return [hints for hints, line in zip(self._hints, self._lines, strict=True) if not line.met]


def _read(debugger: Debugger, last: GoalLine, most: float) -> GoalLine:
    try:
        condition, state = parse_condition(debugger.run, last.text), debugger.state
        if condition.cost > most:
            return last
        met = condition.trigger != "changes" and bool(condition.read(state))
        return GoalLine(last.text, met, show_value(condition.subject(state), 3, commas=True))
    except UserError:  # The student's model may lack the weight or the rows that it names.
        return GoalLine(last.text, False, "")
