"""Reads the values and counts that users type, and writes values as they would type them."""

import json
import re
from collections.abc import Mapping
from typing import Any

from ...errors import UserError
from ...figures import brief
from ...toml_text import parse_toml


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
