"""Scenarios as TOML text, for users to edit."""

import textwrap
from collections.abc import Sequence
from typing import Any

import msgspec
import tomli_w

from ..engine.debugger.tour import ScriptStop
from ..engine.errors import UserError
from .problem import Problem


def scenario_text(problem: Problem, script: Sequence[ScriptStop] | None = None) -> str:
    """As it was written, comments and all; or, if changed or guessed, as it now stands."""
    document = problem.document
    if document.text and not document.overridden and script is None:
        return document.text
    guessed = not (problem.written.features or problem.written.graph)
    values: dict[str, Any] = {"format": 1} | problem.resolved.values
    if problem.workshop.table is not None:
        raise UserError("These rows came from Python, so no scenario file can name them.")
    if "data" in values:
        # Whole paths still work wherever the text is saved.
        files = {key: values["data"].get(key) for key in ("file", "test_file")}
        values["data"] = values["data"] | {
            k: str(document.folder / v) for k, v in files.items() if v
        }
    if script is not None:
        values.pop("expect", None)
        values["script"] = msgspec.to_builtins(script)
    notes = [" ".join(note.split()) for note in (problem.notes if guessed else [])]
    comments = [
        f"# {line}\n" for note in notes for line in textwrap.wrap(note, 98) if line.isprintable()
    ]
    # Lists of tables are written out one by one, where the library would put them on one line.
    lists = {key: values.pop(key, []) for key in ("features", "script")}
    parts = [tomli_w.dumps(values)] + [
        f"[[{key}]]\n" + "".join(_inline(k, v) for k, v in table.items())
        for key, tables in lists.items()
        for table in tables
    ]
    return "".join(comments) + "\n".join(parts)


def _inline(key: str, value: Any) -> str:
    def spell(value: Any) -> str:
        if isinstance(value, dict):
            return "{ " + ", ".join(f"{spell(k)} = {spell(v)}" for k, v in value.items()) + " }"
        if isinstance(value, list | tuple):
            return f"[{', '.join(map(spell, value))}]"
        return tomli_w.dumps({"x": value}).removeprefix("x = ").rstrip("\n")

    return f"{key} = {spell(value)}\n"
