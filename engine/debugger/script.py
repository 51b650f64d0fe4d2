"""A script as data. The commands are loaded only if there is one to check, as that takes time."""

from collections.abc import Sequence

from ..errors import UserError
from ..spec import Spec

# A script may not write files, leave, or open dialogs.
FOR_USERS_ONLY = ("save", "screenshot", "record", "say", "quit", "stop", "settings", "help", "open")


class ScriptStop(Spec, frozen=True, kw_only=True):
    """One `[[script]]` table."""

    say: str = ""
    do: list[str] = []
    expect: list[str] = []  # conditions for `replay --check` to test here


def check_script(script: Sequence[ScriptStop]) -> None:
    """Refuse mistyped commands, and those that a script may not give, before any is run."""
    for number, stop in enumerate(script, 1):
        from .commands import parse

        for line in stop.do:
            try:
                if (name := parse(line)[0].name) in FOR_USERS_ONLY:
                    raise UserError(f"A script cannot `{name}`. Remove that command.")
            except UserError as error:
                raise UserError(f"script, stop {number}: {error}") from None
