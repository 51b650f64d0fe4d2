"""`stepgrad train`: one model, or one for each fold."""

from __future__ import annotations

import json
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import click

from ....engine.errors import UserError
from ....scenarios.trainer import Trainer
from ...source import Source
from ..endings import Ending
from ..saving import RunSaver
from ..summaries import findings_text, summary
from ..telling import ask, tell
from ..working import prefer_forks, say, working


def train(
    source: Source, commands: Sequence[str], folds: int | None, save: str | None, as_json: bool
) -> int:
    # What can be refused is refused before the training, rather than after it.
    for command in commands:
        from ....engine.debugger.commands import parse

        parse(command)
    saver = RunSaver(save, source) if save else None
    with working() as progress:
        trainer = source.load(progress, ask, search=not folds)  # Each fold has its own search.
        if folds:
            from ....scenarios.sweeps.sweeps import cross_validate

            prefer_forks()
            output, report = [], cross_validate(trainer, folds)
        else:
            output, report = _train_and_keep(trainer, commands, saver, exact=as_json)
    if as_json:
        click.echo(json.dumps(report | {"output": output}))
    else:
        say("\n".join([*output, "", summary(report, trainer)]).lstrip("\n"))
        if report["findings"]:
            say("\n" + findings_text(trainer, report))
        if commands and not folds and trainer.step == 0 < trainer.debugger.timeline.end:
            say(
                "This is the untrained model, since --do takes the place of training. "
                "To train first, begin with --do continue."
            )
        if save:
            say(f"Saved {save}.")
    return _status(report)


def predict_out_of_fold(source: Source, folds: int, probabilities: bool) -> int:
    """The predictions go to stdout, and so the report goes to stderr."""
    from ....scenarios.exports.exporting import require_probabilities
    from ....scenarios.files.csv_output import write_csv
    from ....scenarios.sweeps.out_of_fold import cross_predict, out_of_fold_rows

    with working() as progress:
        trainer = source.load(progress, ask, search=False)  # Each fold has its own search.
        if probabilities:
            require_probabilities(trainer.debugger.learner)
        prefer_forks()
        found = cross_predict(trainer, folds)
    write_csv(out_of_fold_rows(trainer.debugger.learner, found, probabilities), sys.stdout)
    say(summary(found.report, trainer), err=True)
    return _status(found.report)


def _status(report: dict[str, Any]) -> int:
    if report["diverged"]:
        tell(report["diverged"])
    return 1 if report["diverged"] else 0


def _train_and_keep(
    trainer: Trainer, commands: Sequence[str], saver: RunSaver | None, exact: bool
) -> tuple[list[str], dict[str, Any]]:
    """What the commands printed, and the report. However it ends, the run is saved first."""
    resources, output = trainer.problem.data_cache.resources, []
    show_progress = resources.on_progress

    def between_updates(what: str, done: int, total: int) -> None:
        ending.check()
        if show_progress:
            show_progress(what, done, total)

    with Ending() as ending:
        try:
            ending.when, resources.on_progress = "at a check", between_updates
            for command in commands:
                ending.check()
                output += filter(None, [_do(trainer, command, exact)])
            if not commands:
                timeline = trainer.debugger.timeline
                timeline.checkpoints.keep_few(timeline.end)
                trainer.train()
        except BaseException:
            ending.when, resources.on_progress = "on leaving", None
            with suppress(OSError):  # After a hang-up, there is no terminal to write to.
                for printed in output:  # It may show why a later command has failed.
                    say(printed, err=True)
            if saver:
                saver.rescue(trainer, f"Stopped at step {trainer.step}.")
            raise
        ending.when, resources.on_progress = "on leaving", None
        if saver:
            saver.keep(trainer)
    return output, trainer.report()


def _do(trainer: Trainer, command: str, exact: bool) -> str:
    try:
        return trainer.do(command, exact)
    except UserError as error:
        raise UserError(f"--do {command[:60]!r}: {error}") from None
