"""What the screen shows of a question or of some goals. It never holds an answer not yet given."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

Kind = Literal["number", "choice", "word", "goal"]


class GoalLine(NamedTuple):
    text: str
    met: bool
    now: str  # the value that the condition is about, if it could be read


class Note(NamedTuple):
    tone: Literal["right", "wrong", "hint"]
    text: str


@dataclass(frozen=True)
class Card:
    kind: Kind
    ask: str
    done: bool
    has_hints: bool
    note: Note | None = None  # the latest hint, or the reply to the latest answer
    choices: tuple[str, ...] = ()
    goals: tuple[GoalLine, ...] = ()
