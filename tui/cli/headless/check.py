"""`check` and `starters`: the commands for writing ops of one's own."""

import shlex
import sys
import time
from collections.abc import Sequence
from contextlib import redirect_stdout
from glob import glob
from pathlib import Path
from textwrap import indent

import click

from ....engine.errors import UserError
from ...drawing.text import printable

LOOK_EVERY = 0.1  # seconds


def check(names: Sequence[str], watch: bool) -> int:
    paths = [path for name in names for path in _files(name)]
    if not watch:
        return 0 if _report(paths) else 1
    while True:
        seen = _contents(paths)
        click.clear()  # It does so only on a terminal.
        _report(paths)
        click.secho("\nWatching: each save is checked. Ctrl+C stops.", dim=True)
        _wait_for_a_save(paths, seen)


def _files(name: str) -> list[Path]:
    if Path(name).is_file():
        return [Path(name)]
    if Path(name).is_dir():  # It may hold code that the user does not mean to run.
        raise UserError(f"{name} is a folder. Name its files, as in {Path(name, '*.py')}")
    if not (matches := sorted(glob(name))):  # Windows shells leave *.py to the program.
        raise UserError(f"There is no plugin file {name}. Check the path.")
    return [Path(match) for match in matches]


def _contents(paths: Sequence[Path]) -> list[bytes | None]:
    def read(path: Path) -> bytes | None:
        try:
            return path.read_bytes()
        except OSError:
            return None

    return [read(path) for path in paths]


def _wait_for_a_save(paths: Sequence[Path], seen: list[bytes | None]) -> None:
    """An editor may remove or empty a file on its way to saving it, so it must also be steady."""
    before = now = seen
    while now == seen or now != before:
        time.sleep(LOOK_EVERY)
        before, now = now, _contents(paths)


def _report(paths: Sequence[Path]) -> bool:
    """A line for each op. Only the first file that fails is explained, to keep it on the screen."""
    from ....scenarios.study.checking import check_plugin

    with redirect_stdout(sys.stderr):  # What a plugin prints is no part of the report.
        files = [(path, check_plugin(path)) for path in paths]
    failed = [checks for _, checks in files if not all(each.passed for each in checks)]
    for path, checks in files:
        for each in checks:
            failure = ("todo ", "yellow") if each.is_blank else ("FAIL ", "red")
            mark = click.style("ok   ", "green") if each.passed else click.style(*failure)
            name = each.name
            if len(paths) > 1:
                name = str(path) if name == path.name else f"{path}: {name}"
            click.echo(mark + printable(f"{name} {each.summary}"))
            if each.passed and each.details:
                click.echo(indent(each.details, " " * 5))
    for each in failed[0] if failed else ():
        if not each.passed:
            click.echo("\n" + printable(each.details, lines=True))
    if len(paths) > 1:
        click.echo(f"\n{len(paths) - len(failed)} of {len(paths)} files pass.")
    return not failed


def starters(folder: str) -> None:
    from ....scenarios.study.starters import copy_starters

    copied = copy_starters(Path(folder))
    for path, is_new in copied.items():
        click.echo(printable(f"Wrote {path}" if is_new else f"Kept your {path}"))
    first = next(iter(copied))
    files = f"{shlex.quote(str(first.parent))}/*.py"
    click.echo("\n" + printable(f"Open {first} in an editor, and beside it run:"))
    click.echo(printable(f"stepgrad check --watch {files}"))
