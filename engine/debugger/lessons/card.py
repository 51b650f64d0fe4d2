"""What is shown of a stop, with its question or goals. It never holds an answer not yet given."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

Kind = Literal["number", "choice", "word", "goal"]
HAND_IN = ("w", "save to hand in")  # the key to offer once an exercise's goals are met


class GoalLine(NamedTuple):
    text: str
    met: bool
    now: str  # the value that the condition is about, if it could be read

    def said(self, counts: bool = True) -> str:
        """A goal that is met by a change that is not allowed does not count."""
        if self.met:
            return f"✓ met: {self.text}" if counts else f"○ does not count: {self.text}"
        return f"○ not yet: {self.text}"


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
    refusal: str = ""  # why no goal can count, if the run has a change that is not allowed

    def __str__(self) -> str:
        choices = [f"  {number}. {text}" for number, text in enumerate(self.choices, 1)]
        goals = [
            goal.said(not self.refusal) + f" (now {goal.now})" * bool(goal.now)
            for goal in self.goals
        ]
        lines = [self.ask, *choices * (not self.done), *goals, self.refusal]
        return "\n".join(filter(None, [*lines, self.note and self.note.text]))


@dataclass(frozen=True)
class Narration:
    title: str
    text: str
    stop: int  # counted from 1; 0 is before the first
    stops: int
    strayed: bool
    card: Card | None = None  # the question or the goals
    keys: tuple[tuple[str, str], ...] = ()  # with what each does, if not as in a lesson
    locks: bool = False  # whether the keys that train and look round are refused for now
    trains: bool = True  # If nothing is being trained, steps, epochs and a rate mean nothing.

    def __str__(self) -> str:
        """As plain text, for a caller with no screen."""
        position = f" ({self.stop}/{self.stops})" * bool(self.stop)
        return "\n".join(filter(None, [self.title + position, self.text, str(self.card or "")]))
