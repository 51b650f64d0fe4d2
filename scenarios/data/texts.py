"""From a text to the rows of the next-token task: one for each line, or windows on one stream."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from msgspec.structs import replace as replace_keys

from ...engine import limits
from ...engine.data.table import Table
from ...engine.errors import UserError
from ...engine.features.text.next_token import BEFORE, TEXT
from ...engine.features.text.units import LINE_BREAK, composed, numbered, token_bounds
from ..format.schema import Data
from .raw_data import RawData

WINDOW = {"characters": 32, "words": 16}  # tokens, unless data.context is set
# Lines are examples if there are enough of them, and none is longer than a long sentence.
FEWEST_LINES, LONGEST_LINE = 2, 200
PARAGRAPHS = 0.02  # Text with a blank line after more than this share of its lines runs on.


def from_file(path: Path, source: str, data: Data) -> RawData:
    from .reading.plain_text import read_plain_text

    text, encoding, guessed, notes = read_plain_text(path, source, data)
    found = from_text(text, source, data)
    found.table.notes[:0] = notes
    return replace(found, settled=found.settled | ({"encoding": encoding} if guessed else {}))


def standard_input(data: Data) -> Table:
    """It can be read only once, so it is kept as a table of one cell, for `from_table`."""
    from .reading.plain_text import read_plain_text

    found = read_plain_text(None, "standard input", data)
    return Table({TEXT: [found.text]}, "standard input", notes=found.notes)


def prompts(path: Path | None, source: str, data: Data) -> Table:
    """Each line as it is written, since the spaces at its end bear on what comes next."""
    from .reading.plain_text import read_plain_text

    found = read_plain_text(path, source, replace_keys(data, max_characters=limits.FILE_BYTES))
    lines = found.text.removesuffix(LINE_BREAK).split(LINE_BREAK) if found.text else []
    limits.require(len(lines), limits.ROWS, f"lines in {source}", "Give fewer at a time.")
    return Table({TEXT: lines}, source, np.arange(len(lines)) + 1, notes=found.notes)


def from_table(table: Table, data: Data) -> RawData:
    """One column's cells are the lines of the text."""
    if data.target is None and len(table.columns) > 1:
        raise UserError(
            f"name the column that holds the text, as in --target {next(iter(table.columns))}.",
            key="data.target",
        )
    column = table.resolve(data.target or next(iter(table.columns)))
    found = from_text(LINE_BREAK.join(table.texts(column)), table.source, data)
    found.table.notes[:0] = table.notes
    return replace(found, target=column)


def from_text(text: str, source: str, data: Data, breaks: Sequence[int] = ()) -> RawData:
    """`breaks` are offsets in a stream that no window may cross, as where the test text starts."""
    if not text or text.isspace():
        raise UserError(f"{source} is empty. Give a file with some text to learn from.")
    notes = []
    if len(text) > data.max_characters:
        end = text.rfind(LINE_BREAK, data.max_characters // 2, data.max_characters + 1)
        text = text[: end if end > 0 else data.max_characters]
        notes.append(
            f"Only the first {len(text):,} characters of {source} are used. "
            "For more, raise data.max_characters."
        )
    text = composed(text)
    settled: dict[str, Any] = {"lines": _are_lines(text) if data.lines is None else data.lines}
    if settled["lines"]:
        table = _lines(text, source, data)
    else:
        settled["context"] = data.context or WINDOW[data.unit]
        table = _windows(text, source, data, settled["context"], breaks)
    table.notes += notes
    return RawData(table, task="next-token", settled=settled, is_stream=not settled["lines"])


def _are_lines(text: str) -> bool:
    """Names or titles stand alone. Prose, verse and code run on from one line to the next."""
    lines = text.strip().split(LINE_BREAK)
    if len(lines) < FEWEST_LINES or max(map(len, lines)) > LONGEST_LINE:
        return False
    blank = sum(not line or line.isspace() for line in lines)
    indented = sum(line[:1] in (" ", "\t") for line in lines)
    # A list may have a blank line after every item. Wrapped prose has lines of nearly one length,
    # which begin in the middle of a sentence.
    is_spaced_list = not any(map(str.strip, lines[1::2]))
    has_paragraphs = blank > max(1, PARAGRAPHS * len(lines)) and not is_spaced_list
    return not (has_paragraphs or 0.1 < indented / len(lines) < 0.99 or _is_wrapped(lines))


def _is_wrapped(lines: list[str]) -> bool:
    lengths = np.array([len(line) for line in lines])
    widest = np.quantile(lengths, 0.95)
    is_full = (lengths > widest - 12).mean() > 0.7 and widest >= 60
    return bool(is_full and sum(line.rstrip()[-1:].isalpha() for line in lines) > len(lines) / 2)


def _lines(text: str, source: str, data: Data) -> Table:
    limits.require(text.count(LINE_BREAK), limits.ROWS, "lines", "Lower data.max_characters.")
    stripped = list(map(str.strip, text.split(LINE_BREAK)))
    line_numbers = np.flatnonzero(list(map(bool, stripped))) + 1
    lines = list(filter(None, stripped))
    # A line is read after the token that starts it, so it takes one more than its own length.
    lengths, context = numbered(lines, data.unit).lengths + 1, data.context or limits.CONTEXT
    if lengths.max() > context:
        cure = "Raise data.context, or set" if lengths.max() <= limits.CONTEXT else "Set"
        raise UserError(
            f"with its start, this line takes {lengths.max():,} {data.unit}, and the context is "
            f"{context:,}. {cure} data.lines to false, to read the text as one stream.",
            place=f"{source}, line {line_numbers[lengths.argmax()]}",
        )
    return Table({TEXT: lines}, source, line_numbers)


def _windows(text: str, source: str, data: Data, context: int, breaks: Sequence[int]) -> Table:
    bounds = token_bounds(text, data.unit)
    edges = [0, *bounds[:, 0].searchsorted(breaks).tolist(), len(bounds)]
    limits.require(len(bounds) // context, limits.ROWS, "windows", "Raise data.context.")
    firsts = np.concatenate([np.arange(start, end, context) for start, end in pairwise(edges)])
    # The windows cover the whole text, with the spaces between its words.
    starts = [0, *bounds[firsts[1:], 0].tolist(), len(text)]
    texts = [text[start:end] for start, end in pairwise(starts)]
    before = [LINE_BREAK, *(text[start:end] for start, end in bounds[firsts[1:] - 1].tolist())]
    line_numbers = np.cumsum([1, *(window.count(LINE_BREAK) for window in texts[:-1])])
    return Table({TEXT: texts, BEFORE: before}, source, line_numbers)
