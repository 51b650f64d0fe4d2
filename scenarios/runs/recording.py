"""Turns what a user does in the UI into a script, to edit and hand out.

The recorder keeps track of where a replay of its script would be. A command that would take the
replay to where the user went is written as it was typed. Everything else is caught up with by
plain `load`, `goto` and `set` commands: a reopened run, a seek that was interrupted, a `play` that
was paused.
"""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from ...engine.debugger.breakpoints.conditions import parse_condition
from ...engine.debugger.commands import parse
from ...engine.debugger.debugger import Breakpoint, Debugger
from ...engine.debugger.lessons.script import ScriptStop, literal, route
from ...engine.debugger.playground.scratch import ScratchRun
from ...engine.debugger.runs import Run
from ...engine.debugger.timeline.edits import Edit
from ...engine.errors import UserError
from ...engine.models.settings import FALLING
from ...engine.views.layout import visible
from ..format.writing import scenario_text
from .runfile import problem_of

_COUNTED = ("next", "back", "step", "reverse-step")  # pressing n three times is `next 3`
_LAST_WINS = ("try", "features", "unit", "token", "head", "compare", "generate")
_LENGTH = "train.epochs"
_NOT_IN_SCENES = ("script", "scenes", "expect")


class Position(NamedTuple):
    """All about a run that decides what the next command will do to it."""

    step: int = 0
    reach: int = 0  # the furthest step tried, which is one more than reached if it diverged
    edits: tuple[Edit, ...] = ()  # those within reach, whose step matters
    epochs: int | None = None  # if the length has been changed

    @classmethod
    def of(cls, run: Run) -> "Position":
        known = run.progress
        # A change of length can be made at the start, unless the learning rate depends on it.
        train, edits, lengths = problem_of(run).scenario.train, [], []
        matters = train.falls_to_the_end
        for edit in known.edits:
            matters |= edit.key == "train.schedule" and edit.value in FALLING
            if edit.key == _LENGTH and not matters:
                lengths.append(edit.value)
            elif edit.step <= known.frontier:
                edits.append(edit)
        reach = known.frontier + bool(known.divergence)
        return cls(known.state.step, reach, tuple(edits), lengths[-1] if lengths else None)


class _Narration(msgspec.Struct):
    """The finished stops, and the scenes that they load. An automatic save keeps these."""

    stops: list[ScriptStop] = []
    scenes: dict[str, dict[str, Any]] = {}


