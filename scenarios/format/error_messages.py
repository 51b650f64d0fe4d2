"""Turns the schema's refusal of a scenario into a place and a sentence for its author."""

import re
from functools import cache
from typing import Any

from msgspec import inspect

from ...engine.debugger.parsing.values import show_value
from ...engine.errors import suggest
from .schema import Scenario

_TYPE_WORDS = {
    "int": "a whole number",
    "float": "a number",
    "str": "text",
    "bool": "true or false",
    "array": "a list",
    "object": "a table",
    "null": "",
}


def error_message(message: str, values: dict[str, Any]) -> tuple[list[str], str]:
    """From msgspec's message: the path to the faulty key, and what to say about it."""
    cause, _, where = message.rpartition(" - at `") if " - at `" in message else (message, "", "")
    steps = re.findall(r"\.(\w+)|\[(\d+)\]|(\[\.\.\.\])", where.rpartition("$")[2])
    path = []
    for name, index, unnamed in steps:
        if unnamed:  # msgspec does not say which key of a free table it was
            break
        path.append(name or str(int(index) + 1))
    kinds, value = _types_at(path, values)

    if unknown := re.fullmatch(r"Object contains unknown field `(.*)`", cause, re.DOTALL):
        return [*path, unknown[1]], f"no such key. {_key_hint(unknown[1], path, kinds)}"
    if missing := re.fullmatch(r"Object missing required field `(.*)`", cause):
        return path, f"the key `{missing[1]}` is missing. Add it."
    if cause.startswith(("Invalid enum value", "Invalid value")):
        literals = (kind for kind in kinds if isinstance(kind, inspect.LiteralType))
        choices = [str(choice) for kind in literals for choice in kind.values]
        return path, f"{value!r} is not a choice. {suggest(str(value), choices)}"
    if cause.startswith("Expected"):
        wanted = re.sub(r"`(.*?)`", _type_words, cause.partition(", got")[0])
        given = f'"{value}"' if isinstance(value, str) else show_value(value)
        if isinstance(value, float) and "whole" in wanted:
            given = repr(value)  # 1e3 would otherwise look like the whole number that it is not
        if wanted == "Expected text" and isinstance(value, int | float):
            wanted += f""". Put it in quotes; in a shell, as '"{given[:60]}"\'"""
        return path, f"{given[:60]} will not do. {wanted}."
    return path, cause


@cache
def _schema() -> Any:
    return inspect.type_info(Scenario)


def _key_hint(key: str, path: list[str], kinds: list[inspect.Type]) -> str:
    """Suggest the right table for a misplaced key, or else the nearest key of this table."""
    homes = [f"'{table.name}.{key}'" for table in _schema().fields if key in _keys([table.type])]
    if homes and len(path) < 2:
        return f"Did you mean {' or '.join(homes)}?"
    return suggest(key, _keys(kinds))


def _keys(kinds: list[inspect.Type]) -> list[str]:
    return [f.name for kind in kinds if isinstance(kind, inspect.StructType) for f in kind.fields]


def _types_at(path: list[str], values: Any) -> tuple[list[inspect.Type], Any]:
    """The types allowed at a path in a scenario, and the value that is there."""
    kinds: list[Any] = [_schema()]
    for part in path:
        structs = [kind for kind in kinds if isinstance(kind, inspect.StructType)]
        if isinstance(values, list | tuple) and part.isdecimal():
            values = values[int(part) - 1]
            kinds = [kind.item_type for kind in kinds if isinstance(kind, inspect.ListType)]
        else:
            values = values.get(part) if isinstance(values, dict) else values
            kinds = [f.type for kind in structs for f in kind.fields if f.name == part]
            tags: Any = tuple(kind.tag for kind in structs if kind.tag_field == part)
            if tags:
                kinds.append(inspect.LiteralType(tags))
        # Of a union, only the member that the value's `kind` names counts.
        kinds = [each for kind in kinds for each in getattr(kind, "types", [kind])]
        tag = values.get("kind") if isinstance(values, dict) else None
        kinds = [kind for kind in kinds if tag and getattr(kind, "tag", None) == tag] or kinds
    return kinds, values


def _type_words(types: re.Match[str]) -> str:
    return " or ".join(filter(None, (_TYPE_WORDS.get(t, t) for t in types[1].split(" | "))))
