"""What every command with no UI shares: how it works, and how it prints its result."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout

import click

from ...scenarios.resources.loader import Progress
from .. import collector
from ..drawing.text import printable
from .endings import Ending
from .telling import progress_bar


def say(text: str, err: bool = False) -> None:
    click.echo(printable(text, lines=True), err=err)


def put(text: str) -> None:
    """A file or a pipe gets the text just as it is. Only a terminal could be steered by it."""
    click.echo(printable(text, lines=True) if sys.stdout.isatty() else text)


@contextmanager
def working() -> Iterator[Progress | None]:
    """Whatever a plugin prints goes to stderr, so that stdout holds the result alone."""
    collector.resume()
    with Ending(), progress_bar() as progress, redirect_stdout(sys.stderr):
        yield progress


def prefer_forks() -> None:
    """A fork starts with the features made, and is safe here, where there are no other threads."""
    if sys.platform == "linux":
        import multiprocessing

        multiprocessing.set_start_method("fork", force=True)
