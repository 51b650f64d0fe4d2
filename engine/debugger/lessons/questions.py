"""A stop's question. The run decides what is right, and the lesson says why the rest is wrong."""

import copy
import math
from collections.abc import Callable
from dataclasses import dataclass

from ...errors import UserError
from ..breakpoints.conditions import failure
from ..debugger import Debugger
from ..parsing.values import show_value
from ..quantities.lookup import quantity
from ..work import Work
from .blanks import filled, quoted
from .card import Card, Kind, Note
from .hints import Hints
from .numbers import agrees, how_it_misses, read_number
from .resumable import Resumable
from .script import ScriptStop


@dataclass(frozen=True)
class Solution:
    value: float | str | None  # None, if the choices have their own conditions
    choices: list[tuple[bool, str]]  # whether each is right, and why or why not
    wrong: list[tuple[float | str, str]]  # the mistakes that were foreseen, each with its reason


class Question:
    def __init__(
        self, stop: ScriptStop, debugger: Debugger, ahead: Callable[[], Work[Debugger]]
    ) -> None:
        """`debugger` is at the stop. `ahead` makes another, on which `then` has been run too."""
        self._stop, self._ahead = stop, ahead
        self._ask = filled(debugger, stop.ask)
        self._choices = tuple(filled(debugger, choice.say) for choice in stop.offered)
        self._hint_texts = [filled(debugger, hint) for hint in stop.hints]
        self._hints = Hints(self._hint_texts)
        self._note: Note | None = None
        self.done = False
        # Looking ahead may take a while, so that waits for an answer or for time to spare.
        self._at_hand = None if stop.then else _solve(stop, debugger)
        self._solution = Resumable(self._work_out)
        self._kind: Kind = "choice" if self._choices else "number"
        if not self._choices and self._at_hand and isinstance(self._at_hand.value, str):
            self._kind = "word"

    def again(self) -> "Question":
        """The same question, not yet answered. The two share the work of finding the answer."""
        other = copy.copy(self)
        other._hints, other._note, other.done = Hints(self._hint_texts), None, False
        return other

    @property
    def card(self) -> Card:
        return Card(self._kind, self._ask, self.done, bool(self._hints), self._note, self._choices)

    def hint(self) -> None:
        if self.done:
            raise UserError("You have answered this one. `]` goes on.")
        self._note = self._hints.next()

    def answer(self, typed: str) -> Work[None]:
        if self.done:
            raise UserError("You have answered this one. `]` goes on.")
        solution = yield from self.solution()
        try:
            shown, right, reason = self._judge(typed, solution)
        except UserError as error:
            self._note = Note("wrong", str(error))
            return
        self.done = right
        verdict = f"Right: {shown}." if right else f'Not "{shown}".'
        self._note = Note("right" if right else "wrong", f"{verdict} {reason}".strip())

    def faults(self) -> Work[list[str]]:
        """Why this could not be answered, or would need no thought."""
        stop, solution, found = self._stop, (yield from self.solution()), []
        value, right = solution.value, sum(right for right, _ in solution.choices)
        if self._choices and right != 1:
            found.append(f"one choice must be right, but {right} are")
        if self._kind == "number" and not (isinstance(value, float) and math.isfinite(value)):
            found.append(f"the answer is {value}, which is no number; give `choices`")
        if any(self._same(mistake, value) for mistake, _ in solution.wrong):
            found.append(f"the right answer, {show_value(value)}, is listed under `wrong`")
        if not stop.then and _name_of(stop.answer) in quoted(f"{stop.say} {stop.ask}"):
            found.append(f"its text shows the answer, {stop.answer}")
        return found

    def solution(self) -> Work[Solution]:
        return self._solution.result()

    def _work_out(self) -> Work[Solution]:
        return self._at_hand or _solve(self._stop, (yield from self._ahead()))

    def _judge(self, typed: str, solution: Solution) -> tuple[str, bool, str]:
        """The answer as it is to be quoted, whether it is right, and why."""
        if self._choices:
            index = self._choice(typed)
            right, reason = solution.choices[index]
            return (
                self._choices[index],
                right,
                reason or ("" if right else "The run says otherwise."),
            )
        value = solution.value
        given = read_number(typed) if isinstance(value, float) else typed
        if self._same(given, value):
            return show_value(value, 4), True, ""
        reason = "The run says otherwise."
        if isinstance(given, float) and isinstance(value, float):
            reason = how_it_misses(given, value, self._stop.within)
        foreseen = (why for mistake, why in solution.wrong if self._same(given, mistake))
        return typed[:20], False, next(foreseen, reason)

    def _same(self, given: float | str, value: float | str | None) -> bool:
        if isinstance(given, float) and isinstance(value, float):
            return agrees(given, value, self._stop.within)
        return show_value(given).casefold() == show_value(value).casefold()

    def _choice(self, typed: str) -> int:
        """A choice is named by its words, or else by its number."""
        count = len(self._choices)
        for names in [text.casefold() for text in self._choices], list("123456789"[:count]):
            if typed.casefold() in names:
                return names.index(typed.casefold())
        raise UserError(f"That is not one of the choices. Press a number from 1 to {count}.")


def _solve(stop: ScriptStop, debugger: Debugger) -> Solution:
    written = [choice.say for choice in stop.offered]
    value = stop.answer
    if value is not None and value not in written:
        value = _value(debugger, value)
    choices = [
        (
            not failure(debugger.run, choice.when)
            if choice.when
            else value is not None and filled(debugger, choice.say) == show_value(value),
            filled(debugger, choice.why),
        )
        for choice in stop.offered
    ]
    wrong = [(_value(debugger, each.answer), filled(debugger, each.why)) for each in stop.wrong]
    return Solution(value, choices, wrong)


def _name_of(answer: float | str | None) -> str:
    """An answer may be written in braces, as a blank is."""
    return next(iter(quoted(str(answer))), str(answer))


def _value(debugger: Debugger, answer: float | str) -> float | str:
    try:
        return read_number(str(answer))
    except UserError:
        value = quantity(debugger.run, _name_of(answer)).read(debugger.state)
    if isinstance(value, list):
        raise UserError(f"{answer!r} is several numbers. Ask for one of them, as in `value h[1]`.")
    return value if isinstance(value, str) else float(value)
