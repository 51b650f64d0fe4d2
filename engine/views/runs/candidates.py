"""The models that the search tried for a table, and how each one did."""

from dataclasses import replace

from ...debugger.candidates import Candidates
from ...debugger.debugger import Debugger
from ..pane import Pane, has_examples


def content(debugger: Debugger) -> Candidates | None:
    return debugger.candidates and replace(debugger.candidates, setups=())


PANE = Pane(content, has_examples)
