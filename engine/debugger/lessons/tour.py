"""A guided replay. Each stop runs some commands, then says something about what they showed."""

import re
from collections.abc import Callable, Sequence

from ...errors import UserError
from ..breakpoints.conditions import failure
from ..commands import parse
from ..debugger import Debugger
from ..parsing import show_value
from ..playback import perform
from ..quantities import quantity
from ..work import Work
from .script import ScriptStop, route

# A blank is written as {train.accuracy:%}, {x1->h1:.2f} or {x1->h1:+.2f}. {{ and }} are braces.
_BLANK = re.compile(r"\{\{|\}\}|\{([^{}]+?)(?::(%|\+?\.\d[f%]|,))?\}")


class Tour:
    def __init__(self, script: Sequence[ScriptStop], fresh: Callable[[], Debugger]) -> None:
        self.script, self._fresh = script, fresh
        self.index = -1
        self.narration = ""
        self.strayed = True  # whether the user has given commands since the last stop
        self.played_from: int | None = None  # if the stop ended by playing, where that began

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
            try:
                yield from self._perform(debugger, self.script[number])
                if number == index:
                    say = self.script[index].say
                    self.narration = _BLANK.sub(lambda blank: _fill(debugger, blank), say)
            except UserError as error:
                raise UserError(str(error), key=f"script.{number + 1}") from None
        self.index, self.strayed = index, False
        return debugger

    def failures(self, debugger: Debugger) -> list[str]:
        found = (failure(debugger.run, text) for text in self.script[self.index].expect)
        return [f"stop {self.index + 1}: {reason}" for reason in found if reason]

    def _perform(self, debugger: Debugger, stop: ScriptStop) -> Work[None]:
        self.played_from = None
        for line in stop.do:
            step = debugger.state.step
            request = (yield from perform(debugger, line)).request
            if request and request.name == "play":
                self.played_from = step
            elif not parse(line)[0].passive:
                self.played_from = None


def _fill(debugger: Debugger, blank: re.Match[str]) -> str:
    if not blank[1]:
        return blank[0][0]
    value = quantity(debugger.run, blank[1]).read(debugger.state)
    if not blank[2] or not isinstance(value, int | float):
        return show_value(value, 3, commas=True)
    return format(value, ".0%" if blank[2] == "%" else blank[2])
