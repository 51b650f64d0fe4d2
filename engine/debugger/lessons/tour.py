"""A guided replay. Each stop runs some commands, then says something about what they showed."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from ...errors import UserError
from ..breakpoints.conditions import failure
from ..commands import parse
from ..debugger import Debugger
from ..playback import perform
from ..work import Work, finish
from .blanks import filled
from .goals import Goals
from .questions import Question
from .script import ScriptStop, route


class Tour:
    def __init__(self, script: Sequence[ScriptStop], fresh: Callable[[], Debugger]) -> None:
        self.script, self._fresh = script, fresh
        self.index = -1
        self.narration = ""
        self.strayed = True  # whether the user has given commands since the last stop
        self.played_from: int | None = None  # if the stop ended by playing, where that began
        self.challenge: Question | Goals | None = None  # what this stop wants of the student
        self.solved: set[int] = set()  # the numbers of the stops whose challenge has been met

    def introduce(self, debugger: Debugger) -> Work[None]:
        """Behind the title, show the first stop's panes, unless it changes the run first."""
        for line in self.script[0].do if self.script else ():
            command = parse(line)[0]
            if not command.passive:
                return
            if command.name in ("view", "zoom"):
                with _blaming(0):
                    yield from perform(debugger, line)

    def go(self, debugger: Debugger, index: int) -> Work[Debugger]:
        """Reach a stop. Unless it simply follows, the script is run afresh from its start."""
        numbers = route(self.script, index)
        if not self.strayed and self.index in numbers[:-1]:
            numbers = numbers[numbers.index(self.index) + 1 :]
        else:
            room, debugger = debugger.display.room, self._fresh()
            debugger.show(room=room)
        self.strayed = True  # If this is interrupted, the next move must start afresh.
        for number in numbers:
            with _blaming(number):
                self.played_from = yield from _perform(debugger, self.script[number].do)
        with _blaming(index):
            narration = filled(debugger, self.script[index].say)
            # Coming back from a detour leaves a question as it stood, but sets a goal afresh.
            if index != self.index or not isinstance(self.challenge, Question):
                self.challenge = self._challenge(debugger, index)
        self.index, self.narration, self.strayed = index, narration, False
        return debugger

    def failures(self, debugger: Debugger) -> list[str]:
        """What is untrue at this stop, or wrong with its question or its goal."""
        stop = self.script[self.index]
        found = [failure(debugger.run, text) for text in stop.expect]
        with _blaming(self.index):
            if isinstance(self.challenge, Question):
                found += finish(self.challenge.faults())
            still_to_do = [text for text in stop.goals if failure(debugger.run, text)]
            if stop.goal and not still_to_do:
                found.append("its goal is met before the student has done anything")
            if stop.goal and stop.then:
                run = finish(self._ahead(self.index)).run
                unmet = filter(None, (failure(run, text) for text in stop.goals))
                found += [f"`then` does not meet the goal: {reason}" for reason in unmet]
        return [f"stop {self.index + 1}: {reason}" for reason in found if reason]

    def _challenge(self, debugger: Debugger, index: int) -> Question | Goals | None:
        stop = self.script[index]
        if not stop.goal:
            return Question(stop, debugger, lambda: self._ahead(index)) if stop.ask else None
        hints = [filled(debugger, hint) for hint in stop.hints]
        pairs = [(condition, hints) for condition in stop.goals]
        goals = Goals(pairs, filled(debugger, stop.ask), stays_met=True)
        goals.watch(debugger)
        return goals

    def _ahead(self, index: int) -> Work[Debugger]:
        """Play to a stop and on through its `then`, on a debugger that the student never sees."""
        debugger = self._fresh()
        lines = [line for number in route(self.script, index) for line in self.script[number].do]
        yield from _perform(debugger, [*lines, *self.script[index].then])
        return debugger


@contextmanager
def _blaming(index: int) -> Iterator[None]:
    """An error in here is given the place of that stop in the file."""
    try:
        yield
    except UserError as error:
        raise UserError(str(error), key=f"script.{index + 1}") from None


def _perform(debugger: Debugger, lines: Sequence[str]) -> Work[int | None]:
    """If the commands end by playing, this gives the step at which that began."""
    played_from = None
    for line in lines:
        step = debugger.state.step
        request = (yield from perform(debugger, line)).request
        if request and request.name == "play":
            played_from = step
        elif not parse(line)[0].passive:
            played_from = None
    return played_from
