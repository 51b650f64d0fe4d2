"""What a command is, and what it gives back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from ..debugger import Debugger
from ..work import Work


@dataclass(frozen=True)
class Request:
    """Something that needs a file, a clock or the screen, left for the caller to carry out."""

    name: str
    argument: str = ""


@dataclass(frozen=True)
class Reply:
    message: str = ""
    request: Request | None = None
    # The whole answer as text, for callers with no pane to show it in. It is made on demand.
    output: Callable[[], Work[str] | str] | None = None
    plays: bool = False  # whether a caller with a screen should now train, as if told to `play`


Handler = Callable[[Debugger, str], Work[Reply | None] | Reply | None]
H = TypeVar("H", bound=Handler)


@dataclass(frozen=True)
class Command:
    name: str
    arguments: str
    summary: str
    handler: Handler
    choices: Callable[[Debugger], Sequence[str]] | None  # what `tab` offers as its argument
    passive: bool  # whether it changes only what is shown, so that training can carry on

    @property
    def usage(self) -> str:
        return f"{self.name} {self.arguments}".strip()


COMMANDS: dict[str, Command] = {}


def command(
    usage: str, choices: Callable[[Debugger], Sequence[str]] | None = None, passive: bool = False
) -> Callable[[H], H]:
    """Adds a handler to the language. The first line of its docstring is its help."""

    def register(handler: H) -> H:
        name, _, arguments = usage.partition(" ")
        summary = (handler.__doc__ or "").partition("\n")[0]
        COMMANDS[name] = Command(name, arguments, summary, handler, choices, passive)
        return handler

    return register
