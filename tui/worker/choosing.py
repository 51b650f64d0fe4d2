"""Looks in on the search for a table's model, which other processes carry out.

Meanwhile the plain linear model stands in for the choice. Commands that only change what is shown
are answered at once. The others wait, so that they act on the chosen model however slow the search.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ...engine.debugger.commands import parse
from ...engine.errors import UserError
from .inbox import Inbox
from .messages import Do, Open, Quit, Searching
from .workspace import Workspace

if TYPE_CHECKING:
    from ...scenarios.search.search import Search

POLL = 0.02  # seconds
AT_ONCE = ("view", "show", "focus", "zoom", "toggle", "select", "speed", "theme", "help", "skip")


class Choosing:
    def __init__(self, search: Search, workspace: Workspace, inbox: Inbox) -> None:
        self._search, self._workspace, self._inbox = search, workspace, inbox
        self._work = search.run(in_background=True)
        workspace.debugger.candidates, inbox.holds = search.candidates, _must_wait
        workspace.searching, workspace.message = self._line(), ""
        self.has_ended = False

    def poll(self) -> bool:
        """Take in any results, and say whether the screen has changed."""
        workspace, debugger = self._workspace, self._workspace.debugger
        before = debugger.candidates, workspace.searching
        skips = workspace.skipping or self._inbox.first(Quit | Open)
        try:
            goes_on = not skips and next(self._work, None) is not None
        except UserError as error:
            self.end()
            workspace.say(str(error), "error")
            return True
        if not goes_on:
            self.end()
            return True
        debugger.candidates, workspace.searching = self._search.candidates, self._line()
        return before != (debugger.candidates, workspace.searching)

    def end(self) -> None:
        self.stop()
        self._workspace.take_up(self._search.choice())

    def stop(self) -> None:
        self._work.close()
        self.has_ended, self._inbox.holds = True, None
        self._workspace.searching, self._workspace.skipping = None, False

    def _line(self) -> Searching:
        candidates, waiting = self._search.candidates, self._inbox.first(Do)
        return Searching(
            candidates.finished,
            len(candidates.tried),
            waiting.command.partition(" ")[0][:20] if waiting and _must_wait(waiting) else "",
        )


def _must_wait(message: Any) -> bool:
    if not isinstance(message, Do):
        return isinstance(message, Quit | Open)  # These end the search, and then take their turn.
    try:
        return parse(message.command)[0].name not in AT_ONCE
    except UserError:
        return False
