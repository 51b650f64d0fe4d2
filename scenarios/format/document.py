"""A scenario as plain TOML data: reading it, changing its keys, and finding their lines."""

from __future__ import annotations

import copy
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import msgspec

from ...engine.debugger.lessons.script import check_script
from ...engine.errors import UserError, suggest
from ...engine.toml_text import check_key, check_values, parse_toml
from .. import builtin
from .error_messages import error_message
from .may_change import check_may_change
from .schema import FORMAT, SOURCES, Scenario

_PLAIN_LISTS = ("model.hidden", "data.ignore", "data.columns", "data.drop", "exercise.may_change")
_LISTS = (*_PLAIN_LISTS, "features", "script", "model.encoder", "data.add", "exercise.goals")


@dataclass(frozen=True)
class Document:
    name: str
    values: dict[str, Any]
    folder: Path = field(default_factory=Path.cwd)  # Its file names are relative to this.
    label: str = ""  # its file, for messages
    text: str = ""  # as it was written, with comments
    overridden: frozenset[str] = frozenset()  # keys that were set from outside

    @classmethod
    def read(cls, path: Path, label: str) -> Document:
        if builtin.LIBRARY in path.parents:
            text = path.read_text("utf-8")
        else:
            from ..data.reading.files import read_text  # It brings every reader with it.

            text = read_text(path)
        try:
            values = parse_toml(text)
        except UserError as error:
            raise UserError(error.message, place=label) from None
        except ValueError as error:
            raise UserError(
                f"this is not valid TOML: {error}. Check the quotes and brackets there.",
                place=label,
            ) from None
        return cls(path.stem, msgspec.to_builtins(values), path.parent.resolve(), label, text)

    @classmethod
    def built_in(cls, name: str) -> Document:
        if name not in (names := builtin.groups()):
            raise UserError(
                f"There is no scenario or file {name!r}. {suggest(name, names)} "
                "`stepgrad list` shows the built-in ones."
            )
        return replace(cls.read(builtin.path_of(name), name), folder=Path.cwd())

    def changed(self, changes: Mapping[str, Any]) -> Document:
        """A value of None or "unset" removes its key."""
        if not changes:
            return self
        # The rows are shared and not copied, since they can be many and are never changed.
        data = self.values.get("data")
        rows = data.get("rows") if isinstance(data, dict) else None
        values = copy.deepcopy(self.values, {id(rows): rows})
        for key, value in changes.items():
            check_key(key)
            _put(values, key, _plain(key, value))
        return replace(self, values=values, overridden=self.overridden | changes.keys())

    def scenario(self) -> Scenario:
        written = self.values.get("format", FORMAT)
        if type(written) is int and written != FORMAT:
            cure = "Upgrade stepgrad" if written > FORMAT else f"Write format = {FORMAT}"
            raise UserError(
                f"it is in format {written}, and this stepgrad reads format {FORMAT}. {cure}.",
                key="format",
                place=self.place(["format"]),
            )
        try:
            scenario = msgspec.convert(self.values, Scenario)
        except msgspec.ValidationError as error:
            path, said = error_message(str(error), self.values)
            raise UserError(said, key=".".join(path), place=self.place(path)) from None
        try:
            check_script(scenario.script)
            check_may_change(scenario.exercise)
        except UserError as error:
            raise self.locate(error) from None
        return scenario

    def place(self, path: list[str]) -> str:
        """Say where a key was written, as in `xor.toml, line 12, train.rate`."""
        key = ".".join(path)
        if any(f"{key}.".startswith(f"{k}.") or k.startswith(f"{key}.") for k in self.overridden):
            return key
        line = _line_of(self.text, path)
        return ", ".join(filter(None, [self.label, f"line {line}" if line else "", key]))

    def locate(self, error: UserError) -> UserError:
        """Adds the file and the line to a fault that names a key."""
        if error.place or not error.key:
            return error
        return UserError(error.message, error.key, self.place(error.key.split(".")))


def _plain(key: str, value: Any) -> Any:
    """Convert a value as a run file would: dates and paths to text, and NumPy's to Python's."""

    def convert(other: Any) -> Any:
        return other.tolist() if hasattr(other, "tolist") else os.fspath(other)

    try:
        plain = msgspec.to_builtins(value, enc_hook=convert, str_keys=True)
        check_values([plain])
        msgspec.json.encode({key: plain})
    except UserError as error:
        raise UserError(error.message, key=key) from None
    except (TypeError, UnicodeError, RecursionError):
        raise UserError("give numbers, valid text, lists and tables only.", key=key) from None
    return plain


def _put(values: dict[str, Any], key: str, value: Any) -> None:
    """Set a dotted key. Lists count from 1, and one past the end adds an item."""
    parts = key.split(".")
    if key in (f"data.{source}" for source in SOURCES) and isinstance(values.get("data"), dict):
        for source in SOURCES:  # A new source of rows replaces the old one.
            values["data"].pop(source, None)
    holder: Any = values
    for depth in range(len(parts) - 1):
        subscript = _subscript(holder, parts, depth)
        if isinstance(holder, dict):
            holder.setdefault(subscript, [] if ".".join(parts[: depth + 1]) in _LISTS else {})
        holder = holder[subscript]
    subscript = _subscript(holder, parts, len(parts) - 1)
    if value not in (None, "unset"):
        # One name or number stands for a list of one, which would need quotes in a shell.
        is_alone = key in _PLAIN_LISTS and isinstance(value, str | int)
        holder[subscript] = [value] if is_alone else value
    elif isinstance(holder, list) or subscript in holder:
        del holder[subscript]


def _subscript(holder: Any, parts: list[str], depth: int) -> Any:
    """The key or index that one part of a dotted key stands for."""
    key, above, part = ".".join(parts), ".".join(parts[:depth]), parts[depth]
    if isinstance(holder, dict):
        return part
    if not isinstance(holder, list) or above == "data.rows":
        raise UserError(f"{above} has no keys inside it. Set it as a whole.", key=key)
    if not (part.isdecimal() and len(part) < 9 and 1 <= int(part) <= len(holder) + 1):
        raise UserError(f"{above} is a list. Give a position from 1 to {len(holder) + 1}.", key=key)
    if int(part) > len(holder):
        holder.append({})
    return int(part) - 1


def _line_of(text: str, path: list[str]) -> int | None:
    """The line of a key, or else that of its table's header."""
    table: list[str] = []
    counts: dict[str, int] = {}
    found, depth = None, 0
    for number, line in enumerate(text.split("\n"), 1):
        if header := re.match(r"\s*(\[\[?)\s*([a-zA-Z][\w.-]*)\s*\]", line):
            counts[header[2]] = counts.get(header[2], 0) + 1
            name = f"{header[2]}.{counts[header[2]]}" if header[1] == "[[" else header[2]
            here = table = name.split(".")
        elif key := re.match(r"\s*([\w.-]+)\s*=", line):
            here = table + key[1].split(".")
        else:
            continue
        if len(here) > depth and path[: len(here)] == here:
            found, depth = number, len(here)
    return found
