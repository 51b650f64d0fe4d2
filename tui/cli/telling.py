"""What commands with no UI say on stderr: messages, progress and questions.

The terminal may have gone, and that must not end the work.
"""

from __future__ import annotations

import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

import click

from ..drawing.text import printable

if TYPE_CHECKING:
    from ...scenarios.files.access import Question
    from ...scenarios.resources.loader import Progress

_bar_is_shown = False


def tell(message: str, prefix: str = "stepgrad: ") -> None:
    shortened = re.sub(r"(\S{1000})\S+", r"\1...", message)  # a huge word that was echoed
    _write(f"{prefix}{printable(shortened, lines=True)}\n")


def ask(question: Question) -> bool:
    if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        return False
    _write(f"{printable(question.text)} Let it? [y/N] ")
    return sys.stdin.readline().strip().lower() in ("y", "yes")


@contextmanager
def progress_bar() -> Iterator[Progress | None]:
    """The bar appears only on a terminal, and only for work that takes a while."""
    if not sys.stderr.isatty():
        yield None
        return
    due, shown = time.monotonic() + 0.3, ""

    def show(what: str, done: int, total: int) -> None:
        nonlocal due, shown
        label, _, credit = printable(what).partition(". ")
        if credit and what != shown:
            _write(f"{credit}\n")
        elif time.monotonic() < due:
            return
        due, shown, share = time.monotonic() + 0.1, what, min(done / max(total, 1), 1)
        _write(f"{label[:40]} [{'#' * int(share * 24):.<24}] {share:4.0%}", is_bar=True)

    try:
        yield show
    finally:
        _write("")


def _write(text: str, is_bar: bool = False) -> None:
    """Erase the progress bar, if it is shown, and write the text where it was."""
    global _bar_is_shown
    text, _bar_is_shown = "\r\x1b[K" * _bar_is_shown + text, is_bar
    with suppress(OSError):
        click.echo(text, err=True, nl=False)
