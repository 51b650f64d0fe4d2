"""The screen's side of a puzzle: its panes, its two keys, and the record that it was solved."""

from collections.abc import Callable

from ...engine.debugger.commands import execute
from ...engine.debugger.debugger import Debugger
from ...engine.debugger.lessons.puzzle import Puzzle
from ...engine.debugger.work import Work
from ...engine.errors import UserError
from ...scenarios.format.document import Document
from ...scenarios.problem import Problem
from ...scenarios.study import puzzles
from ..source import Source
from .messages import Ask


class Puzzling:
    def __init__(self, puzzle: Puzzle, problem: Problem, ask: Callable[[Ask], None]) -> None:
        self._puzzle, self._problem, self._ask = puzzle, problem, ask
        # A file of the user's own may have the same name, with other rules.
        puzzle.is_in_series = (
            problem.name in puzzles.names()
            and Document.built_in(problem.name).scenario().exercise == problem.written.exercise
        )
        if puzzle.is_in_series and problem.saved_hash:  # This is a saved attempt, taken up again.
            puzzle.recall_hints(puzzles.hints_given(problem.name))
        self._noted = False, puzzle.hints_given

    def show_panes(self, debugger: Debugger) -> Work[None]:
        if panes := self._problem.written.exercise.panes:
            try:
                yield from execute(debugger, f"view {' '.join(panes)}")
            except UserError as error:
                # A saved attempt may have a model that lacks them, and must still open.
                if debugger.run.setup is self._problem:
                    fault = UserError(str(error), key="exercise.panes")
                    raise self._problem.document.locate(fault) from None

    def move(self, debugger: Debugger, argument: str) -> Work[str]:
        """`stop next` goes on to another puzzle, and any other stop starts this one again."""
        if argument != "next":
            yield from execute(debugger, "load first")
            yield from self.show_panes(debugger)
            return f"This is the puzzle as it was set, as run {debugger.current + 1}."
        if not self._puzzle.is_in_series:
            return "No puzzle follows this one. `ctrl+o` lists the others."
        if following := puzzles.after(self._problem.name):
            self._ask(Ask("source", Source(following)))
            return ""
        others = "every puzzle" if self._puzzle.done else "all the others"
        return f"You have solved {others}. `ctrl+o` lists the lessons and scenarios."

    def note_progress(self) -> str:
        """If that cannot be written down, this gives the reason."""
        progress = self._puzzle.done or self._noted[0], self._puzzle.hints_given
        if self._puzzle.is_in_series and progress != self._noted:
            self._noted = progress
            try:
                puzzles.note_progress(self._problem.name, *progress)
            except UserError as error:
                return f"Your progress could not be saved. {error}"
        return ""
