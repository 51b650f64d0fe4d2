"""Lessons, exercises and the drill for `Trainer.do`, which prints what their box would show."""

from ...engine.debugger.commands import Request
from ...engine.debugger.debugger import Debugger
from ...engine.debugger.work import Work
from ...engine.errors import UserError
from ...engine.views.graph.graph import describe_graph
from ..runs.replay import scenario_tour
from ..runs.runfile import problem_of
from .studying import drill_of, study_of


class HeadlessStudy:
    def __init__(self, debugger: Debugger) -> None:
        problem = problem_of(debugger.run)
        self._study = study_of(debugger, scenario_tour(problem) if problem.written.script else None)
        self._study.drill = drill_of(problem)

    def permit(self, command: str) -> None:
        self._study.permit(command)

    def carry_out(self, request: Request, debugger: Debugger) -> Work[tuple[Debugger, str]]:
        """Do `stop`, `answer` or `hint`. A stop has a debugger of its own, which this gives."""
        study, drill = self._study, self._study.drill
        study.watch(debugger)
        if request.name == "answer":
            yield from study.answer(request.argument)
        elif request.name == "hint":
            study.hint()
        elif drill:
            drill.move(request.argument)
        elif study.tour or not (study.exercise and request.argument == "here"):
            if (index := study.stop_named(request.argument)) is None or not study.tour:
                raise UserError("That is past the last stop.")
            debugger = yield from study.tour.go(debugger, index)
        study.watch(debugger)
        narration = study.narration()
        if drill:  # With no picture, the graph has to be spelled out.
            return drill.debugger, f"{describe_graph(drill.debugger)}\n{narration}"
        assert narration
        return debugger, str(narration if request.name == "stop" else narration.card)

    def note_command(self, debugger: Debugger) -> str:
        """Call after any other command. If that has met a stop's goal, this says so."""
        self._study.stray()
        is_met, challenge = self._study.watch(debugger), self._study.challenge
        return str(challenge.card) if is_met and challenge else ""
