"""Turns what a user does in the UI into a script, to edit and hand out."""

from collections.abc import Sequence

from ..engine.debugger.script import ScriptStop
from .problem import Problem
from .writing import scenario_text

_ADD_UP = ("next", "back", "step", "reverse-step")  # pressing n three times is `next 3`
_LAST_WINS = ("try", "features", "unit", "token", "compare")


class Recorder:
    def __init__(self, problem: Problem, stops: Sequence[ScriptStop] = ()) -> None:
        """`stops` are those of a lesson that the user has followed so far."""
        self.problem = problem
        self._stops = list(stops)
        self._commands: list[str] = []
        self._playing: tuple[int, int] | None = None  # which command is playing, and from where

    def note(self, command: str, step: int) -> None:
        name, _, argument = command.strip().partition(" ")
        last, _, count = (self._commands or [""])[-1].partition(" ")
        if name == last and name in _ADD_UP and f"0{argument}{count}".isdecimal():
            self._commands[-1] = f"{name} {int(argument or 1) + int(count or 1)}"
        elif name == last and name in _LAST_WINS:
            self._commands[-1] = command
        else:
            if name in ("play", "continue"):
                self._playing = len(self._commands), step
            self._commands.append(command)

    def reached(self, step: int) -> None:
        """Playing ends when the user says so, and a script must say how many updates that was."""
        if self._playing:
            place, start = self._playing
            verb = "play" if self._commands[place].startswith("play") else "next"
            self._commands[place], self._playing = f"{verb} {step - start}", None

    def end_stop(self, narration: str) -> int:
        self._stops.append(ScriptStop(say=narration, do=self._commands))
        self._commands = []
        return len(self._stops)

    def text(self) -> str:
        last = ScriptStop(say="Say here what this shows.", do=self._commands)
        return scenario_text(self.problem, [*self._stops, last] if last.do else self._stops)
