"""Scenarios as TOML text, for users to edit."""

import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec
import tomli_w

from ...engine.debugger.lessons.script import ScriptStop
from ...engine.errors import UserError
from .. import builtin
from ..files.access import STANDARD_INPUT, named_files, with_files_renamed
from ..files.consent import with_seals
from ..files.paths import located
from ..problem import Problem
from .schema import FORMAT

_TABLES = ("data", "features", "graph", "model", "train", "expect", "exercise", "script", "scenes")


def scenario_text(problem: Problem, script: Sequence[ScriptStop] | None = None) -> str:
    """Give the scenario as it was written, or if it was changed or guessed, as it now stands.

    Either way it works wherever it is saved: files get their absolute paths, and a seal each.
    """
    if problem.data_cache.table is not None:
        source = "standard input" if problem.written.data.file == STANDARD_INPUT else "Python"
        raise UserError(f"These rows came from {source}, so no scenario file can name them.")
    access, document = problem.data_cache.resources.access, problem.document
    text = _toml(problem, script)
    # A recorded script's commands name files too.
    paths = [located(name, document.folder) for name in named_files(document.values)]
    return with_seals(text, access.seal([*paths, *(access.read if script else [])]))


def _toml(problem: Problem, script: Sequence[ScriptStop] | None) -> str:
    document, guessed = problem.document, problem.guesses_features
    if document.text and not document.overridden and script is None:
        portable = _with_absolute_paths(document.values, document.folder) == document.values
        if document.label in builtin.groups() or (portable and not guessed):
            return document.text

    values = _with_absolute_paths({"format": FORMAT} | problem.resolved.values, document.folder)
    if script is not None:
        values.pop("expect", None)
        values["script"] = msgspec.to_builtins(script)
    notes = problem.assumptions if guessed else []
    comments = "".join(f"# {line}\n" for note in notes for line in textwrap.wrap(note, 98))
    parts = [tomli_w.dumps({key: value for key, value in values.items() if key not in _TABLES})]
    for name in _TABLES:
        table = values.get(name)
        if name == "scenes" and table:
            parts.append(tomli_w.dumps({name: table}))
        elif isinstance(table, list):
            parts += [f"[[{name}]]\n{_lines(each)}" for each in table]
        elif table:
            parts.append(f"[{name}]\n{_lines(table)}")
    # What cannot be seen, such as a tab, is written as an escape.
    text = (comments + "\n".join(parts)).replace("\t", "\\t")
    return "".join(c if c.isprintable() or c == "\n" else f"\\U{ord(c):08x}" for c in text)


def _with_absolute_paths(values: dict[str, Any], folder: Path) -> dict[str, Any]:
    return with_files_renamed(values, lambda name: str(located(name, folder)))


def _lines(table: dict[str, Any]) -> str:
    """One line a key, as people write them; the library would give each list item its own."""
    lines = []
    for key, value in table.items():
        if isinstance(value, list) and value and isinstance(value[0], dict):
            lines += [f"{key} = [", *(f"  {_spell(item)}," for item in value), "]"]
        elif value is not None:
            lines.append(f"{key} = {_spell(value)}")
    return "".join(f"{line}\n" for line in lines)


def _spell(value: Any) -> str:
    if isinstance(value, dict):
        pairs = [
            tomli_w.dumps({key: 0}).removesuffix("0\n") + _spell(item)
            for key, item in value.items()
            if item is not None
        ]
        return f"{{ {', '.join(pairs)} }}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_spell, value))}]"
    return tomli_w.dumps({"x": value}).removeprefix("x = ").rstrip("\n")
