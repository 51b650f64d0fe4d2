"""What a search leaves with the problem that it chose."""

from dataclasses import dataclass

from ...engine.debugger.candidates import Candidates
from ...engine.debugger.runs import Memo


@dataclass
class Outcome:
    candidates: Candidates
    run: Memo | None  # the chosen one's finished run, which need not be trained again
    seconds: float
