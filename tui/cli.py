"""The command line. Each command imports what it needs, so that `--help` and `list` are instant."""

from __future__ import annotations

import os
import signal
import sys
from collections.abc import Callable
from typing import Any

import click

from ..engine.errors import UserError, suggest
from ..scenarios import builtin
from ..scenarios.version import VERSION
from .source import Source
from .text import printable

Decorator = Callable[[Any], Any]


class _Commands(click.Group):
    """`stepgrad SOURCE` is short for `stepgrad open SOURCE`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        first = args[0] if args else ""
        if first not in (*self.commands, "--help", "-h", "--version") and (
            args or not ctx.resilient_parsing
        ):
            args = ["open", *args]
        return super().parse_args(ctx, args)

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[Any]:
        return super().shell_complete(ctx, incomplete) + _complete_source(ctx, None, incomplete)


def _complete_source(ctx: click.Context, parameter: Any, incomplete: str) -> list[Any]:
    from click.shell_completion import CompletionItem

    names = [CompletionItem(name) for name in builtin.groups() if name.startswith(incomplete)]
    return names or [CompletionItem(incomplete, type="file")]


def _options(*decorators: Decorator) -> Decorator:
    def apply(function: Any) -> Any:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


plugin_option = click.option(
    "--plugin", "plugins", multiple=True, metavar="FILE.py",
    help="Run this file, and offer its functions as custom templates.",
)  # fmt: skip
set_option = click.option(
    "--set", "settings", multiple=True, metavar="KEY=VALUE",
    help="Change a scenario key, as in --set model.hidden=[8,8]. Repeatable.",
)  # fmt: skip
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, and nothing else.")
save_option = click.option("--save", metavar="RUN", help="Write a run file, such as my.run.json.")
screen_options = _options(
    click.option("--theme", type=click.Choice(["dark", "light"]), help="Match your terminal."),
    click.option("--ascii/--unicode", default=None, help="Draw without braille and blocks."),
    click.option("--fps", type=click.FloatRange(0.1, 120), help="Frames a second, in place of what the link allows."),
)  # fmt: skip


def source_options(required: bool = True) -> Decorator:
    return _options(
        click.argument(
            "name", metavar="SOURCE", required=required, shell_complete=_complete_source
        ),
        click.option("--target", metavar="COLUMN", help="The column of a data file to predict."),
        set_option,
        plugin_option,
    )


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, prog_name="stepgrad", message="%(prog)s %(version)s")
def cli() -> None:
    """Train small models in a terminal, and step through them like a debugger.

    \b
    stepgrad                           pick a lesson, a scenario or a recent run
    stepgrad xor                       open a scenario; space plays, ? helps
    stepgrad data.csv --target label   train on your own file

    SOURCE is a built-in scenario, a .toml scenario, a .run.json run, or a data file with --target.
    """


@cli.command("open")
@source_options(required=False)
@screen_options
def open_source(theme: str | None, ascii: bool | None, fps: float | None, **source: Any) -> None:
    """Open the trainer, or the picker. The word `open` may be left out."""
    from .launch import launch

    name = source["name"]
    if name and name not in builtin.groups() and not (os.path.exists(name) or "." in name):
        choices = [*cli.commands, *builtin.groups()]
        raise UserError(
            f"There is no command, scenario or file {name!r}. {suggest(name, choices)} "
            "`stepgrad list` shows the scenarios."
        )
    sys.exit(launch(Source(**source), theme, ascii, fps))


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
    """Print a scenario to copy and edit; for a data file, the guessed one."""
    from . import headless

    headless.show(Source(**source))


@cli.command()
@source_options()
@click.option("--do", "commands", multiple=True, metavar="COMMAND", help="Run this in place of training, as in --do 'next 10'. Repeatable.")  # fmt: skip
@click.option("--folds", type=click.IntRange(2, 1000), metavar="K", help="Cross-validate.")
@save_option
@json_option
def train(
    commands: tuple[str, ...], folds: int | None, save: str | None, as_json: bool, **source: Any
) -> None:
    """Train with no UI, and report on the step reached."""
    from . import headless

    if folds and (commands or save):
        raise UserError("--folds trains several models, so it cannot go with --do or --save.")
    sys.exit(headless.train(Source(**source), commands, folds, save, as_json))


@cli.command()
@source_options()
@click.option("--check", is_flag=True, help="No UI. Exit 1 unless it reproduces and meets its expectations.")  # fmt: skip
@screen_options
def replay(
    check: bool, theme: str | None, ascii: bool | None, fps: float | None, **source: Any
) -> None:
    """Play a saved run, or a scenario's script, with narration."""
    if check:
        from . import headless

        sys.exit(headless.check(Source(**source)))
    from .launch import launch

    sys.exit(launch(Source(**source, replay=True), theme, ascii, fps))


