"""The commands that print their result, and never load the UI."""

from __future__ import annotations

import json
import re
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..engine.debugger.typed import read_value
from ..engine.errors import UserError
from ..scenarios import exporting, runfile
from ..scenarios.access import Access, Question
from ..scenarios.csv_output import write_csv
from ..scenarios.files import located
from ..scenarios.opening import open_problem
from ..scenarios.predicting import load_model
from ..scenarios.supplies import Progress, Supplier
from ..scenarios.trainer import Trainer
from ..scenarios.writer import RUN, WEIGHTS, Writer
from .source import Source, split_setting
from .summaries import files_read, ranking_table, summary
from .text import printable

if TYPE_CHECKING:
    from ..scenarios.sweeps import Sweep


@contextmanager
def progress_bar() -> Iterator[Progress | None]:
    """On stderr if that is a terminal, and only for work that takes a while."""
    if not sys.stderr.isatty():
        yield None
        return
    due, shown = time.monotonic() + 0.3, ""

    def show(what: str, done: int, total: int) -> None:
        nonlocal due, shown
        label, _, credit = what.partition(". ")
        if credit and what != shown:
            click.echo(f"\r\x1b[K{credit}", err=True)
        elif time.monotonic() < due:
            return
        due, shown, share = time.monotonic() + 0.1, what, min(done / max(total, 1), 1)
        bar = f"[{'#' * int(share * 24):.<24}] {share:4.0%}"
        click.echo(f"\r\x1b[K{printable(label)[:40]} {bar}", err=True, nl=False)

    try:
        yield show
    finally:
        if shown:
            click.echo("\r\x1b[K", err=True, nl=False)


def _say(text: str) -> None:
    click.echo(printable(text, lines=True))


def _ask(question: Question) -> bool:
    if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        return False
    click.echo(f"\r\x1b[K{printable(question.text)} Let it? [y/N] ", err=True, nl=False)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


@contextmanager
def _working() -> Iterator[Progress | None]:
    """Whatever a plugin prints goes to stderr, so that stdout holds the result alone."""
    with progress_bar() as progress, redirect_stdout(sys.stderr):
        yield progress


def show(source: Source) -> None:
    from ..scenarios.writing import scenario_text

    with _working() as progress:
        supplier = Supplier(Path.cwd(), source.functions(), progress, access=Access(ask=_ask))
        supplier.access.allow(source.allow)
        text = scenario_text(open_problem(source.name, source.target, source.changes(), supplier))
    text = text.rstrip("\n")
    click.echo(printable(text, lines=True) if sys.stdout.isatty() else text)


def train(
    source: Source, commands: Sequence[str], folds: int | None, save: str | None, as_json: bool
) -> int:
    # What can be refused is refused before the training, rather than after it.
    for command in commands:
        from ..engine.debugger.commands import parse

        parse(command)
    if save:
        Writer().check(located(save), RUN)
    with _working() as progress:
        trainer = source.load(progress, _ask)
        output = [said for command in commands if (said := _do(trainer, command))]
        if folds:
            from ..scenarios.sweeps import cross_validate

            report = cross_validate(trainer, folds)
        else:
            report = (trainer if commands else trainer.train()).report()
        if save:
            trainer.save(save)
    if as_json:
        click.echo(json.dumps(report | {"output": output}))
    else:
        _say("\n".join([*output, "", summary(report, trainer)]).lstrip("\n"))
        if save:
            _say(f"Saved {save}.")
    if report["diverged"]:
        click.echo(f"stepgrad: {printable(report['diverged'])}", err=True)
    return 1 if report["diverged"] else 0


def _do(trainer: Trainer, command: str) -> str:
    try:
        return trainer.do(command)
    except UserError as error:
        raise UserError(f"--do {command[:60]!r}: {error}") from None


def check(source: Source) -> int:
    from ..scenarios.replay import check_run, check_scenario

    with _working() as progress:
        trainer = source.load(progress, _ask)
        saved = runfile.is_run_file(source.name) and not trainer.notice
        verdict = check_run(trainer.debugger.run) if saved else check_scenario(trainer.debugger)
    lines = filter(None, [trainer.notice, *verdict.lines])
    if read := files_read(trainer.access.names()):
        click.echo(printable(read), err=True)
    _say("\n".join(f"{trainer.problem.name}: {line}" for line in lines))
    return 0 if verdict.passed else 1


def predict(source: Source, file: str) -> None:
    with _working():
        model = load_model(source.name or "", source.functions(), source.changes())
        table = model.read(file)
        found = model.predict(table)
    write_csv(exporting.predicted_rows(table, found), sys.stdout)


def export(source: Source, metrics: bool, predictions: bool, npz: str | None) -> None:
    path = Path(source.name or "")
    if source.settings and not predictions:
        raise UserError("--set says where the training data is, which only --predictions needs.")
    if npz:
        Writer().check(located(npz), WEIGHTS)
    with _working() as progress:
        if metrics:
            rows = exporting.metric_rows(runfile.read(path).records())
        elif predictions:
            if not runfile.is_run_file(path):
                runfile.read(path)  # it says what is wrong
            trainer = source.load(progress, _ask)
            if trainer.notice:
                raise UserError("With that --set, the saved weights do not fit. Leave it out.")
            debugger = trainer.debugger
            rows = exporting.example_rows(debugger.learner, debugger.state)
        else:
            model = load_model(path, source.functions())
            if npz:
                content = exporting.npz_bytes(model.learner, model.state)
                return Writer().write(located(npz), WEIGHTS, content)
            rows = exporting.weight_rows(model.learner, model.state)
    write_csv(rows, sys.stdout)


def sweep(
    source: Source,
    vary: Sequence[str],
    jobs: int | None,
    then_open: bool,
    save: str | None,
    as_json: bool,
) -> int:
    from ..scenarios import sweeps

    grid = {key: _choices(values) for key, values in map(split_setting, vary)}
    if len(grid) < len(vary):
        raise UserError("--vary: a key is given twice. List all of its values in one.")
    if save:
        Writer().check(located(save), RUN)
    with _working() as progress:
        result = sweeps.sweep(source.load(progress, _ask), grid, jobs=jobs)
        if not result.ranking:
            raise KeyboardInterrupt
        trainer = result.open()
    if as_json:
        click.echo(json.dumps(_sweep_json(result), default=str))
    else:
        _say(ranking_table(result))
    hint = _keep(trainer, save)
    if not as_json:
        _say(f"\nInterrupted; these had finished. {hint}" if result.interrupted else f"\n{hint}")
    if result.interrupted:
        return 130
    if then_open:
        from .launch import open_ui

        open_ui(trainer)
    return 1 if all(standing.mean is None for standing in result.ranking) else 0


def _sweep_json(result: Sweep) -> dict[str, Any]:
    ranking = [
        vars(standing) | {"runs": [{"settings": r.settings, **r.report} for r in standing.runs]}
        for standing in result.ranking
    ]
    files = result.problem.workshop.supplier.access.names()
    return {
        "metric": result.metric,
        "interrupted": result.interrupted,
        "ranking": ranking,
        "files": files,
    }


def _keep(trainer: Trainer, save: str | None) -> str:
    """Save a sweep's runs, and say how to open them."""
    from ..scenarios.autosave import Autosave

    if save:
        trainer.save(save)
        return f"`stepgrad {save}` opens these runs."
    try:
        Autosave().write(trainer)
    except UserError as error:
        return f"The runs were not saved. {error}"
    return "`stepgrad resume` opens these runs."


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
