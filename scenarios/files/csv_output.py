"""Writes CSV in which no spreadsheet finds a formula, and no terminal a command.

A spreadsheet does not always split a line at its commas. Where the decimal mark is a comma, it
splits at semicolons, and it splits pasted text at tabs. It then takes our quotes for ordinary
characters, so any of those marks, or a line break, may begin a new cell in the middle of ours.
"""

import re
from collections.abc import Iterable, Sequence
from typing import Any, TextIO

from .printable import printable

_BREAKS = r";|\t\n\v\f\r\x1c-\x1f\x85\u2028\u2029"
# Spaces, quotes and invisible characters may be dropped before a cell is read.
_PADDING = rf'(?>(?:(?![{_BREAKS}])[\s"\x00-\x1f\u200b\ufeff])*)'
_NUMBER = r" *+[+-]?(?:\d[\d., ]*+|[.,]\d++)(?:[eE][+-]?\d++)?%?"
_FORMULA = rf"(?={_PADDING}[=+\-@＝＋－＠])"
_WHERE_TO_GUARD = re.compile(
    r"\A(?=[\t\r]|(?i:sep=))"  # on a first line, "sep=" tells Excel to split at something else
    rf"|\A(?!{_NUMBER}\Z){_FORMULA}"
    rf"|(?<=[{_BREAKS}])(?!{_NUMBER}[{_BREAKS}]){_FORMULA}"
)
# A line that is not split at all, such as -5,1+F(x), is a formula too. With the bracket inside
# quotes it calls nothing, and readers of CSV still get the same text.
_NEEDS_QUOTES = re.compile(rf'[,"({_BREAKS}]')
_NOT_PLAIN = re.compile(rf'[,"({_BREAKS}=+\-@＝＋－＠]')


def write_csv(rows: Iterable[Sequence[Any]], out: TextIO) -> int:
    """Text that a spreadsheet might run as a formula gets an apostrophe in front.

    It gives the number of cells that got one.
    """
    terminal, guarded = out.isatty(), 0

    # The csv module cannot be told which cells to quote, and before Python 3.13 it leaves a
    # carriage return unquoted unless the lines end with one.
    def field(cell: Any) -> str:
        nonlocal guarded
        if not isinstance(cell, str):
            return "" if cell is None else str(cell)
        if terminal:
            cell = printable(cell, lines=True)
        if not _NOT_PLAIN.search(cell):
            return cell
        cell, count = _WHERE_TO_GUARD.subn("'", cell)
        guarded += bool(count)
        return '"' + cell.replace('"', '""') + '"' if _NEEDS_QUOTES.search(cell) else cell

    for row in rows:
        out.write((",".join(map(field, row)) or '""') + "\n")  # a blank line would be no row
    return guarded
