"""The one command language, shared by keys, the prompt, the command search, scripts and `--do`."""

from ...errors import UserError, suggest
from ..debugger import Debugger
from ..work import Work, as_work
from .catalog import by_topic
from .command import COMMANDS, Command, Reply, Request

__all__ = ["COMMANDS", "Reply", "Request", "by_topic", "execute", "parse"]

LONGEST = 100_000  # the most characters of a command


def parse(line: str) -> tuple[Command, str]:
    if len(line) > LONGEST:
        raise UserError(f"A command may have at most {LONGEST:,} characters.")
    name, argument = (*line.split(None, 1), "", "")[:2]
    if (found := COMMANDS.get(name.lower())) is None:
        raise UserError(f"There is no command {name!r}. {suggest(name.lower(), COMMANDS)}")
    argument = argument.strip()
    if (argument and not found.arguments) or (not argument and found.arguments[:1].isalpha()):
        raise UserError(f"Write it as `{found.usage}`. {found.summary}")
    return found, argument


def execute(debugger: Debugger, line: str) -> Work[Reply]:
    """Carry out one line. A command that raises UserError has changed nothing."""
    found, argument = parse(line)
    return (yield from as_work(found.handler(debugger, argument))) or Reply()
