"""Fills the blanks of a lesson's text from the run."""

import re

from ..debugger import Debugger
from ..parsing.values import show_value
from ..quantities.lookup import quantity

# A blank is written as {train.accuracy:%}, {x1->h1:.2f} or {x1->h1:+.2f}. {{ and }} are braces.
_BLANK = re.compile(r"\{\{|\}\}|\{([^{}]+?)(?::(%|\+?\.\d[f%]|,))?\}")


def filled(debugger: Debugger, text: str) -> str:
    return _BLANK.sub(lambda blank: _fill(debugger, blank), text)


def quoted(text: str) -> list[str]:
    """The names of the values that a text shows."""
    return [blank[1] for blank in _BLANK.finditer(text) if blank[1]]


def _fill(debugger: Debugger, blank: re.Match[str]) -> str:
    if not blank[1]:
        return blank[0][0]
    value = quantity(debugger.run, blank[1]).read(debugger.state)
    if not blank[2] or not isinstance(value, int | float):
        return show_value(value, 3, commas=True)
    return format(value, ".0%" if blank[2] == "%" else blank[2])
