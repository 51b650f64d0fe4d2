"""Opens the UI: starts the worker, runs the app, and sees that the run is saved afterwards."""

from __future__ import annotations

import gc
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..engine.errors import UserError
from .source import Source
from .text import printable
from .worker.link import FORKS, Link

if TYPE_CHECKING:
    from ..scenarios.trainer import Trainer


def launch(
    source: Source,
    theme: Any = None,
    ascii: bool | None = None,
    fps: float | None = None,
    plain_driver: bool = False,
) -> int:
    """Gives the exit status. `plain_driver` is Textual's own, for comparison."""
    if not (sys.stdin.isatty() and sys.stdout.isatty()) or os.environ.get("TERM") == "dumb":
        raise UserError(
            "The trainer needs a terminal that can draw. Over SSH, connect with `ssh -t`.\n"
            f"To train with no screen, run `stepgrad train {source.name or 'SOURCE'}`."
        )
    if source.name and FORKS:  # Both processes need these, and a fork gets them for nothing.
        with _lasting_objects():
            import_module("..engine.debugger.debugger", __package__)
    link, opened = Link(source), False
    try:
        with _lasting_objects():
            from .app import TrainerApp
            from .terminal.look import detect

        app = TrainerApp(
            link, source, detect(os.environ, theme=theme, ascii=ascii), fps, plain_driver
        )
        try:
            app.run()
        finally:
            opened = app.has_opened
    finally:
        last = link.close(wait=opened)
    if app.failure:
        raise UserError(app.failure)
    crash = app.fault and f"The screen failed, which is a fault in stepgrad.\n{app.fault}"
    for message in filter(None, (crash, last.message)):
        with suppress(OSError):  # the terminal may have gone
            print(f"stepgrad: {printable(message, lines=True)}", file=sys.stderr, flush=True)
    return app.return_code or last.status


def open_ui(trainer: Trainer, theme: str | None = None) -> None:
    """Open the UI on a copy of a trainer's runs. What is done there is saved for `resume`."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "opened.run.json"
        trainer.save(path)
        functions = dict(trainer.problem.workshop.supplier.functions)
        try:
            launch(Source(str(path), given=functions), theme)
        finally:
            gc.unfreeze()


@contextmanager
def _lasting_objects() -> Iterator[None]:
    """Hide what is made here from the collector, whose walk through it would stall a key 50 ms."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
