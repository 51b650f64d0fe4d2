"""Conditions for the student to bring about: a stop's goal, or those of an exercise."""

import math
from collections.abc import Callable, Sequence

from ...errors import UserError
from ..breakpoints.conditions import SMALL, parse_condition
from ..debugger import Debugger
from ..parsing.values import show_value
from ..runs import Run
from .card import Card, GoalLine, Note
from .hints import Hints

MOST_NAMED = 3  # of the changes that are not allowed


class Goals:
    def __init__(
        self,
        goals: Sequence[tuple[str, Sequence[str]]],
        ask: str = "",
        *,
        stays_met: bool,
        may_change: Sequence[str] = (),
        refused: Callable[[Run], Sequence[str]] = lambda run: (),
    ) -> None:
        """Each goal is a condition with its hints.

        A lesson's goal `stays_met`, so that the student can go on exploring. An exercise's does
        not, since what is marked is the run as it is handed in. Nor does it count while
        `refused` names a change that goes beyond `may_change`.
        """
        self._ask, self._stays_met = ask, stays_met
        self._may_change, self._refused, self._refusal = may_change, refused, ""
        self._lines = [GoalLine(condition, False, "") for condition, _ in goals]
        shared = {tuple(texts): Hints(texts) for _, texts in goals}
        self._hints = [shared[tuple(texts)] for _, texts in goals]
        self._note: Note | None = None
        self._seen: object = None

    @property
    def done(self) -> bool:
        return not self._refusal and all(line.met for line in self._lines)

    @property
    def card(self) -> Card:
        has_hints = any(self._open_hints())
        lines = tuple(self._lines)
        return Card("goal", self._ask, self.done, has_hints, self._note, (), lines, self._refusal)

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
        self._seen, self._refusal = moment, self._refusal_of(debugger)
        if before != [line.met for line in self._lines]:
            self._note = None  # the hint may have been for the goal that is now met

    def _refusal_of(self, debugger: Debugger) -> str:
        if not (refused := self._refused(debugger.run)):
            return ""
        more = f" and {len(refused) - MOST_NAMED} more" * (len(refused) > MOST_NAMED)
        allowed = ", ".join(self._may_change) or "nothing"
        said = f"Not allowed: {', '.join(refused[:MOST_NAMED])}{more}. You may change {allowed}."
        for index, run in reversed(list(enumerate(debugger.runs[: debugger.current]))):
            if not run.fault and not self._refused(run):
                return f"{said} `:run {index + 1}` goes back."
        return said

    def _open_hints(self) -> list[Hints]:
        pairs = zip(self._hints, self._lines, strict=True)
        return [hints for hints, line in pairs if self._refusal or not line.met]


def _read(debugger: Debugger, last: GoalLine, most: float) -> GoalLine:
    try:
        condition, state = parse_condition(debugger.run, last.text), debugger.state
        if condition.cost > most:
            return last
        met = condition.trigger != "changes" and bool(condition.read(state))
        now = condition.subject(state)
        # A goal that is written as a percentage is read out as one, so that the two compare.
        if last.text.endswith("%") and isinstance(now, float):
            return GoalLine(last.text, met, f"{show_value(100 * now, 3)}%")
        return GoalLine(last.text, met, show_value(now, 3, commas=True))
    except UserError:  # The student's model may lack the weight or the rows that it names.
        return GoalLine(last.text, False, "")
