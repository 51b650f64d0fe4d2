"""`stepgrad sweep`: trains a grid of settings, saves the runs and ranks them."""

from __future__ import annotations

import json
import re
import signal
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from typing import TYPE_CHECKING, Any

import click

from ....engine.debugger.parsing.values import read_value
from ....engine.errors import UserError
from ...source import Source, split_setting
from ..endings import Ending
from ..saving import RunSaver
from ..summaries import ranking_table
from ..telling import ask, progress_bar
from ..working import prefer_forks, say

if TYPE_CHECKING:
    from ....scenarios.sweeps.sweeps import Sweep


def sweep(
    source: Source,
    vary: Sequence[str],
    jobs: int | None,
    then_open: bool,
    save: str | None,
    as_json: bool,
) -> int:
    from ....scenarios.sweeps import sweeps

    grid = {key: _choices(values) for key, values in map(split_setting, vary)}
    if len(grid) < len(vary):
        raise UserError("--vary: a key is given twice. List all of its values in one.")
    saver = RunSaver(save, source)
    prefer_forks()
    with Ending() as ending:
        with progress_bar() as progress, redirect_stdout(sys.stderr):
            base = source.load(progress, ask)
            try:
                result, failure = sweeps.sweep(base, grid, jobs=jobs), None
            except sweeps.SweepFailed as error:
                result, failure = error.finished, error
            ending.when = "on leaving"
            if not result.ranking:
                raise failure or KeyboardInterrupt
            trainer = result.open()
        if result.interrupted:
            saver.rescue(trainer, "The sweep was cut short; some runs had finished.")
        else:
            saver.keep(trainer)
        if failure:
            raise failure
        if as_json:
            click.echo(json.dumps(_sweep_json(result), default=str))
        else:
            say(ranking_table(result))
        if result.interrupted:
            return 128 + (ending.settle() or signal.SIGINT)
    if saver.path and not as_json:
        say(f"\n`{saver.command}` opens these runs.")
    if then_open:
        from ...launch import launch

        saved = Source(str(saver.path), plugins=source.plugins, allow=source.allow)
        if saver.path and (status := launch(saved)):
            return status
    return 1 if all(standing.mean is None for standing in result.ranking) else 0


def _sweep_json(result: Sweep) -> dict[str, Any]:
    ranking = [
        vars(standing) | {"runs": [{"settings": r.settings, **r.report} for r in standing.runs]}
        for standing in result.ranking
    ]
    files = result.problem.data_cache.resources.access.names()
    return {
        "metric": result.metric,
        "interrupted": result.interrupted,
        "ranking": ranking,
        "files": files,
    }


def _choices(text: str) -> list[Any]:
    """`a,b`, `[4],[8,8]` or `1..5`."""
    if span := re.fullmatch(r"(\d{1,18})\.\.(\d{1,18})", text.strip()):
        values: Any = range(int(span[1]), int(span[2]) + 1)
    else:
        values = read_value(f"[{text}]")
        if not isinstance(values, list):  # bare words beside lists
            values = [read_value(item) for item in re.split(r",(?![^\[]*\])", text)]
    if not values:
        raise UserError(f"--vary: {text!r} gives no values. Write them as in train.rate=0.1,0.3.")
    return values