@cli.command()
@plugin_option
@screen_options
def resume(
    plugins: tuple[str, ...], theme: str | None, ascii: bool | None, fps: float | None
) -> None:
    """Reopen the latest automatically saved run."""
    from ..scenarios.autosave import recent
    from .launch import launch

    if not (saves := recent()):
        raise UserError("No run has been saved yet. `stepgrad xor` starts one.")
    sys.exit(launch(Source(str(saves[0].path), plugins=plugins), theme, ascii, fps))


@cli.command()
@click.argument("run", type=click.Path())
@click.argument("file", type=click.Path())
@set_option
@plugin_option
def predict(run: str, file: str, settings: tuple[str, ...], plugins: tuple[str, ...]) -> None:
    """Print a data file as CSV, with a saved model's predictions."""
    from . import headless

    headless.predict(Source(run, None, settings, plugins), file)


@cli.command()
@click.argument("run", type=click.Path())
@click.option("--metrics", is_flag=True, help="The loss and accuracy along the run.")
@click.option("--predictions", is_flag=True, help="Every example, with its split and prediction.")
@click.option("--npz", metavar="FILE", help="Write the weights to a NumPy archive.")
@plugin_option
def export(
    run: str, metrics: bool, predictions: bool, npz: str | None, plugins: tuple[str, ...]
) -> None:
    """Print a saved run's weights as CSV; or its metrics or predictions."""
    from . import headless

    if metrics + predictions + bool(npz) > 1:
        raise UserError("Give only one of --metrics, --predictions and --npz.")
    headless.export(Source(run, plugins=plugins), metrics, predictions, npz)


@cli.command()
@source_options()
@click.option("--vary", multiple=True, required=True, metavar="KEY=A,B,C", help="Values to try; 1..5 is a range. Repeatable.")  # fmt: skip
@click.option("--jobs", type=click.IntRange(1, 1024), metavar="N", help="Processes; by default, one a core.")  # fmt: skip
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
) -> None:
    """Train a grid of settings in parallel, and rank it on the validation rows."""
    from . import headless

    sys.exit(headless.sweep(Source(**source), vary, jobs, then_open, save, as_json))


def main() -> None:
    # One thread is quickest at these sizes, and gives the same bits on any number of cores.
    for library in ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ[library] = "1"
    for stream, errors in ((sys.stdout, "replace"), (sys.stderr, "backslashreplace")):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(errors=errors)
    try:
        try:
            context = (
                None
                if "_STEPGRAD_COMPLETE" in os.environ
                else cli.make_context("stepgrad", sys.argv[1:])
            )
            if context is None:
                cli.main(prog_name="stepgrad")
            with context:
                cli.invoke(context)
        finally:
            sys.stdout.flush()
    except click.exceptions.Exit as stop:
        sys.exit(stop.exit_code)
    except click.ClickException as error:
        error.show()
        sys.exit(2)
    except BrokenPipeError:
        _die_of("SIGPIPE")
    except KeyboardInterrupt:
        _die_of("SIGINT")
    except (UserError, OSError, MemoryError) as error:
        said = (
            "There is not enough memory. Use less data."
            if isinstance(error, MemoryError)
            else error
        )
        click.echo(f"stepgrad: {printable(str(said), lines=True)}", err=True)
        sys.stderr.flush()
        os._exit(2) if isinstance(error, OSError) else sys.exit(2)  # a full disk would fail again


def _die_of(name: str) -> None:
    """End quietly, as other Unix tools do, so that the shell knows the cause."""
    if os.name == "posix":
        signal.signal(getattr(signal, name), signal.SIG_DFL)
        os.kill(os.getpid(), getattr(signal, name))
    os._exit(130)
