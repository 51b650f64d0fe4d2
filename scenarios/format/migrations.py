"""Brings a run file in an older format up to date, as plain JSON, before it is decoded."""

from collections.abc import Callable
from typing import Any

FORMAT = 2
Values = dict[str, Any]


def migrate(values: Values) -> Values:
    """The checksum has been checked by now, so the values may be changed in place."""
    while values["format"] != FORMAT:
        _TO_THE_NEXT[values["format"]](values)
        values["format"] += 1
    return values


def _from_format_1(values: Values) -> None:
    # Only in a sweep is the first run a variant too.
    values["view"] = "runs" if values["runs"][0]["note"] else "overview"
    if values["stored"]:
        values["stored"]["labels"] = values["stored"].pop("truth")
    # Files were read more naively then, and a run must see the very cells that it was trained on.
    for run in values["runs"]:
        data = run["scenario"].get("data", {})
        if "file" in data or "test_file" in data:
            data |= {"raw": True, "encoding": "cp1252"}


_TO_THE_NEXT: dict[int, Callable[[Values], None]] = {1: _from_format_1}
