"""Commands that need a file or the screen. Each only hands a request to the caller."""

from ...errors import UserError
from ..debugger import Debugger
from .command import Reply, Request, command


@command("save [FILE]", passive=True)
def save(debugger: Debugger, argument: str) -> Reply:
    """Write a run file, with every run, edit and breakpoint."""
    return Reply(request=Request("save", argument))


@command("screenshot [FILE]", passive=True)
def screenshot(debugger: Debugger, argument: str) -> Reply:
    """Write the screen as an SVG picture."""
    return Reply(request=Request("screenshot", argument))


@command("say TEXT", passive=True)
def say(debugger: Debugger, argument: str) -> Reply:
    """End a stop of the script being recorded, with this narration."""
    return Reply(request=Request("say", argument))


@command("record [FILE]", passive=True)
def record(debugger: Debugger, argument: str) -> Reply:
    """Write all that you have done as a scenario with a script, to edit and hand out."""
    return Reply(request=Request("record", argument))


@command("stop next|previous|here|N", lambda _: ["next", "previous", "here"])
def stop(debugger: Debugger, argument: str) -> Reply:
    """Go to a stop of the lesson or replay, exactly as it was written."""
    return Reply(request=Request("stop", argument))


@command("answer VALUE", passive=True)
def answer(debugger: Debugger, argument: str) -> Reply:
    """Answer the lesson's question, with a number or a choice. Just typing it does the same."""
    return Reply(request=Request("answer", argument))


@command("hint", passive=True)
def hint(debugger: Debugger, argument: str) -> Reply:
    """Show the next hint for the question or the goal. While one is open, `h` does this."""
    return Reply(request=Request("hint"))


@command("settings", passive=True)
def settings(debugger: Debugger, argument: str) -> Reply:
    """Open the settings form: layers, activation, loss, optimizer, batch, noise and seed."""
    return Reply(request=Request("settings"))


@command("theme [dark|light]", lambda _: ["dark", "light"], passive=True)
def theme(debugger: Debugger, argument: str) -> Reply:
    """Switch between the dark and the light theme."""
    if argument not in ("", "dark", "light"):
        raise UserError(f"There is no theme {argument!r}. Choose dark or light.")
    return Reply(request=Request("theme", argument))


@command("open")
def open_picker(debugger: Debugger, argument: str) -> Reply:
    """Go to the list of lessons, scenarios and recent runs."""
    return Reply(request=Request("open"))


@command("quit")
def leave(debugger: Debugger, argument: str) -> Reply:
    """Leave. A run that you have advanced is saved, and `stepgrad resume` brings it back."""
    return Reply(request=Request("quit"))
