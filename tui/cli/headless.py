"""The commands that print their result, and never load the UI."""

from __future__ import annotations

import json
import re
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ...engine.debugger.parsing import read_value
from ...engine.debugger.timeline.history import Record
from ...engine.errors import UserError
from ...scenarios import exporting
from ...scenarios.evaluation import records_at_threshold
from ...scenarios.files.access import Access
from ...scenarios.files.csv_output import write_csv
from ...scenarios.files.jsonl_output import write_jsonl
from ...scenarios.files.paths import located
from ...scenarios.files.writer import WEIGHTS, Writer
from ...scenarios.opening import open_problem
from ...scenarios.predicting import Predictor, load_model
from ...scenarios.resources.loader import Progress, ResourceLoader
from ...scenarios.runs import runfile
from ...scenarios.trainer import Trainer
from ..drawing.text import printable
from ..source import Source, split_setting
from .endings import Ending
from .findings import findings_text
from .keeping import Keeper
from .summaries import files_read, ranking_table, summary
from .telling import ask, progress_bar, tell

if TYPE_CHECKING:
    from ...scenarios.sweeps.sweeps import Sweep


def _say(text: str) -> None:
    click.echo(printable(text, lines=True))


@contextmanager
def working() -> Iterator[Progress | None]:
    """Whatever a plugin prints goes to stderr, so that stdout holds the result alone."""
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

            _prefer_forks()
            output, report = [], cross_validate(trainer, folds)
        else:
            output, report = _train_and_keep(trainer, commands, keeper, exact=as_json)
    if as_json:
        click.echo(json.dumps(report | {"output": output}))
    else:
        _say("\n".join([*output, "", summary(report, trainer)]).lstrip("\n"))
        if report["findings"]:
            _say("\n" + findings_text(trainer, report))
        if save:
            _say(f"Saved {save}.")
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
        _prefer_forks()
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
                trainer.train()
        except BaseException:
            ending.when, resources.on_progress = "on leaving", None
            if keeper:
                keeper.rescue(trainer, f"Stopped at step {trainer.step}.")
            raise
        ending.when, resources.on_progress = "on leaving", None
        if keeper:
            keeper.keep(trainer)
    return output, trainer.report()


def _prefer_forks() -> None:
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
    _say("\n".join(f"{trainer.problem.name}: {line}" for line in lines))
    return 0 if verdict.passed else 1


def predict(source: Source, file: str, probabilities: bool, format: str) -> None:
    with working():
        model = load_model(source.name or "", source.functions(), source.changes())
        table = model.read(file)
        found = model.predict(table)
    answers = exporting.answer_columns(model.learner, found, probabilities)
    write = write_jsonl if format == "jsonl" else write_csv
    write(exporting.predicted_rows(table, answers), sys.stdout)
    for note in found.notes:
        tell(note)


def export(
    source: Source, metrics: bool, predictions: bool, probabilities: bool, npz: str | None
) -> None:
    path = Path(source.name or "")
    if source.settings and not predictions:
        raise UserError("--set says where the training data is, for --predictions or --data.")
    if npz:
        Writer().check(located(npz), WEIGHTS)
    with working() as progress:
        if metrics:
            rows = exporting.metric_rows(_records(source, runfile.read(path), progress))
        elif predictions:
            if not runfile.is_run_file(path):
                runfile.read(path)  # this raises an error that says what is wrong with the file
            trainer = source.load(progress, ask)
            if trainer.notice:
                raise UserError("With that --set, the saved weights do not fit. Leave it out.")
            rows = exporting.example_rows(trainer.predictor(), probabilities)
        else:
            model = load_model(path, source.functions())
            if npz:
                return _write_npz(model, npz)
            rows = exporting.weight_rows(model.learner, model.state)
    write_csv(rows, sys.stdout)


def _records(
    source: Source, saved: runfile.RunFile, progress: Progress | None
) -> dict[int, Record]:
    if saved.run.scenario.get("model", {}).get("threshold") is not None:
        try:
            return records_at_threshold(source.load(progress, ask).debugger.timeline)
        except UserError as error:
            tell(f"These metrics ignore model.threshold, since that takes a replay: {error}")
    return saved.records()


def _write_npz(model: Predictor, name: str) -> None:
    from ...scenarios.npz import npz_bytes, npz_notes

    Writer().write(located(name), WEIGHTS, npz_bytes(model.learner, model.state))
    for note in npz_notes(model.learner):
        tell(note)


def sweep(
    source: Source,
    vary: Sequence[str],
    jobs: int | None,
    then_open: bool,
    save: str | None,
    as_json: bool,
) -> int:
    from ...scenarios.sweeps import sweeps

    grid = {key: _choices(values) for key, values in map(split_setting, vary)}
    if len(grid) < len(vary):
        raise UserError("--vary: a key is given twice. List all of its values in one.")
    keeper = Keeper(save, source)
    _prefer_forks()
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
            keeper.rescue(trainer, "The sweep was cut short; some runs had finished.")
        else:
            keeper.keep(trainer)
        if failure:
            raise failure
        if as_json:
            click.echo(json.dumps(_sweep_json(result), default=str))
        else:
            _say(ranking_table(result))
        if result.interrupted:
            return 128 + (ending.settle() or signal.SIGINT)
    if keeper.path and not as_json:
        _say(f"\n`{keeper.command}` opens these runs.")
    if then_open:
        from ..launch import launch

        saved = Source(str(keeper.path), plugins=source.plugins, allow=source.allow)
        if keeper.path and (status := launch(saved)):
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
