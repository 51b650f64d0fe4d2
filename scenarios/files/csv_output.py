"""Writes CSV in which no spreadsheet finds a formula, and no terminal a command.

A spreadsheet does not always split a line at its commas. Where the decimal mark is a comma, it
splits at semicolons, and it splits pasted text at tabs. It then takes our quotes for ordinary
characters, so any of those marks, or a line break, may begin a new cell in the middle of ours.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any, TextIO

import msgspec

from .printable import printable

_BREAKS = r";|\t\n\v\f\r\x1c-\x1f\x85\u2028\u2029"
# Spaces, quotes and invisible characters may be dropped before a cell is read.
_PADDING = rf'(?>(?:(?![{_BREAKS}])[\s"\x00-\x1f\u200b\ufeff])*)'
_NUMBER = r" *+[+-]?(?:\d[\d., ]*+|[.,]\d++)(?:[eE][+-]?\d++)?%?"
_FORMULA = rf"(?={_PADDING}[=+\-@＝＋－＠])"
# On a first line, "sep=" tells Excel to split at something else.
_RISKY_START = re.compile(rf"[\t\r]|(?i:sep=)|(?!{_NUMBER}\Z){_FORMULA}")
_RISKY_BREAK = re.compile(rf"[{_BREAKS}](?!{_NUMBER}[{_BREAKS}]){_FORMULA}")
_BREAK = re.compile(f"[{_BREAKS}]")
_DECIMALS = re.compile(r"(?>(?:(?>-?\d++(?:\.\d++)?)?,)*)", re.ASCII)  # each followed by a comma
_BATCH = 256  # rows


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
        if cell.isalnum():
            return cell
        if terminal:
            cell = printable(cell, lines=True)
        # Most cells have no break, and these tests show that much sooner than a pattern can.
        may_break = ";" in cell or "|" in cell or not cell.isprintable()
        start = "'" if _RISKY_START.match(cell) else ""
        cell, count = _RISKY_BREAK.subn(r"\g<0>'", cell) if may_break else (cell, 0)
        guarded += bool(start or count)
        # A line that is not split at all, such as -5,1+F(x), is a formula too. With the bracket
        # inside quotes it calls nothing, and readers of CSV still get the same text.
        if "," in cell or '"' in cell or "(" in cell or (may_break and _BREAK.search(cell)):
            return '"' + start + cell.replace('"', '""') + '"'
        return start + cell

    def fields(cells: tuple[Any, ...]) -> Iterable[str]:
        """A column's cells. Those that are all plain words, or all numbers, are done at once."""
        kinds = set(map(type, cells))
        if kinds == {str} and cells[0].isalnum() and "".join(cells).isalnum():
            return cells
        if kinds == {str} and _DECIMALS.fullmatch(f"{cells[0]},"):
            listed = ",".join([*cells, ""])
            if listed.count(",") == len(cells) and _DECIMALS.fullmatch(listed):
                return cells
        if kinds == {float}:
            # This is five times as quick as `str`, and differs only in exponents, inf and nan.
            listed = msgspec.json.encode(cells).decode()[1:-1]
            if not any(mark in listed for mark in ("e", "null", "0.0000")):
                return listed.split(",")
        return map(field, cells)

    rows = iter(rows)
    while batch := list(islice(rows, _BATCH)):
        if len(set(map(len, batch))) == 1 and len(batch[0]) > 1:
            lines = map(",".join, zip(*map(fields, zip(*batch, strict=True)), strict=True))
        else:  # A blank line would be no row.
            lines = (",".join(map(field, row)) or '""' for row in batch)
        out.write("\n".join([*lines, ""]))
    return guarded
