"""Tables as plain text, for reports and for commands that have no pane to answer in."""

from collections.abc import Sequence
from unicodedata import combining, east_asian_width

LONGEST_NAME = 28  # columns


def aligned(table: Sequence[Sequence[str]], names: int = 1) -> str:
    """The first columns, which hold `names`, go to the left, and the others to the right."""
    widths = [max(map(_width, column)) for column in zip(*table, strict=True)]

    def padded(index: int, text: str) -> str:
        spaces = " " * (widths[index] - _width(text))
        return text + spaces if index < names else spaces + text

    return "\n".join("  ".join(map(padded, range(len(row)), row)).rstrip() for row in table)


def indented(table: Sequence[Sequence[str]]) -> list[str]:
    """Lines to go under a heading. Two spaces or more part the cells, for a program to split at."""
    return [f"  {line}" for line in aligned(table, len(table[0])).split("\n")] if table else []


def short_name(name: str) -> str:
    """A user's name for something, on one line and short enough to stand beside figures."""
    name = " ".join(name[: 4 * LONGEST_NAME].split())
    if _width(name) <= LONGEST_NAME:
        return name
    while _width(name) >= LONGEST_NAME:
        name = name[:-1]
    return f"{name}…"


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(0 if combining(c) else 2 if east_asian_width(c) in "WF" else 1 for c in text)
