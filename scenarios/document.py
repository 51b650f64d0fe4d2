"""A scenario as plain TOML data: reading it, changing keys, and saying what is wrong and where."""

from __future__ import annotations

import copy
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import msgspec
from msgspec import inspect

from ..engine.debugger.tour import check_script
from ..engine.debugger.typed import show_value
from ..engine.errors import UserError, suggest
from . import builtin
from .schema import FORMAT, Scenario

SOURCES = ("rows", "file", "generator", "dataset")
_TYPE_WORDS = {
    "int": "a whole number", "float": "a number", "str": "text", "bool": "true or false",
    "array": "a list", "object": "a table", "null": "",
}  # fmt: skip


@dataclass(frozen=True)
class Document:
    name: str
    values: dict[str, Any]
    folder: Path = field(default_factory=Path.cwd)  # which its file names are relative to
    label: str = ""  # its file, for messages
    text: str = ""  # as it was written, with comments
    overridden: frozenset[str] = frozenset()  # keys that were set from outside

    @classmethod
    def read(cls, path: Path, label: str) -> Document:
        from .reading.files import read_text

        text = path.read_text("utf-8") if path.parent == builtin.LIBRARY else read_text(path)
        try:
            values = tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            raise UserError(
                f"{label}: this is not valid TOML: {error}. Check the quotes and brackets there."
            ) from None
        return cls(path.stem, values, path.parent.resolve(), label, text)

    @classmethod
    def built_in(cls, name: str) -> Document:
        if name not in (names := builtin.groups()):
            raise UserError(
                f"There is no scenario or file {name!r}. {suggest(name, names)} "
                "`stepgrad list` shows the built-in ones."
            )
        return replace(cls.read(builtin.path_of(name), name), folder=Path.cwd())

    def changed(self, changes: Mapping[str, Any]) -> Document:
        if not changes:
            return self
        # Rows can be many, and are never changed in place.
        rows = self.values.get("data", {}).get("rows") if self._has_data else None
        values = copy.deepcopy(self.values, {id(rows): rows})
        for key, value in changes.items():
            _put(values, key, value)
        return replace(self, values=values, overridden=self.overridden | changes.keys())

    @property
    def _has_data(self) -> bool:
        return isinstance(self.values.get("data"), dict)

    def scenario(self) -> Scenario:
        written = self.values.get("format", FORMAT)
        if type(written) is int and written != FORMAT:
            cure = "Upgrade stepgrad" if written > FORMAT else f"Write format = {FORMAT}"
            raise UserError(
                f"{self.place(['format'])}: it is in format {written}, and this stepgrad reads "
                f"format {FORMAT}. {cure}."
            )
        try:
            scenario = msgspec.convert(self.values, Scenario)
        except msgspec.ValidationError as error:
            raise UserError(self._explain(str(error))) from None
        try:
            check_script(scenario.script)
        except UserError as error:
            raise self.locate(error) from None
        return scenario

    def place(self, path: list[str]) -> str:
        """Such as `xor.toml, line 12, train.rate`."""
        key = ".".join(path)
        if any(f"{key}.".startswith(f"{k}.") or k.startswith(f"{key}.") for k in self.overridden):
            return key
        line = _line_of(self.text, path)
        return ", ".join(filter(None, [self.label, line and f"line {line}", key]))

    def locate(self, error: UserError) -> UserError:
        """Adds the file and line to a message that starts with a key."""
        key = re.match(r"(?:data|features|model|train|graph|expect|script)\b[\w.]*", str(error))
        return UserError(self.place(key[0].split(".")) + str(error)[key.end() :]) if key else error

    def _explain(self, message: str) -> str:
        cause, _, where = message.partition(" - at `")
        where = where.rpartition("$")[2].rstrip("`")
        path = [
            name or str(int(index) + 1) for name, index in re.findall(r"\.(\w+)|\[(\d+)\]", where)
        ]
        kinds, value = _types_at(path, self.values)
        if unknown := re.fullmatch(r"Object contains unknown field `(.*)`", cause, re.DOTALL):
            keys = [
                f.name
                for kind in kinds
                if isinstance(kind, inspect.StructType)
                for f in kind.fields
            ]
            return f"{self.place([*path, unknown[1]])}: no such key. {suggest(unknown[1], keys)}"
        if missing := re.fullmatch(r"Object missing required field `(.*)`", cause):
            return f"{self.place(path)}: the key `{missing[1]}` is missing. Add it."
        if cause.startswith(("Invalid enum value", "Invalid value")):
            choices = [
                str(v)
                for kind in kinds
                if isinstance(kind, inspect.LiteralType)
                for v in kind.values
            ]
            return f"{self.place(path)}: {value!r} is not a choice. {suggest(str(value), choices)}"
        if cause.startswith("Expected"):
            wanted = re.sub(r"`(.*?)`", _type_words, cause.partition(", got")[0])
            given = f'"{value}"' if isinstance(value, str) else show_value(value)
            return f"{self.place(path)}: {given[:60]} will not do. {wanted}."
        return f"{self.place(path)}: {cause}"


