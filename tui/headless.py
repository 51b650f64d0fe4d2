"""The commands that print their result, and never load the UI."""

from __future__ import annotations

import json
import re
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from ..engine.debugger.typed import read_value, show_value
from ..engine.errors import UserError
from ..scenarios import exporting, runfile
from ..scenarios.files import write_whole
from ..scenarios.predicting import load_model
from ..scenarios.supplies import Progress, Supplier
from ..scenarios.trainer import is_run_file, open_problem
from .source import Source, split_setting
from .text import metric, printable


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


def show(source: Source) -> None:
    from ..scenarios.writing import scenario_text

    with progress_bar() as progress:
        supplier = Supplier(Path.cwd(), source.functions(), progress)
        text = scenario_text(open_problem(source.name, source.target, source.changes(), supplier))
    _say(text.rstrip("\n"))


def train(
    source: Source, commands: Sequence[str], folds: int | None, save: str | None, as_json: bool
) -> int:
    from ..engine.debugger.commands import parse

    for command in commands:
        parse(command)
    _check_destination(save)
    with progress_bar() as progress:
        trainer = source.load(progress)
        output = [said for command in commands if (said := trainer.do(command))]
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
        _say("\n".join([*output, *_summary(report, trainer), *[f"Saved {save}."] * bool(save)]))
    if report["diverged"]:
        click.echo(f"stepgrad: {printable(report['diverged'])}", err=True)
    return 1 if report["diverged"] else 0


def _check_destination(save: str | None) -> None:
    """Before the training, rather than after it."""
    if save and Path(save).is_file() and Path(save).stat().st_size and not is_run_file(save):
        raise UserError(f"{save} exists, and is not a run file. Choose another name for --save.")
    if save and (Path(save).is_dir() or not Path(save).absolute().parent.is_dir()):
        raise UserError(f"Cannot write {save}: give a file's name, in a folder that exists.")


def _summary(report: dict[str, Any], trainer: Any) -> list[str]:
    timeline, classes = trainer.debugger.timeline, report["classes"]
    where = f"step {report['step']} of {timeline.planned_end}, epoch {report['epoch']}"
    if "folds" in report:
        where = f"means of {len(report['folds'])} folds"
    elif report["step"] == timeline.history.best() and report["step"] < timeline.frontier:
        where += " (the best on validation rows)"
    lines = [
        f"{report['scenario']}: {timeline.learner.description}, {where}, "
        f"{report['train_seconds']:.2f} s",
        f"{report['features']:,} features, {report['parameters']:,} parameters",
    ]
    if classes:
        lines[-1] += (
            f"; {classes[1]} is +1 and {classes[0]} is -1"
            if len(classes) == 2
            else f"; {len(classes)} classes"
        )
    names = [name for name in report["train"] if name != "rows"]
    table = [["", "rows", *names]] + [
        [split, f"{found['rows']:,}", *(metric(name, found[name]) for name in names)]
        for split in ("train", "validation", "test")
        if (found := report[split])
    ]
    scenario = trainer.problem.scenario
    remarks = [scenario.description, *report["notes"], trainer.problem.credit]
    return [*lines, "", *_aligned(table), "", *filter(None, remarks)][
        : None if any(remarks) else -1
    ]


def _aligned(table: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return [
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in table
    ]


def check(source: Source) -> int:
    from ..scenarios.replay import check_run, check_scenario

    with progress_bar() as progress:
        trainer = source.load(progress)
        saved = is_run_file(source.name) and not source.settings
        verdict = check_run(trainer.debugger.run) if saved else check_scenario(trainer.debugger)
    _say("\n".join(f"{trainer.problem.name}: {line}" for line in verdict.lines))
    return 0 if verdict.passed else 1


def predict(source: Source, file: str) -> None:
    model = load_model(source.name or "", source.functions(), source.changes())
    table = model.read(file)
    exporting.write_csv(exporting.predicted_rows(table, model.predict(table)), sys.stdout)


def export(source: Source, metrics: bool, predictions: bool, npz: str | None) -> None:
    path = Path(source.name or "")
    if metrics:
        memo = runfile.read(path).run.memo()
        exporting.write_csv(exporting.metric_rows(memo.records, memo.state.step), sys.stdout)
        return
    model = load_model(path, source.functions())
    if predictions:
        debugger = source.load().debugger
        exporting.write_csv(exporting.example_rows(debugger.learner, debugger.state), sys.stdout)
    elif npz:
        if Path(npz).is_file() and not npz.endswith(".npz"):
            raise UserError(f"{npz} exists, and is not an .npz file. Choose another name.")
        write_whole(Path(npz), exporting.npz_bytes(model.learner, model.state))
    else:
        exporting.write_csv(exporting.weight_rows(model.learner, model.state), sys.stdout)


def sweep(
    source: Source,
    vary: Sequence[str],
    jobs: int | None,
    then_open: bool,
    save: str | None,
    as_json: bool,
) -> int:
    from ..scenarios import sweeps
    from ..scenarios.autosave import Autosave

    grid = {key: _choices(values) for key, values in map(split_setting, vary)}
    _check_destination(save)
    with progress_bar() as progress:
        result = sweeps.sweep(source.load(progress), grid, jobs=jobs)
    if not result.ranking:
        raise KeyboardInterrupt
    if as_json:
        ranking = [
            {
                **vars(standing),
                "runs": [{"settings": r.settings, **r.report} for r in standing.runs],
            }
            for standing in result.ranking
        ]
        found = {"metric": result.metric, "interrupted": result.interrupted, "ranking": ranking}
        click.echo(json.dumps(found, default=str))
    else:
        _say("\n".join(_ranking_table(result)))
    trainer = result.open()
    try:
        trainer.save(save) if save else Autosave().write(trainer)
        hint = f"`stepgrad {save or 'resume'}` opens these runs."
    except UserError as error:
        if save:
            raise
        hint = f"The runs were not saved. {error}"
    if not as_json:
        _say(f"\n{'Interrupted; these had finished. ' * result.interrupted}{hint}")
    if then_open:
        from .launch import open_ui

        open_ui(trainer)
    return 130 if result.interrupted else int(all(s.mean is None for s in result.ranking))


def _choices(text: str) -> list[Any]:
    """`a,b`, `[4],[8,8]` or `1..5`."""
    if span := re.fullmatch(r"(\d{1,9})\.\.(\d{1,9})", text.strip()):
        values: Any = range(int(span[1]), int(span[2]) + 1)
    else:
        values = read_value(f"[{text}]")
        if not isinstance(values, list):  # bare words beside lists
            values = [read_value(item) for item in re.split(r",(?![^\[]*\])", text)]
    if not values:
        raise UserError(f"--vary: {text!r} gives no values. Write them as in train.rate=0.1,0.3.")
    return values


def _ranking_table(result: Any) -> list[str]:
    name = result.metric.partition(".")[2]
    table = [["settings", result.metric, "±", "runs"]]
    for standing in result.ranking:
        chosen = "  ".join(f"{key}={show_value(v)}" for key, v in standing.settings.items())
        mean = "diverged" if standing.mean is None else metric(name, standing.mean)
        table.append(
            [chosen or "all seeds", mean, metric(name, standing.spread), str(len(standing.runs))]
        )
    return _aligned(table)
