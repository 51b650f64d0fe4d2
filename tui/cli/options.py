"""The arguments and options that several commands share."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from ...scenarios import builtin

Decorator = Callable[[Any], Any]


def complete_source(ctx: click.Context, parameter: Any, incomplete: str) -> list[Any]:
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
    "--plugin",
    "plugins",
    multiple=True,
    metavar="FILE.py",
    help="Run this file, and offer its ops and template functions.",
)
set_option = click.option(
    "--set",
    "settings",
    multiple=True,
    metavar="KEY=VALUE",
    help='Change a scenario key, as in --set "model.hidden=[8,8]". Repeatable.',
)
allow_option = click.option(
    "--allow",
    multiple=True,
    type=click.Path(),
    metavar="PATH",
    help="Let a scenario read this file or folder, outside its own. Repeatable.",
)
probabilities_option = click.option(
    "--probabilities", is_flag=True, help="Add a column p(CLASS) for each class."
)
jobs_option = click.option(
    "--jobs", type=click.IntRange(1, 1024), metavar="N", help="Processes; by default, one a core."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, and nothing else.")
save_option = click.option("--save", metavar="RUN", help="Write a run file, such as my.run.json.")
screen_options = _options(
    click.option("--theme", type=click.Choice(["dark", "light"]), help="Match your terminal."),
    click.option("--ascii/--unicode", default=None, help="Draw without braille and blocks."),
    click.option(
        "--fps", type=click.FloatRange(0.1, 120), help="Frames a second, whatever the link."
    ),
)


def _task_as_setting(function: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(function)
    def command(task: str | None, settings: tuple[str, ...], **options: Any) -> Any:
        return function(settings=(f"data.task={task}",) * bool(task) + settings, **options)

    return command


def source_options(required: bool = True) -> Decorator:
    return _options(
        click.argument("name", metavar="SOURCE", required=required, shell_complete=complete_source),
        click.option("--target", metavar="COLUMN", help="The column of a data file to predict."),
        click.option(
            "--task",
            type=click.Choice(["classify", "regress", "rank", "next-token"]),
            metavar="TASK",
            help="Short for --set data.task=TASK. next-token learns to write like a text file.",
        ),
        _task_as_setting,
        set_option,
        plugin_option,
        allow_option,
    )