def _put(values: dict[str, Any], key: str, value: Any) -> None:
    """Set a dotted key. Lists count from 1, and one past the end adds an item. None unsets."""
    parts = key.split(".")
    if len(parts) == 2 and parts[0] == "data" and parts[1] in SOURCES:
        for other in SOURCES if isinstance(values.get("data"), dict) else ():
            values["data"].pop(other, None)
    holder: Any = values
    for depth, part in enumerate(parts):
        last, above = depth == len(parts) - 1, ".".join(parts[:depth])
        if isinstance(holder, list) and above != "data.rows":
            if not (part.isdecimal() and len(part) < 9 and 1 <= int(part) <= len(holder) + 1):
                raise UserError(f"{key}: {above} is a list. Give a place in it, counted from 1.")
            holder += [{}] * (int(part) > len(holder))
            place: Any = int(part) - 1
        elif isinstance(holder, dict):
            place = part
            if not last:
                holder.setdefault(
                    part,
                    []
                    if parts[depth + 1].isdecimal() and depth < 2 and part != "class_weights"
                    else {},
                )
        else:
            raise UserError(f"{key}: {above} has no keys inside it. Set it as a whole.")
        if not last:
            holder = holder[place]
        elif value is None or value == "unset":
            holder.pop(place) if isinstance(holder, list) or place in holder else None
        else:
            holder[place] = value


def _types_at(path: list[str], values: Any) -> tuple[list[inspect.Type], Any]:
    """The types allowed at a place in a scenario, and the value that is there."""
    kinds: list[Any] = [inspect.type_info(Scenario)]
    for part in path:
        structs = [kind for kind in kinds if isinstance(kind, inspect.StructType)]
        if isinstance(values, list) and part.isdecimal():
            values = values[int(part) - 1]
            kinds = [kind.item_type for kind in kinds if isinstance(kind, inspect.ListType)]
        else:
            values = values.get(part) if isinstance(values, dict) else values
            kinds = [f.type for kind in structs for f in kind.fields if f.name == part]
            tags: Any = tuple(kind.tag for kind in structs if kind.tag_field == part)
            kinds += [inspect.LiteralType(tags)] * bool(tags)
        kinds = [each for kind in kinds for each in getattr(kind, "types", [kind])]
        tag = values.get("kind") if isinstance(values, dict) else None
        kinds = [kind for kind in kinds if tag and getattr(kind, "tag", None) == tag] or kinds
    return kinds, values


def _type_words(types: re.Match[str]) -> str:
    return " or ".join(filter(None, (_TYPE_WORDS.get(t, t) for t in types[1].split(" | "))))


def _line_of(text: str, path: list[str]) -> int | None:
    """The line of a key, or else that of its table's header."""
    table: list[str] = []
    counts: dict[str, int] = {}
    found, depth = None, 0
    for number, line in enumerate(text.split("\n"), 1):
        if header := re.match(r"\s*(\[\[?)\s*([a-zA-Z][\w.-]*)\s*\]", line):
            counts[header[2]] = counts.get(header[2], 0) + 1
            here = table = header[2].split(".") + [str(counts[header[2]])] * (header[1] == "[[")
        elif key := re.match(r"\s*([\w.-]+)\s*=", line):
            here = table + key[1].split(".")
        else:
            continue
        if len(here) > depth and path[: len(here)] == here:
            found, depth = number, len(here)
    return found
