"""A guided replay. Each stop runs some commands, then says something about what they showed."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from ...errors import UserError
from ..breakpoints.conditions import failure
from ..commands import parse
from ..commands.playback import perform
from ..debugger import Debugger
from ..work import Work, finish
from .blanks import filled
from .forking import fork
from .goals import Goals
from .questions import Question
from .resumable import Resumable
from .script import ScriptStop, route


@dataclass(frozen=True)
class _Arrival:
    """A stop as it was written. The student only ever gets copies of what this holds."""

    debugger: Debugger
    played_from: int | None


@dataclass(frozen=True)
class _Words:
    narration: str
    challenge: Question | Goals | None


class Tour:
    def __init__(
        self, script: Sequence[ScriptStop], fresh: Callable[[], Debugger], is_offline: bool = True
    ) -> None:
        """Unless it `is_offline`, a stop may download data, and so must wait to be asked for."""
        self.script, self._fresh, self.is_offline = script, fresh, is_offline
        self._room = -1
        self._arrivals: list[Resumable[_Arrival]] = []
        self._words: list[Resumable[_Words]] = []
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
        """A new debugger at a stop, for a screen of the same size as this one's."""
        self._plan(debugger.display.room)
        words = yield from self._words[index].result()
        arrival = yield from self._arrival(index)
        # Coming back from a detour leaves a question as it stood, but sets a goal afresh.
        if index != self.index or not isinstance(self.challenge, Question):
            self.challenge = self._afresh(words.challenge, arrival.debugger, index)
        self.index, self.narration, self.strayed = index, words.narration, False
        self.played_from = arrival.played_from
        return fork(arrival.debugger)

    def prepare(self, room: int) -> Work[None]:
        """Work out every stop and answer ahead of time, beginning with those needed soonest."""
        self._plan(room)
        here, count = max(self.index, 0), len(self.script)
        near = [index for index in (here, here + 1, here - 1) if 0 <= index < count]
        for index in dict.fromkeys([*near, *range(here, count), *reversed(range(here))]):
            challenge = (yield from self._words[index].result()).challenge
            yield 0
            if isinstance(challenge, Question):
                yield from challenge.solution()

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

    def _plan(self, room: int) -> None:
        """Which panes a command brings up depends on the room, so a new size starts afresh."""
        if room != self._room:
            indices, self._room = range(len(self.script)), room
            self._arrivals = [Resumable(partial(self._arrive, index)) for index in indices]
            self._words = [Resumable(partial(self._fill_in, index)) for index in indices]

    def _arrival(self, index: int) -> Work[_Arrival]:
        for number in route(self.script, index)[:-1]:
            yield from self._arrivals[number].result()
        return (yield from self._arrivals[index].result())

    def _arrive(self, index: int) -> Work[_Arrival]:
        if before := route(self.script, index)[:-1]:
            debugger = fork((yield from self._arrivals[before[-1]].result()).debugger)
        else:
            debugger = self._fresh()
            debugger.show(room=self._room)
        with _blaming(index):
            played_from = yield from _perform(debugger, self.script[index].do)
        if played_from is not None:  # The student will be taken back there, to watch.
            timeline = debugger.timeline
            timeline.checkpoints.keep_near((yield from timeline.state_at(played_from)))
        return _Arrival(debugger, played_from)

    def _fill_in(self, index: int) -> Work[_Words]:
        debugger = (yield from self._arrival(index)).debugger
        with _blaming(index):
            narration = filled(debugger, self.script[index].say)
            yield 1
            return _Words(narration, self._challenge(debugger, index))

    def _afresh(
        self, challenge: Question | Goals | None, debugger: Debugger, index: int
    ) -> Question | Goals | None:
        if isinstance(challenge, Question):
            return challenge.again()
        return challenge and self._challenge(debugger, index)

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
        """Go on from a stop through its `then`, on a debugger that the student never sees."""
        debugger = fork((yield from self._arrival(index)).debugger)
        yield from _perform(debugger, self.script[index].then)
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
        yield 1  # Some commands never yield, and a key should not wait for a row of them.
        if request and request.name == "play":
            played_from = step
        elif not parse(line)[0].passive:
            played_from = None
    return played_from
