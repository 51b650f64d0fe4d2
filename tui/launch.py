"""Opens the UI: starts the worker, runs the app, and sees that the run is saved afterwards."""

from __future__ import annotations

import os
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..engine.errors import UserError
from .source import Source
from .text import printable
from .worker.link import Link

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
    link, app = Link(source), None
    try:
        from .app import TrainerApp
        from .terminal.look import detect

        app = TrainerApp(
            link, source, detect(os.environ, theme=theme, ascii=ascii), fps, plain_driver
        )
        app.run()
    finally:
        last = link.close(wait=bool(app and app.has_opened))
    if app.failure:
        raise UserError(app.failure)
    if last.message:
        with suppress(OSError):  # the terminal may have gone
            print(f"stepgrad: {printable(last.message, lines=True)}", file=sys.stderr, flush=True)
    return 1 if last.status else app.return_code or 0


def open_ui(trainer: Trainer, theme: str | None = None) -> None:
    """Open the UI on a copy of a trainer's runs. What is done there is saved for `resume`."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "opened.run.json"
        trainer.save(path)
        functions = dict(trainer.problem.workshop.supplier.functions)
        launch(Source(str(path), given=functions), theme)
