"""Reads a file a part at a time, so that the memory needed does not grow with it.

The readers of whole files do the work. They judge a format by its first rows, so each later part is
read with those rows put above it, and is then known to be read alike if those come out the same.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ....engine import limits
from ....engine.data.columns import as_texts
from ....engine.data.table import Table
from ....engine.errors import UserError
from .checks import SAMPLE
from .decoding import Decoder
from .extra_rows import skipped_notes, total_words
from .files import is_text, read, read_content, read_lines
from .finishing import finish_file
from .grid import HEAD
from .parquet import is_parquet, parquet_parts
from .request import Found, Quoting, Request
from .unpacking import Stream, opened

FIRST = 2**20  # This many bytes show the format. A shorter file is read whole.
# Parts double in size until they have so many bytes or lines. Larger ones would be no quicker.
MOST_BYTES, MOST_LINES = 8 * FIRST, 50_000
HEAD_ROWS = 2 * HEAD + 1  # No reader looks further than this to judge a format.


class Unsettled(UserError):
    """A later part of a file shows that the whole of it would be read in another way."""


def read_in_parts(path: Path | None, request: Request, multiple: int) -> Iterator[Table]:
    """The rows of `read`, in tables of which all but the last have a `multiple` of so many.

    With no path, this reads standard input. What cannot be read in parts comes as one table.
    """
    if path is not None and path.is_dir():
        yield read(path, request)
        return
    with opened(path, request.source) as stream:
        start = stream.read(FIRST)
        if is_parquet(start) and path is not None and stream.is_plain_file:
            for table in parquet_parts(path, request, multiple):
                yield finish_file(table, request)
            return
        if not stream.ended and is_text(start):
            text = _Text(stream, request, multiple)
            if first := text.first(start):
                stream.forget()
                yield first
                yield from text.others()
                return
        content = stream.whole()
    yield read_content([content], request)


class _Text:
    def __init__(self, stream: Stream, request: Request, multiple: int) -> None:
        self._stream, self._request, self._multiple = stream, request, multiple
        self._decoder = Decoder(request.source, request.encoding)
        self._head: list[str] = []  # the file's first lines, once they have been handed on
        self._head_cells: dict[str, list[str]] = {}
        self._waiting: list[str] = []  # lines that have not been handed on
        self._shift = 0  # how many lines lie between those two
        self._size = FIRST
        self._quoting: Quoting = "strict"
        self._has_quotes = False
        self._skipped: dict[int, str] = {}
        self._totals: set[str] = set()

    def first(self, start: bytes) -> Table | None:
        """None if the file must be read whole, which is also how an early fault is reported."""
        with suppress(UserError):
            self._waiting = self._decoder.lines(start, final=False)
            while not self._stream.ended:
                if table := self._part():
                    return table
                self._fill()
        return None

    def others(self) -> Iterator[Table]:
        while not self._stream.ended:
            try:
                self._fill()
            except UserError as error:
                if error.place:  # Had these bytes come first, they might have shown an encoding.
                    raise Unsettled(error.message, place=error.place) from None
                raise
            try:
                table = self._part()
            except Unsettled:
                raise
            except UserError as error:
                raise self._relocated(error) from None
            if table:
                yield table

    def _fill(self) -> None:
        # If the last try gave no rows, the lines double, so that they are not read too many times.
        held, lines = sum(map(len, self._waiting)), max(MOST_LINES, 2 * len(self._waiting))
        limits.require(held, limits.FILE_BYTES, f"bytes in a row of {self._request.source}", SAMPLE)
        self._size = min(2 * self._size, MOST_BYTES)
        for _ in range(max(self._size, held) // FIRST):
            data = self._stream.read(FIRST)
            self._waiting += self._decoder.lines(data, self._stream.ended)
            if self._stream.ended or len(self._waiting) >= lines:
                break

    def _part(self) -> Table | None:
        """The waiting rows that can be handed on, if there are enough."""
        ended, found = self._stream.ended, Found(quoting=self._quoting, skipped={})
        request = replace(self._request, goes_on=not ended, totals_above=self._totals, found=found)
        lines = self._head + self._waiting
        table = finish_file(read_lines(lines.copy(), request), request)
        if table.lines is None:
            raise UserError("its rows are not on lines of their own.", place=request.source)
        start, end = HEAD_ROWS if self._head else 0, len(table)
        if not ended:
            # The last row always waits: what follows may show it to be more than it seems.
            end -= (end - start - 1) % self._multiple + 1
            if end <= max(start, HEAD_ROWS) or not _start_lines(table, HEAD_ROWS, end):
                return None
        if self._head:
            self._require_alike(table, found)
        cut = len(lines) if ended else int(table.lines[end]) - 1
        self._note_skipped(found, cut)
        columns = {name: cells[start:end] for name, cells in table.columns.items()}
        self._totals.update(*(total_words(c) for c in columns.values() if isinstance(c, list)))
        notes = [*self._decoder.notes, *table.notes]
        if ended:
            notes += skipped_notes(self._skipped, request.source)
        part = Table(columns, table.source, table.lines[start:end] + self._shift, notes=notes)
        part.decimal, part.dates = table.decimal, table.dates
        if not self._head:
            self._head, self._head_cells = lines[: table.lines[HEAD_ROWS] - 1], _head_cells(table)
        self._quoting = found.quoting
        self._has_quotes = self._has_quotes or any('"' in line for line in lines[:cut])
        self._waiting, self._shift = lines[cut:], self._shift + cut - len(self._head)
        return part

    def _note_skipped(self, found: Found, cut: int) -> None:
        for line, why in (found.skipped or {}).items():
            if len(self._head) < line <= cut:
                self._skipped[line + self._shift] = why

    def _require_alike(self, table: Table, found: Found) -> None:
        if new := [name for name in table.columns if name not in self._head_cells]:
            what = f"has the column {new[0]!r}, which earlier rows lack"
        elif found.quoting != self._quoting and (self._has_quotes or found.quoting == "loose"):
            what = "breaks the rules for quotes, which earlier rows kept"
        elif _head_cells(table) != self._head_cells:
            what = "is laid out unlike the earlier rows"
        else:
            return
        first = len(self._head) + self._shift + 1
        place = f"{table.source}, lines {first} to {first + len(self._waiting) - 1}"
        raise Unsettled(f"a row {what}.", place=place)

    def _relocated(self, error: UserError) -> UserError:
        """The readers numbered the lines that they were shown, and not those of the file."""
        line = re.compile(rf"({re.escape(self._request.source)}, line )(\d+)")

        def shifted(text: str) -> str:
            return line.sub(lambda found: f"{found[1]}{int(found[2]) + self._shift}", text)

        return UserError(shifted(error.message), error.key, shifted(error.place))


def _head_cells(table: Table) -> dict[str, list[str]]:
    return {name: as_texts(cells[:HEAD_ROWS]) for name, cells in table.columns.items()}


def _start_lines(table: Table, *rows: int) -> bool:
    """Whether these rows start lines. In JSON, one line may hold several."""
    lines = table.lines
    return lines is not None and all(lines[row] > lines[row - 1] for row in rows)
