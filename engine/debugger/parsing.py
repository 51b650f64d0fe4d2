"""Reads what users type: values, counts, and examples to try."""

import json
import re
from collections.abc import Mapping
from typing import Any

from ..data.dataset import Dataset
from ..data.inputs import Inputs
from ..data.table import Table, plain_name
from ..errors import UserError
from ..features.text.next_token import Vocabulary
from ..figures import brief
from ..toml_text import parse_toml

# A message up to its first full stop. One inside a quoted value, as in 'Mr. X', does not count.
_FIRST_SENTENCE = re.compile(r"""(?:(?<!\w)(['"])(?:\\.|(?!\1)[^\\])*\1|(?!\. ).)+""", re.DOTALL)


def read_value(text: str) -> Any:
    """A TOML value. A bare word is a string, and so is each word of a list such as [a, b]."""
    text = text.strip()
    try:
        parsed = parse_toml(f"value = {text}")
    except ValueError:
        if re.fullmatch(r"-?\.\d+", text):
            return float(text)
        if re.fullmatch(r"\[[^\[\]{}\"']*\]", text):
            return [read_value(item) for item in text[1:-1].split(",")]
        return text
    return parsed["value"] if len(parsed) == 1 else text


def read_count(text: str) -> int:
    """A whole number. None at all counts as 1, so that `next` means `next 1`."""
    digits = text.strip().replace("_", "").replace(",", "")
    if not digits:
        return 1
    if digits.isdecimal() and len(digits) > 18:
        raise UserError("That number is too large. Give one of at most 18 digits.")
    if not digits.isdecimal():
        raise UserError(f"{text.strip()!r} is not a whole number, such as 10.")
    return int(digits)


def read_prompt(text: str) -> str:
    """In double quotes, a prompt keeps the spaces at its ends, and may hold TOML's escapes."""
    is_quoted = len(text) > 1 and text[0] == text[-1] == '"'
    return value if is_quoted and isinstance(value := read_value(text), str) else text


def write_prompt(text: str) -> str:
    """What `read_prompt` reads as exactly this text."""
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")


def read_example(dataset: Dataset, text: str) -> Table:
    """One row: a value for each column that the model reads, in the data's order or by name."""
    names = dataset.pipeline.reads
    if not names or dataset.inputs.candidates > 1:
        raise UserError("This model has no inputs that can be typed.")
    for template, fitted in dataset.pipeline.blocks:
        if isinstance(template, Vocabulary):
            template.require_known(text := read_prompt(text), fitted)
    if len(names) == 1:
        return Table({names[0]: [text]}, "the input")
    separator = next((mark for mark in "|\t" if mark in text), None)
    for mark in [separator] if separator else [mark for mark in ";," if mark in text] or [None]:
        cells = [cell.strip() for cell in text.split(mark)]
        if len(cells) == len(names):
            row = _by_name(cells, names) or dict(zip(names, cells, strict=True))
            return Table({name: [cell] for name, cell in row.items()}, "the input")
    raise UserError(_order(names))


def _by_name(cells: list[str], names: list[str]) -> dict[str, str] | None:
    """The row, if each cell is written as name=value."""
    pairs = [cell.split("=", 1) for cell in cells]
    given = {plain_name(pair[0]): pair[1].strip() for pair in pairs if len(pair) == 2}
    known = given.keys() & set(map(plain_name, names))
    if len(known) == len(names):
        return {name: given[plain_name(name)] for name in names}
    if known:  # Reading these by position could put a value in the wrong column.
        raise UserError(f"Name every value, or none. {_order(names)}")
    return None


def read_inputs(dataset: Dataset, text: str) -> Inputs:
    """The features of a typed example."""
    row, names = read_example(dataset, text), dataset.pipeline.reads
    try:
        return dataset.pipeline.transform(row)
    except UserError as error:
        # Keep only the cause. The rest of the message gives a row and a cure, meant for a file.
        sentence = _FIRST_SENTENCE.match(error.message)
        cause = (sentence[0] if sentence else error.message).rstrip(".")
        raise UserError(f"{cause}. {_order(names)}" if len(names) > 1 else f"{cause}.") from None


def echo(dataset: Dataset, text: str) -> str:
    """A typed example as it was understood: each value by name, then a line for each note."""
    row = read_example(dataset, text)
    named = ", ".join(f"{name} = {cell}" for name, cell in row.row(0).items())
    return "\n".join([named if len(row.columns) > 1 else text, *dataset.pipeline.read(row)[1]])


def _order(names: list[str]) -> str:
    return f"Type {len(names)} values: {' | '.join(names[:8])}{' | ...' if len(names) > 8 else ''}"


def show_changes(changes: Mapping[str, Any]) -> str:
    """Changes of settings, written as they appear in a run's note."""
    return ", ".join(f"{key} = {show_value(value)}" for key, value in changes.items())


def show_value(value: Any, digits: int = 6, commas: bool = False) -> str:
    """A value as a user would type it. With `commas`, a lone number is as they would read it."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return brief(value, digits, commas=commas)
    if isinstance(value, list | tuple):
        return f"[{', '.join(show_value(item, digits) for item in value)}]"
    if isinstance(value, dict):
        return f"{{{', '.join(f'{key} = {show_value(item)}' for key, item in value.items())}}}"
    return "unset" if value is None else str(value)