class Recorder:
    def __init__(self, debugger: Debugger, stored: bytes = b"") -> None:
        """`stored` is what `stored()` gave when this work was last open."""
        self._problem, self._narration = problem_of(debugger.runs[0]), _Narration()
        with suppress(msgspec.DecodeError):  # with none, or a damaged one, the run still opens
            self._narration = msgspec.json.decode(stored, type=_Narration)
        self._lesson: Sequence[ScriptStop] = ()
        self._numbers: dict[int, int] = {}  # from a lesson stop's index to its number here
        self.start_afresh(debugger)

    def start_afresh(self, debugger: Debugger) -> None:
        """Let the next stop start from nothing, and rebuild all that the debugger holds."""
        self._problem = problem_of(debugger.runs[0])
        self._begin(None)
        self._runs, self._current = [Position()], 0
        self._known = debugger.runs[:1]  # the runs that those positions stand for
        self._breakpoints: list[str] = []
        self._terms = True  # In a script, `why` starts by showing value × weight.
        self.catch_up(debugger)
        if debugger.display.view != self._problem.view:
            self._commands.append(f"view {debugger.display.view}")

    def follow(self, debugger: Debugger, lesson: Sequence[ScriptStop], index: int) -> None:
        """Let the next stop carry on from a stop of the lesson, where the debugger now is."""
        self._lesson = lesson
        self._begin(index)
        self._terms = debugger.display.terms
        self._match(debugger)

    def note(self, command: str, debugger: Debugger) -> None:
        """Call after a command has succeeded."""
        known, argument = parse(command)
        if known.name == "toggle" and argument.startswith("terms"):
            self._set_terms(debugger.display.terms)
        elif known.passive:
            self._add(known.name, argument)
        elif self._replays(known.name, argument, debugger):
            self._add(known.name, argument)
            self._match(debugger)
        else:
            self.catch_up(debugger)
        self._match_terms(debugger)

    def catch_up(self, debugger: Debugger, verb: str = "goto") -> None:
        """Bring the replay to where the debugger is. `verb` may be `play` or `next`."""
        if self._known != debugger.runs[: len(self._known)]:
            # An edit to the data has replaced a run or removed it, as no plain command can.
            self.start_afresh(debugger)
            return
        self._known = list(debugger.runs)
        for index, run in enumerate(debugger.runs):
            if index == len(self._runs):
                self._commands.append(f"load {self._scene_for(run, index)}")
                self._runs.append(Position())
                self._current = index
            if (position := Position.of(run)) != self._runs[index]:
                self._switch(index)
                self._move(self._runs[index], position, verb)
                self._runs[index] = position
        if self._breakpoints != [known.text for known in debugger.breakpoints]:
            self._set_breakpoints(debugger)
        self._switch(debugger.current)
        self._match_terms(debugger)

    def end_stop(self, narration: str) -> int:
        """Finish the current stop with this narration, and give its number."""
        stops = self._narration.stops
        self._append(stops, self._numbers, literal(narration))
        self._commands, self._after, self._lesson_index = [], len(stops), None
        return len(stops)

    @property
    def said(self) -> int:
        """How many stops are finished."""
        return len(self._narration.stops)

    def stored(self) -> bytes:
        """The finished stops as bytes, for an automatic save. With none, it is empty."""
        return msgspec.json.encode(self._narration) if self._narration.stops else b""

    def text(self) -> str:
        stops, problem = list(self._narration.stops), self._problem
        self._append(stops, dict(self._numbers), None)
        loads = {line.removeprefix("load ") for stop in stops for line in stop.do}
        if scenes := {
            name: values for name, values in self._narration.scenes.items() if name in loads
        }:
            problem = problem.changed({"scenes": problem.written.scenes | scenes})
        return scenario_text(problem, stops)

    def _begin(self, index: int | None) -> None:
        self._commands: list[str] = []
        self._after = 0  # the number of the stop that these commands carry on from
        self._lesson_index = index  # or else a lesson's stop, perhaps not in this script yet
        self._renumbered = False  # the replay's breakpoints have other numbers than the user's

    def _append(self, stops: list[ScriptStop], numbers: dict[int, int], say: str | None) -> None:
        """End a stop, after any of the lesson's stops that lead to it and are not there yet."""

        def add(stop: ScriptStop, after: int) -> int:
            stops.append(replace(stop, after=None if after == len(stops) else after))
            return len(stops)

        after = self._after
        for index in [] if self._lesson_index is None else route(self._lesson, self._lesson_index):
            numbers[index] = after = numbers.get(index) or add(self._lesson[index], after)
        if say is not None or self._commands or after != len(stops) or not stops:
            add(ScriptStop(say=say or "Say here what this shows.", do=list(self._commands)), after)

    def _match(self, debugger: Debugger) -> None:
        self._runs, self._current = [Position.of(run) for run in debugger.runs], debugger.current
        self._known = list(debugger.runs)
        self._breakpoints = [known.text for known in debugger.breakpoints]

    def _match_terms(self, debugger: Debugger) -> None:
        """Let the replay's `why` show what the user's does, once that is in sight."""
        if self._terms != debugger.display.terms and "why" in visible(debugger):
            self._set_terms(debugger.display.terms)

    def _set_terms(self, terms: bool) -> None:
        self._commands.append(f"toggle terms {'on' if terms else 'off'}")
        self._terms = terms

    def _replays(self, name: str, argument: str, debugger: Debugger) -> bool:
        """Whether a command that has just been given would do the same in the replay."""
        before = self._known[self._current]
        known = before.progress
        if name == "set" and any(e.key == _LENGTH and e.step > known.frontier for e in known.edits):
            return False  # A new run inherits that length, which the replay may not have met yet.
        if name in ("break", "delete"):
            return not self._renumbered
        if isinstance(debugger.run, ScratchRun) and Position.of(debugger.run) == Position():
            return True  # It has just started, perhaps in place of a run that had edits.
        if name == "set":
            return "unset" not in argument and not _guessed_again(before, debugger.run)
        # A reopened run may come upon an edit that lay ahead, or have other records than a replay.
        met_an_edit = Position.of(before).edits != self._runs[self._current].edits
        return not (met_an_edit or (name, argument) == ("goto", "best"))

    def _add(self, name: str, argument: str) -> None:
        last, _, count = (self._commands or [""])[-1].partition(" ")
        if name == last and name in _COUNTED and f"0{argument}{count}".isdecimal():
            self._commands[-1] = f"{name} {int(argument or 1) + int(count or 1)}"
            return
        if name == last and name in _LAST_WINS:
            self._commands.pop()
        self._commands.append(f"{name} {argument}".strip())

    def _switch(self, index: int) -> None:
        if index != self._current:
            self._commands.append(f"run {index + 1}")
            self._current = index

    def _move(self, old: Position, new: Position, verb: str) -> None:
        """Add the commands that lead from `old` to `new`. Edits go first, so no new run starts."""
        commands, here = self._commands, old.step
        if new.epochs != old.epochs:
            commands.append(f"set {_LENGTH} {new.epochs}")
        if len(new.edits) > len(old.edits):
            verb = "goto"
        for edit in new.edits[len(old.edits) :]:
            if edit.step != here:
                commands.append(f"goto {(here := edit.step)}")
            key = edit.key if edit.is_setting else f"weight {edit.key}"
            commands.append(f"set {key} {'unset' if edit.value is None else edit.value}")
        if new.reach > max(old.reach, new.step, here):
            commands.append(f"goto {new.reach}")
            if verb == "play" and new.step > here:  # Go back, so that the play can be watched.
                commands.append(f"goto {here}")
            else:
                here, verb = new.reach, "goto"
        if new.step > here and verb != "goto":
            self._add(verb, str(new.step - here))
        elif new.step != here:
            commands.append(f"goto {new.step}")

    def _set_breakpoints(self, debugger: Debugger) -> None:
        if self._breakpoints:
            self._commands.append("delete")
        for known in debugger.breakpoints:
            if (home := _run_for(known, debugger)) is not None:
                self._switch(home)
                self._commands.append(f"break {known.text}")
        self._breakpoints = [known.text for known in debugger.breakpoints]
        self._renumbered = any(b.number != n for n, b in enumerate(debugger.breakpoints, 1))

    def _scene_for(self, run: Run, index: int) -> str:
        values, first = (
            {k: v for k, v in problem.resolved.values.items() if k not in _NOT_IN_SCENES}
            for problem in (problem_of(run), self._problem)
        )
        if values == first:
            return "first"
        name, scenes = f"run-{index + 1}", self._narration.scenes
        while name in self._problem.written.scenes or scenes.setdefault(name, values) != values:
            name += "b"
        return name


def _guessed_again(before: Run, after: Run) -> bool:
    """Whether a change made other settings change too. A script has its guesses written out."""
    problem = problem_of(before)
    if after.setup is problem or problem.resolved.values == problem.document.values:
        return False
    old, new = before.setup.settings(), after.setup.settings()
    typed = problem_of(after).document.overridden
    return any(old.get(key) != new.get(key) for key in (old.keys() | new.keys()) - typed)


def _run_for(breakpoint: Breakpoint, debugger: Debugger) -> int | None:
    """Find a run in which the breakpoint can be set. The current one may lack what it names."""
    if breakpoint.condition:
        return debugger.current
    for index, run in enumerate(debugger.runs):
        with suppress(UserError):
            parse_condition(run, breakpoint.text).read(run.timeline.state)
            return index
    return None
