"""All that passes between the UI and the worker."""

from __future__ import annotations

import traceback
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...engine.errors import UserError
from ..source import Source

if TYPE_CHECKING:
    from ...engine.debugger.lessons.card import Narration
    from ...engine.views.status import Status

LONG = 0.3  # seconds: a key interrupts a command that takes longer, and waits for a shorter one

# To the worker


@dataclass(frozen=True)
class Open:
    source: Source


@dataclass(frozen=True)
class Do:
    command: str
    confirmed: bool = False  # the user has agreed to replace a file
    quiet: bool = False  # it is still being typed, so a fault is only a hint


@dataclass(frozen=True)
class Room:
    """How large the terminal is, from 0 to 2. With more room, a view has more panes."""

    size: int


@dataclass(frozen=True)
class Ready:
    """The UI has drawn the last snapshot, and the link can take another."""


@dataclass(frozen=True)
class Complete:
    line: str


@dataclass(frozen=True)
class Picture:
    """The screenshot that the worker asked for, to be written."""

    path: Path
    replace: bool
    svg: bytes = b""


@dataclass(frozen=True)
class Answer:
    """The answer to the question whether a file may be read."""

    yes: bool


@dataclass(frozen=True)
class Quit:
    """Leave if the work can be saved; otherwise stay, and say why."""

    save_as: str = ""  # the path that the user chose after the automatic save failed


@dataclass(frozen=True)
class Leave:
    """The UI has gone."""


# To the UI


@dataclass(frozen=True)
class Searching:
    """How far the search for a table's model has come."""

    tried: int
    candidates: int
    waiting: str  # the first command that waits for it to end, if any does


@dataclass(frozen=True)
class Snapshot:
    status: Status
    running: bool
    seeking: float | None  # how far a long command has got
    handled: int  # how many commands have been taken up
    message: str
    tone: str  # "", "error" or "hint"
    narration: Narration | None
    files: tuple[str, ...]  # the files that have been read
    # The content of the panes that changed. Each is pickled by itself, so that it fails by itself.
    panes: dict[str, bytes] = field(default_factory=dict)
    pending: dict[str, float] = field(default_factory=dict)  # each unfinished pane's progress
    held: tuple[str, ...] = ()  # the panes that are too slow to follow while running
    searching: Searching | None = None


@dataclass(frozen=True)
class Loading:
    what: str
    share: float


@dataclass(frozen=True)
class Opened:
    about: str
    commands: list[tuple[str, str, str]]  # topic, usage and summary


@dataclass(frozen=True)
class Ask:
    """A job for the UI: "help", "settings", "theme", "confirm" and so on."""

    name: str
    argument: Any = None


@dataclass(frozen=True)
class Completions:
    line: str
    lines: list[str]


@dataclass(frozen=True)
class Fault:
    """A pane, a key or a command has failed, and the rest goes on."""

    message: str
    trace: str = ""  # for a bug report; there is none if the cause was bad input

    @classmethod
    def of(cls, error: Exception) -> Fault:
        if isinstance(error, UserError):
            return cls(str(error))
        if isinstance(error, MemoryError):
            return cls("There is not enough memory for this.")
        message = f"This is a fault in stepgrad: {type(error).__name__}: {str(error)[:300]}"
        return cls(message, "".join(traceback.format_exception(error)))


@dataclass(frozen=True)
class Failed:
    """The source could not be opened."""

    message: str


@dataclass(frozen=True)
class Left:
    """The worker's last word."""

    message: str = ""
    status: int = 0
