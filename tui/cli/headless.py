"""`train`, `show` and `replay --check`, and what every command with no UI shares."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout, suppress
from pathlib import Path
from typing import Any

import click

from ...engine.errors import UserError
from ...scenarios import exporting
from ...scenarios.files.access import Access
from ...scenarios.files.csv_output import write_csv
from ...scenarios.opening import open_problem
from ...scenarios.resources.loader import Progress, ResourceLoader
from ...scenarios.runs import runfile
from ...scenarios.trainer import Trainer
from .. import collector
from ..drawing.text import printable
from ..source import Source
from .endings import Ending
from .findings import findings_text
from .keeping import Keeper
from .summaries import files_read, summary
from .telling import ask, progress_bar, tell


def say(text: str) -> None:
    click.echo(printable(text, lines=True))


@contextmanager
def working() -> Iterator[Progress | None]:
    """Whatever a plugin prints goes to stderr, so that stdout holds the result alone."""
    collector.resume()
    with Ending(), progress_bar() as progress, redirect_stdout(sys.stderr):
        yield progress


def show(source: Source) -> None:
    from ...scenarios.format.writing import scenario_text

    with working() as progress:
        resources = ResourceLoader(Path.cwd(), source.functions(), progress, access=Access(ask=ask))
        resources.access.allow(source.allow)
        text = scenario_text(open_problem(source.name, source.target, source.changes(), resources))
    text = text.rstrip("\n")
    click.echo(printable(text, lines=True) if sys.stdout.isatty() else text)


def train(
    source: Source, commands: Sequence[str], folds: int | None, save: str | None, as_json: bool
) -> int:
    # What can be refused is refused before the training, rather than after it.
    for command in commands:
        from ...engine.debugger.commands import parse

        parse(command)
    keeper = Keeper(save, source) if save else None
    with working() as progress:
        trainer = source.load(progress, ask, search=not folds)  # Each fold has its own search.
        if folds:
            from ...scenarios.sweeps.sweeps import cross_validate

            prefer_forks()
            output, report = [], cross_validate(trainer, folds)
        else:
            output, report = _train_and_keep(trainer, commands, keeper, exact=as_json)
    if as_json:
        click.echo(json.dumps(report | {"output": output}))
    else:
        say("\n".join([*output, "", summary(report, trainer)]).lstrip("\n"))
        if report["findings"]:
            say("\n" + findings_text(trainer, report))
        if save:
            say(f"Saved {save}.")
    if report["diverged"]:
        tell(report["diverged"])
    return 1 if report["diverged"] else 0


def predict_out_of_fold(source: Source, folds: int, probabilities: bool) -> int:
    """The predictions go to stdout, and so the report goes to stderr."""
    from ...scenarios.sweeps.out_of_fold import cross_predict, out_of_fold_rows

    with working() as progress:
        trainer = source.load(progress, ask, search=False)  # Each fold has its own search.
        if probabilities:
            exporting.require_probabilities(trainer.debugger.learner)
        prefer_forks()
        found = cross_predict(trainer, folds)
    write_csv(out_of_fold_rows(trainer.debugger.learner, found, probabilities), sys.stdout)
    click.echo(printable(summary(found.report, trainer), lines=True), err=True)
    if found.report["diverged"]:
        tell(found.report["diverged"])
    return 1 if found.report["diverged"] else 0


def _train_and_keep(
    trainer: Trainer, commands: Sequence[str], keeper: Keeper | None, exact: bool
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
                    click.echo(printable(printed, lines=True), err=True)
            if keeper:
                keeper.rescue(trainer, f"Stopped at step {trainer.step}.")
            raise
        ending.when, resources.on_progress = "on leaving", None
        if keeper:
            keeper.keep(trainer)
    return output, trainer.report()


def prefer_forks() -> None:
    """A fork starts with the features made, and is safe here, where there are no other threads."""
    if sys.platform == "linux":
        import multiprocessing

        multiprocessing.set_start_method("fork", force=True)


def _do(trainer: Trainer, command: str, exact: bool) -> str:
    try:
        return trainer.do(command, exact)
    except UserError as error:
        raise UserError(f"--do {command[:60]!r}: {error}") from None


def check(source: Source) -> int:
    from ...scenarios.runs.replay import check_run, check_scenario

    with working() as progress:
        trainer = source.load(progress, ask)
        saved = runfile.is_run_file(source.name) and not trainer.notice
        verdict = check_run(trainer.debugger.run) if saved else check_scenario(trainer.debugger)
    lines = filter(None, [trainer.notice, *verdict.lines])
    if read := files_read(trainer.access.names()):
        tell(read, prefix="")
    say("\n".join(f"{trainer.problem.name}: {line}" for line in lines))
    return 0 if verdict.passed else 1
