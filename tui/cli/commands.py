"""The commands and their options. Each imports what it needs, so that `--help` is instant."""

from __future__ import annotations

import io
import os
from typing import Any

import click

from ...engine.errors import UserError, suggest
from ...scenarios import builtin
from ...scenarios.version import VERSION
from ..source import Source
from .options import (
    allow_option,
    complete_source,
    jobs_option,
    json_option,
    plugin_option,
    probabilities_option,
    save_option,
    screen_options,
    set_option,
    source_options,
)
from .telling import tell


class _Commands(click.Group):
    """`stepgrad SOURCE` is short for `stepgrad open SOURCE`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        first, completing = args[0] if args else "", ctx.resilient_parsing
        if first in (*self.commands, "--help", "-h", "--version") or (completing and not args):
            return super().parse_args(ctx, args)
        if first == "help":
            return super().parse_args(ctx, [*args[1:2], "--help"])
        if not (completing or first.startswith("-")):
            _require_known(first)
        return super().parse_args(ctx, ["open", *args])

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[Any]:
        commands = super().shell_complete(ctx, incomplete)
        sources = complete_source(ctx, None, incomplete)
        # An offer of files would make the shell drop the commands.
        return commands + [item for item in sources if not (commands and item.type == "file")]


def _require_known(name: str | None) -> None:
    if name and name not in builtin.groups() and not (os.path.exists(name) or "." in name):
        choices = [*cli.commands, *builtin.groups()]
        raise UserError(
            f"There is no command, scenario or file {name!r}. {suggest(name, choices)} "
            "`stepgrad list` shows the scenarios."
        )


def _launch(source: Source, theme: str | None, ascii: bool | None, fps: float | None) -> int:
    from ..launch import launch

    return launch(source, theme, ascii, fps)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, prog_name="stepgrad", message="%(prog)s %(version)s")
def cli() -> None:
    """Train small models in a terminal, and step through them like a debugger.

    \b
    stepgrad                           pick a lesson, a scenario or a recent run
    stepgrad xor                       open a scenario; space plays, ? helps
    stepgrad data.csv --target label   train on your own file

    SOURCE is a built-in scenario, a .toml scenario, a .run.json run, or a data file with --target.
    With no UI, the data file `-` is standard input.
    """


@cli.command("open")
@source_options(required=False)
@screen_options
def open_source(theme: str | None, ascii: bool | None, fps: float | None, **source: Any) -> int:
    """Open the trainer, or the picker. The word `open` may be left out."""
    _require_known(source["name"])
    return _launch(Source(**source), theme, ascii, fps)


@cli.command("list")
@json_option
def list_scenarios(as_json: bool) -> None:
    """List the built-in scenarios and lessons."""
    entries = builtin.entries()
    if as_json:
        import json

        click.echo(json.dumps([entry._asdict() for entry in entries], indent=1))
        return
    for group in dict.fromkeys(entry.group for entry in entries):
        click.secho(group, bold=True)
        for entry in (entry for entry in entries if entry.group == group):
            click.echo(f"  {entry.name:<20}{entry.title}")


@cli.command()
@source_options()
def show(**source: Any) -> None:
    """Print a scenario to copy and edit. For a data file, it is guessed."""
    from .headless.show import show

    show(Source(**source))


@cli.command()
@source_options()
@click.option(
    "--do",
    "commands",
    multiple=True,
    metavar="COMMAND",
    help="Run this in place of training, as in --do 'next 10'. Repeatable.",
)
@click.option("--folds", type=click.IntRange(2, 1000), metavar="K", help="Cross-validate.")
@click.option("--predictions", is_flag=True, help="With --folds: print out-of-fold predictions.")
@probabilities_option
@save_option
@json_option
def train(
    commands: tuple[str, ...],
    folds: int | None,
    predictions: bool,
    probabilities: bool,
    save: str | None,
    as_json: bool,
    **source: Any,
) -> int:
    """Train with no UI, and report on the step reached."""
    from .headless.train import predict_out_of_fold, train

    if folds and (commands or save):
        raise UserError("--folds trains several models, so it cannot go with --do or --save.")
    if predictions or probabilities:
        if not folds or as_json:
            raise UserError(
                "`train` prints predictions only with --folds, and without --json. For one "
                "model's, use --save RUN and then `stepgrad export RUN --predictions`."
            )
        return predict_out_of_fold(Source(**source), folds, probabilities)
    return train(Source(**source), commands, folds, save, as_json)


@cli.command()
@source_options()
def suspects(**source: Any) -> None:
    """Print the rows as CSV, the likeliest wrong label first."""
    from .headless.suspects import print_suspects

    print_suspects(Source(**source))


@cli.command()
@source_options()
@json_option
def doctor(as_json: bool, **source: Any) -> None:
    """Train, list what is wrong, and try each cure."""
    from .headless.doctor import doctor

    doctor(Source(**source), as_json)


@cli.command()
@source_options()
@click.option(
    "--check", is_flag=True, help="No UI. Exit 1 unless it reproduces and meets its expectations."
)
@screen_options
def replay(
    check: bool, theme: str | None, ascii: bool | None, fps: float | None, **source: Any
) -> int:
    """Play a saved run, or a scenario's script, with narration."""
    if check:
        from .headless.replay import check_replay

        return check_replay(Source(**source))
    return _launch(Source(**source, replay=True), theme, ascii, fps)


