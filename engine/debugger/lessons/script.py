"""A script as data. The commands are loaded only if there is one to check, as that takes time."""

from collections.abc import Sequence

from ...errors import UserError
from ...spec import Natural, Spec

# A script may not write files, leave, or open dialogs.
FOR_USERS_ONLY = ("save", "screenshot", "record", "say", "quit", "stop", "settings", "help", "open")


class ScriptStop(Spec, frozen=True, kw_only=True):
    """One `[[script]]` table."""

    after: Natural | None = None  # the stop that it carries on from, if not the one before it
    say: str = ""
    do: list[str] = []
    expect: list[str] = []  # conditions for `replay --check` to test here


def literal(text: str) -> str:
    """Narration that says exactly this, with no braces taken for blanks."""
    return text.replace("{", "{{").replace("}", "}}")


def route(script: Sequence[ScriptStop], index: int) -> list[int]:
    """The indices of the stops whose commands lead to a stop, ending with its own."""
    indices = []
    while index >= 0:
        indices.append(index)
        after = script[index].after
        index = (index if after is None else after) - 1
    return indices[::-1]


def check_script(script: Sequence[ScriptStop]) -> None:
    """Refuse mistyped commands, and those that a script may not give, before any is run."""
    for number, stop in enumerate(script, 1):
        from ..commands import parse

        if stop.after is not None and stop.after >= number:
            raise UserError(
                "give an earlier stop, or 0 for a fresh start.", key=f"script.{number}.after"
            )
        for line in stop.do:
            try:
                if (name := parse(line)[0].name) in FOR_USERS_ONLY:
                    raise UserError(f"A script cannot `{name}`. Remove that command.")
            except UserError as error:
                raise UserError(str(error), key=f"script.{number}") from None
