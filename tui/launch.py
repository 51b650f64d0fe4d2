"""Opens the UI: starts the worker, runs the app, and sees that the run is saved afterwards."""

from __future__ import annotations

import copy
import gc
import os
import shlex
import signal
import sys
from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

from ..engine.errors import UserError
from . import collector
from .drawing.text import printable
from .source import Source
from .worker.link import FORKS, Link

if TYPE_CHECKING:
    from ..scenarios.trainer import Trainer

SIGNALLED = 128  # an exit status above this names a signal


class Outcome(NamedTuple):
    status: int
    messages: list[str]


def launch(
    source: Source,
    theme: Any = None,
    ascii: bool | None = None,
    fps: float | None = None,
    plain_driver: bool = False,
) -> int:
    """Open the UI, and give its exit status. Benchmarks ask for Textual's `plain_driver`."""
    if source.name == "-":
        raise UserError("Standard input is for commands with no UI. Name a file to open.")
    if signal.getsignal(signal.SIGINT) == signal.SIG_DFL:
        # `cli.main` let Ctrl+C end the process outright. From now on there is work to save first.
        signal.signal(signal.SIGINT, signal.default_int_handler)
    name = shlex.quote(source.name or "SOURCE")
    _require_terminal(f"To train with no screen, run `stepgrad train {name}`.")
    with collector.lasting_objects():
        if source.name and FORKS:
            # Both processes need the debugger's modules, so they are imported before the fork.
            import_module("..engine.debugger.debugger", __package__)
    outcome = _run(Link(source), source, theme, ascii, fps, plain_driver)
    _print(outcome.messages)
    return outcome.status


def open_ui(trainer: Trainer, theme: str | None = None) -> None:
    """Open the UI on a copy of a trainer's runs. What is done there is saved for `resume`.

    It raises UserError if the UI fails or the work cannot be saved. Ctrl+C raises
    KeyboardInterrupt, and SIGTERM or a hang-up SystemExit.
    """
    _require_terminal("Without one, `Trainer.do` takes the same commands.")
    source, resources = Source(trainer.problem.name), trainer.problem.data_cache.resources
    # A worker in a thread replaces these callbacks with its own, so they are restored afterwards.
    hooks = resources.on_progress, trainer.access.ask
    try:
        status, messages = _run(Link(source, trainer=_copy_of(trainer)), source, theme)
    finally:
        resources.on_progress, trainer.access.ask = hooks
        gc.unfreeze()
    if 0 < status < SIGNALLED:
        raise UserError("\n".join(messages) or "The UI ended before its work was saved.")
    _print(messages)
    if status == SIGNALLED + signal.SIGINT:
        raise KeyboardInterrupt
    if status:
        raise SystemExit(status)


def _copy_of(trainer: Trainer) -> Trainer:
    """A trainer with its own runs and cursor. Rows and features never change, and are shared."""
    from ..engine.debugger.debugger import Breakpoint, Debugger
    from ..engine.debugger.runs import Run

    old, other = trainer.debugger, copy.copy(trainer)
    runs = [Run(run.setup, run.note, copy.deepcopy(run.memo())) for run in old.runs]
    other.debugger = debugger = Debugger(runs, old.current)
    debugger.breakpoints = [Breakpoint(known.number, known.text) for known in old.breakpoints]
    debugger.switch(debugger.run)
    debugger.display, debugger.reviews = old.display, copy.deepcopy(old.reviews)
    return other


def _require_terminal(cure: str) -> None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()) or os.environ.get("TERM") == "dumb":
        raise UserError(
            f"The trainer needs a terminal that can draw. Over SSH, connect with `ssh -t`.\n{cure}"
        )


def _run(
    link: Link,
    source: Source,
    theme: Any = None,
    ascii: bool | None = None,
    fps: float | None = None,
    plain_driver: bool = False,
) -> Outcome:
    opened = False
    try:
        with collector.lasting_objects():
            from .app import TrainerApp
            from .terminal.appearance import detect

        app = TrainerApp(
            link, source, detect(os.environ, theme=theme, ascii=ascii), fps, plain_driver
        )
        try:
            app.run()
        finally:
            opened = app.controller.has_opened
    finally:
        last = link.close(wait=opened)
    trace = next((fault.trace for fault in app.controller.faults.values() if fault.trace), "")
    if failure := app.controller.failure:
        raise UserError(f"{failure}\n{trace}".rstrip())
    if app.fault:
        trace = f"The screen failed, which is a fault in stepgrad.\n{app.fault}"
    elif trace:
        trace = f"Something failed along the way, which is a fault in stepgrad.\n{trace}"
    return Outcome(app.return_code or last.status, list(filter(None, (trace, last.message))))


def _print(messages: list[str]) -> None:
    for message in messages:
        with suppress(OSError):  # the terminal may have gone
            print(f"stepgrad: {printable(message, lines=True)}", file=sys.stderr, flush=True)
