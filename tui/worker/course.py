"""Leads a student through what is open: a lesson's stops, the drill, a puzzle or an exercise."""

from __future__ import annotations

from collections.abc import Callable
from typing import Protocol

from ...engine.debugger.debugger import Debugger
from ...engine.debugger.lessons.puzzle import Puzzle
from ...engine.debugger.lessons.tour import Tour
from ...engine.debugger.work import Work
from ...scenarios.runs.replay import run_tour, scenario_tour
from ...scenarios.runs.runfile import problem_of
from ...scenarios.study.studying import drill_of, study_of
from ...scenarios.trainer import Trainer
from ..source import Source
from .keeper import Keeper
from .markers import DrillMarker, LessonMarker
from .messages import Ask
from .player import Player
from .puzzling import Puzzling

REQUESTS = ("stop", "answer", "hint")


class CourseHost(Protocol):
    """What a course asks of the workspace."""

    trainer: Trainer
    keeper: Keeper
    player: Player | None

    @property
    def debugger(self) -> Debugger: ...
    def say(self, message: str) -> None: ...
    def add(self, message: str) -> None: ...
    def play(self, player: Player) -> None: ...
    def autosave(self) -> None: ...


class Course:
    def __init__(
        self, host: CourseHost, ask: Callable[[Ask], None], begun: bool, replay: bool
    ) -> None:
        """`begun` is for runs from a file or from Python, whose script is not shown."""
        self._host, self._begun, problem = host, begun, host.trainer.problem
        self._marker: LessonMarker | DrillMarker | None = None  # for a script, or the drill
        self._puzzling: Puzzling | None = None
        self.study = study_of(host.debugger, None)
        if problem.scenario.drill and not begun:
            self.study.drill = drill_of(problem, DrillMarker.level_reached())
            self._follow_drill()
        elif replay or (problem.scenario.script and not begun):
            self.study.tour = run_tour(host.debugger.run) if begun else scenario_tour(problem)
        if isinstance(puzzle := self.study.exercise, Puzzle) and not self.tour:
            self._puzzling = Puzzling(puzzle, problem_of(host.debugger.runs[0]), ask)

    @property
    def tour(self) -> Tour | None:
        return self.study.tour

    @property
    def speaks_first(self) -> bool:
        """Whether its own words take the place of the scenario's description."""
        return bool(self.study.drill or self.tour or self._puzzling)

    def begin(self, source: Source) -> Work[None]:
        """Start a replay at the stop asked for."""
        tour, problem = self.tour, self._host.trainer.problem
        earlier = None
        if tour and source.name and problem.scenario.script and not self._begun:
            self._marker = LessonMarker(tour, source, problem.document.label)
            earlier = self._marker.earlier
        elif (drill := self.study.drill) and source.name:
            self._marker = DrillMarker(drill, source, problem.document.label)
            self._follow_drill()
        if source.replay and tour:
            yield from self._go_to_stop(str(min(source.stop, len(tour.script))))
            if source.stop > 1:
                self._host.add("This is where you left off. `:stop 1` starts again.")
        elif tour:
            yield from tour.introduce(self._host.debugger)
            if earlier and 1 < earlier.stop < earlier.stops:
                self._host.add(
                    f"You left off at stop {earlier.stop}. `:stop {earlier.stop}` goes there."
                )
        elif self._puzzling:
            yield from self._puzzling.show_panes(self._host.debugger)
        self.watch_goals()

    def carry_out(self, name: str, argument: str) -> Work[None]:
        """`name` is one of REQUESTS."""
        host, study = self._host, self.study
        if name == "hint":
            study.hint()
        elif name == "answer":
            yield from study.answer(argument)
            self._follow_drill()
        elif study.drill:
            study.drill.move(argument)
            self._follow_drill()
        elif self._puzzling:
            host.say((yield from self._puzzling.move(host.debugger, argument)))
            host.keeper.unsaved |= argument != "next"
            host.keeper.recorder.start_afresh(host.debugger)
        else:
            yield from self._go_to_stop(argument)

    def watch_goals(self) -> None:
        if self.study.watch(self._host.debugger, hurried=self._host.player is not None):
            self._host.add(self.keep_place())
        if self._puzzling:
            self._host.add(self._puzzling.note_progress())

    def keep_place(self) -> str:
        """This follows each automatic save, since `resume` opens whichever was written last."""
        return (
            self._marker.keep(resumes=not self._host.keeper.recorder.said) if self._marker else ""
        )

    def _follow_drill(self) -> None:
        """Each graph of the drill has a debugger of its own."""
        if not (drill := self.study.drill):
            return
        if drill.debugger is not self._host.debugger:
            drill.debugger.show(room=self._host.debugger.display.room)
            self._host.trainer.debugger = drill.debugger
            self._host.keeper.recorder.start_afresh(drill.debugger)
        self._host.add(self.keep_place())

    def _go_to_stop(self, argument: str) -> Work[None]:
        index, tour = self.study.stop_named(argument), self.tour
        if index is None or not tour:
            self._host.say(
                "That was the last stop. Explore freely, or press `ctrl+o` for the list."
            )
            return
        keeper, left, number = self._host.keeper, self._host.debugger, tour.index + 1
        # Saving before the move makes the save open on the user's own detour, not on the stop.
        if keeper.unsaved:
            self._host.autosave()
        self._host.trainer.debugger = debugger = yield from tour.go(left, index)
        keeper.note_stop(left, number)
        self._host.add(self.keep_place())
        if self._begun:  # the stops of a saved run do not spell out its edits
            keeper.recorder.start_afresh(debugger)
        else:
            keeper.recorder.follow(debugger, tour.script, index)
        if index == number and tour.played_from is not None:
            # The narration needed the outcome. Now that it is known, the user can watch it happen.
            end, tour.strayed = debugger.state.step, True
            yield from debugger.timeline.seek(tour.played_from)
            self._host.play(Player(debugger, end))
            tour.strayed = False