@cli.command()
@set_option
@plugin_option
@allow_option
@screen_options
def resume(theme: str | None, ascii: bool | None, fps: float | None, **source: Any) -> int:
    """Reopen the latest automatically saved run, or lesson."""
    from ...scenarios.runs import autosave, bookmarks

    saves = autosave.recent()
    lessons = bookmarks.recent(since=saves[0].when if saves else 0)
    if lessons and (lessons[0].resumes or not saves):
        last = lessons[0]
        source["settings"] = (*last.settings, *source["settings"])
        return _launch(
            Source(last.source, replay=True, stop=last.stop, **source), theme, ascii, fps
        )
    if not saves:
        raise UserError("No run has been saved yet. `stepgrad xor` starts one.")
    return _launch(Source(str(saves[0].path), **source), theme, ascii, fps)


@cli.command()
@click.argument("run", type=click.Path())
@click.argument("file", type=click.Path(allow_dash=True))
@probabilities_option
@click.option("--format", type=click.Choice(["csv", "jsonl"]), default="csv", help="What to print.")
@click.option("--output", type=click.Path(), help="Write this file, whole or not at all.")
@set_option
@plugin_option
def predict(
    run: str,
    file: str,
    probabilities: bool,
    format: str,
    output: str | None,
    settings: tuple[str, ...],
    plugins: tuple[str, ...],
) -> None:
    """Print a data file as CSV, with a saved model's predictions."""
    from .headless.predict import predict

    predict(Source(run, None, settings, plugins), file, probabilities, format, output)


@cli.command()
@click.argument("run", type=click.Path())
@click.option("--prompt", default="", metavar="TEXT", help="What each sample starts with.")
@click.option("--count", type=int, metavar="N", help="Samples; by default 10 lines, or 1 passage.")
@click.option("--length", type=int, metavar="N", help="The most tokens to add to the prompt.")
@click.option(
    "--temperature", default=1.0, metavar="T", help="0 takes the likeliest token; over 1 is wilder."
)
@click.option("--seed", default=0, metavar="N", help="Another seed gives other samples.")
@json_option
def generate(**options: Any) -> None:
    """Print text that a saved next-token model writes."""
    from .headless.generate import generate

    generate(**options)


@cli.command()
@click.argument("run", type=click.Path())
@click.option("--metrics", is_flag=True, help="The loss and accuracy along the run.")
@click.option("--predictions", is_flag=True, help="Every example, with its split and prediction.")
@probabilities_option
@click.option("--data", is_flag=True, help="The table, with the run's edits to its rows applied.")
@click.option(
    "--part",
    type=click.Choice(["validation", "test"]),
    help="With --data: the rows of that file, where they have one of their own.",
)
@click.option("--npz", metavar="FILE", help="Write the weights and scaling to a NumPy archive.")
@set_option
@plugin_option
@allow_option
def export(
    run: str,
    metrics: bool,
    predictions: bool,
    probabilities: bool,
    data: bool,
    part: str | None,
    npz: str | None,
    **source: Any,
) -> None:
    """Print a run's weights, metrics, predictions or data as CSV."""
    from .headless.export import export, export_data

    predictions |= probabilities
    if metrics + predictions + data + bool(npz) > 1:
        raise UserError("Give only one of --metrics, --predictions, --data and --npz.")
    if part and not data:
        raise UserError("--part chooses a file for --data. Give both.")
    if data:
        return export_data(Source(run, **source), part)
    export(Source(run, **source), metrics, predictions, probabilities, npz)


@cli.command()
@source_options()
@click.option(
    "--vary",
    multiple=True,
    required=True,
    metavar="KEY=A,B,C",
    help="Values to try; 1..5 is a range. Repeatable.",
)
@jobs_option
@click.option("--open", "then_open", is_flag=True, help="Open the results in the runs view.")
@save_option
@json_option
def sweep(
    vary: tuple[str, ...],
    jobs: int | None,
    then_open: bool,
    save: str | None,
    as_json: bool,
    **source: Any,
) -> int:
    """Train a grid of settings in parallel. It is ranked on the validation rows."""
    from .headless.sweep import sweep

    return sweep(Source(**source), vary, jobs, then_open, save, as_json)


@cli.command()
@click.argument("name", metavar="HOMEWORK", shell_complete=complete_source)
@click.argument("runs", metavar="RUN...", nargs=-1, required=True, type=click.Path(readable=False))
@click.option("--test-file", type=click.Path(), help="Hidden rows to use as the test rows.")
@jobs_option
@plugin_option
@allow_option
def grade(runs: tuple[str, ...], test_file: str | None, jobs: int | None, **homework: Any) -> None:
    """Mark students' run files against a scenario's goals, as CSV."""
    from .headless.grade import print_marks

    print_marks(Source(**homework), runs, jobs, test_file)


@cli.command()
@click.argument("files", metavar="FILE.py...", nargs=-1, required=True, type=click.Path())
@click.option("--watch", is_flag=True, help="Check again on each save, until Ctrl+C.")
def check(files: tuple[str, ...], watch: bool) -> int:
    """Run a plugin, and check its ops' gradients. Exit 1 if one is wrong."""
    from .headless.check import check

    return check(files, watch)


@cli.command()
@click.argument("folder", default="starters", type=click.Path(file_okay=False))
def starters(folder: str) -> None:
    """Copy out ops to fill in, from + to attention. Nothing is replaced."""
    from .headless.check import starters

    starters(folder)


def dispatch(arguments: list[str]) -> int:
    """Gives the exit status, which is 2 after bad usage or input."""
    try:
        with cli.make_context("stepgrad", list(arguments)) as context:
            return cli.invoke(context) or 0
    except click.exceptions.Exit as ending:
        return ending.exit_code
    except click.ClickException as error:
        usage = io.StringIO()
        error.show(usage)
        tell(usage.getvalue().rstrip("\n"), prefix="")
        return 2
    except UserError as error:
        tell(str(error))
        return 2
