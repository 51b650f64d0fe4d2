"""Text for the dialogs' widgets. It enters only here, and never as markup."""

import shlex

from textual.content import Content
from textual.style import Style

from ..drawing.border import Keys
from ..drawing.text import printable

# The variables are those of `TerminalApp.get_theme_variable_defaults`.
KEY, NAME, TITLE, DIM, WARNING, BAD = "bold $lit", "$lit", "bold", "$faint", "$caution", "$fault"
LONGEST = 4000  # characters: more than any dialog can show
_SPELLED_OUT = {"esc": "escape"}


def plain(text: str, style: str = "", lines: bool = False) -> Content:
    """With `lines`, line breaks are kept."""
    text = printable(text if len(text) <= LONGEST else f"{text[:LONGEST]}…", lines=lines)
    return Content.styled(text, style) if style else Content(text)


def prose(text: str, style: str = "") -> Content:
    """What stands between backticks is something to type, and is lit."""
    parts = text.split("`") if text.count("`") % 2 == 0 else [text]
    return Content("").join(
        plain(part, NAME if index % 2 else style, lines=True) for index, part in enumerate(parts)
    )


def column(text: str, width: int, style: str = "") -> Content:
    """Exactly `width` cells, of which the last is a gap."""
    return plain(text, style).truncate(width - 1, ellipsis=True, pad=True) + " "


def from_the_shell(*arguments: str) -> Content:
    """A last line for a card, with the command that does the same."""
    command = shlex.join(["stepgrad", *arguments])
    return plain("\n\nFrom the shell: ", DIM, lines=True) + plain(command, NAME)


def hints(keys: Keys) -> Content:
    """Keys and what they do. A click on one presses it, unless it names several."""
    parts = []
    for key, does in keys:
        hint = Content.assemble((key, KEY), (f" {does}", DIM))
        if key.isascii():
            hint = hint.stylize(Style.from_meta({"key": _SPELLED_OUT.get(key, key)}))
        parts.append(hint)
    return Content("  ").join(parts)
