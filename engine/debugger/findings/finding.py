"""What a finding is, and what each kind of finding has to supply."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from msgspec import Struct

from ..parsing.values import show_changes
from ..work import Work
from .evidence import Evidence


@dataclass(frozen=True)
class Finding:
    kind: str
    message: str
    step: int | None = None  # where it began; a fault in the data has no step
    columns: tuple[str, ...] = ()  # those that are at fault
    rows: tuple[int, ...] = ()  # a few that show the fault, counted from 0
    words: tuple[str, ...] = ()  # those that are at fault, in a column of text


class Remedy(Struct, frozen=True):
    """A change of settings that may cure a fault. Only a trial run can tell whether it does."""

    changes: dict[str, Any]
    words: str = ""  # what it does, if the keys would be hard to read

    def __str__(self) -> str:
        return self.words or f"set {show_changes(self.changes)}"


class Kind(Struct, frozen=True):
    name: str
    check: Callable[[Evidence], Work[Finding | None] | Finding | None]
    # The likeliest comes first. They are worked out only when cures are to be tried.
    remedies: Callable[[Evidence, Finding], Work[list[Remedy]] | list[Remedy]]
    # A fault in the data shows before any training, and stays whatever the model does.
    of_data: bool = False
    # The kinds that are not reported beside this one, because they would only be its symptoms.
    explains: tuple[str, ...] = ()
    # These too are only its symptoms, unless they were there before the training could cause them.
    brings_about: tuple[str, ...] = ()
    cause: str = ""  # its name in a sentence, if it can make a run diverge
    metric: str = ""  # the one that judges its cures, if the run's own would not show a cure
    why_lower: str = ""  # If the fault flatters the score: why its cure may lower that.
    pane: str = "examples"  # the pane in which its evidence can be seen
