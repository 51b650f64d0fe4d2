"""All that passes between the UI and the worker."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ..source import Source

if TYPE_CHECKING:
    from ...engine.debugger.views.status import Status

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
    size: int


@dataclass(frozen=True)
class Ready:
    """The UI has drawn the last snapshot, and the link can take another."""


@dataclass(frozen=True)
class Complete:
    line: str


@dataclass(frozen=True)
class Leave:
    pass


# To the UI


@dataclass(frozen=True)
class Narration:
    title: str
    text: str
    stop: int  # counted from 1; 0 is before the first
    stops: int
    strayed: bool


@dataclass(frozen=True)
class Snapshot:
    status: Status
    running: bool
    seeking: float | None  # how far a long command has got
    handled: int  # how many commands have been taken up
    message: str
    tone: str  # "", "error" or "hint"
    narration: Narration | None
    panes: dict[str, Any] = field(default_factory=dict)  # only those that are newly worked out
    pending: dict[str, float] = field(default_factory=dict)  # those to come, and their progress
    held: tuple[str, ...] = ()  # too slow to follow while running


@dataclass(frozen=True)
class Loading:
    what: str
    share: float


@dataclass(frozen=True)
class Opened:
    about: str
    commands: list[tuple[str, str]]  # usage and summary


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
class Failed:
    """The source could not be opened."""

    message: str


@dataclass(frozen=True)
class Left:
    """The worker's last word."""

    message: str = ""
    status: int = 0
