"""What a finding is, and what each kind of finding has to supply."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ...arrays import Rows
from ..parsing import show_changes
from ..work import Work

if TYPE_CHECKING:
    from .evidence import Evidence

SHOWN = 3  # how many rows, columns or units a message names


@dataclass(frozen=True)
class Finding:
    kind: str
    message: str
    step: int | None = None  # where it began; a fault in the data has no step
    columns: tuple[str, ...] = ()  # those that are at fault
    rows: tuple[int, ...] = ()  # a few that show the fault, counted from 0


@dataclass(frozen=True)
class Remedy:
    """A change of settings that may cure a fault. Only a trial run can tell whether it does."""

    changes: dict[str, Any]
    words: str = ""  # what it does, if the keys would be hard to read

    def __str__(self) -> str:
        return self.words or f"set {show_changes(self.changes)}"


@dataclass(frozen=True)
class Kind:
    name: str
    check: Callable[[Evidence], Work[Finding | None] | Finding | None]
    # The likeliest comes first. They are worked out only when cures are to be tried.
    remedies: Callable[[Evidence, Finding], Work[list[Remedy]] | list[Remedy]]
    # A fault in the data shows before any training, and stays whatever the model does.
    of_data: bool = False
    # The kinds that are not reported beside this one, because they would only be its symptoms.
    explains: tuple[str, ...] = ()
    cause: str = ""  # its name in a sentence, if it can make a run diverge
    metric: str = ""  # the one that judges its cures, if the run's own would not show a cure
    caveat: str = ""  # why its cure need not raise the score, if that is so
    pane: str = "examples"  # the pane in which its evidence can be seen


def listed(names: Sequence[str]) -> str:
    """Such as "a, b and c", or "a, b, c and 4 more"."""
    if len(names) > SHOWN + 1:
        names = [*names[:SHOWN], f"{len(names) - SHOWN:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def first_rows(rows: Rows) -> tuple[int, ...]:
    return tuple(rows[:SHOWN].tolist())


def examples(rows: Sequence[int]) -> str:
    """Rows by the numbers that users know them by."""
    return f"example{'s' * (len(rows) > 1)} {listed([str(row + 1) for row in rows])}"


def percent(share: float) -> str:
    """Rounding never hides the difference between all, or none, and nearly so."""
    digits = 0 if 0.095 <= share <= 0.985 or share in (0, 1) else 1
    return f"{min(share, 0.999) if share < 1 else share:.{digits}%}"
