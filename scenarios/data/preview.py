"""A first look at a data file's columns, for someone who has yet to choose its target."""

import tempfile
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...engine.data.parse_numbers import cell_text
from ...engine.data.table import Table
from ...engine.errors import UserError
from .reading.files import read_table
from .reading.grid import HEAD
from .reading.header import looks_like_header
from .reading.request import numbered_columns
from .task_kind import TaskKind, guess_task

START = 256_000  # bytes: of a longer file only so many are read, if its format allows
MOST_ROWS = 2000  # that a column is judged on
SHOWN = 40  # values of each column


class ColumnPreview(NamedTuple):
    task: TaskKind
    rows: int  # how many were looked at
    distinct: int
    blanks: int
    commonest: list[tuple[str, int]]  # values, each with its count


class Preview:
    def __init__(self, path: Path) -> None:
        start = _start_of(path)
        self._table = _table(path) if start is None else start
        self.rows = len(self._table) if start is None else None  # None if only a part was read
        self.names = list(self._table.columns)
        # Columns with no header are numbered, and can be the target only by their position.
        self.by_position = _is_numbered(self._table)
        if len(self._table) > MOST_ROWS:
            self._table = self._table.take(
                np.linspace(0, len(self._table) - 1, MOST_ROWS, dtype=int)
            )

    def target(self, name: str) -> str:
        """What to give as the target, to mean this column."""
        return str(self.names.index(name) + 1) if self.by_position else name

    def first_values(self, name: str) -> list[str]:
        return [cell_text(cell) for cell in self._table.column(name)[:SHOWN]]

    def column(self, name: str) -> ColumnPreview:
        labels = self._table.labels(name)
        counts = Counter(label for label in labels if label is not None)
        task, blanks = guess_task(self._table, name), len(labels) - counts.total()
        return ColumnPreview(task, len(labels), len(counts), blanks, counts.most_common(SHOWN))


def _table(path: Path) -> Table:
    """Given a target's position, the reader judges whether the first row is a header."""
    with suppress(UserError):
        table = read_table(path, wanted=["last"], target="last")
        head = [list(table.row(row).values()) for row in range(min(len(table), HEAD))]
        # In doubt the reader sees no header, whereas most files that people save have one.
        if not (_is_numbered(table) and looks_like_header(head, in_doubt=True)):
            return table
    return read_table(path)


def _is_numbered(table: Table) -> bool:
    return list(table.columns) == numbered_columns(len(table.columns))


def _start_of(path: Path) -> Table | None:
    """The first rows of a long file. A workbook, an archive or a JSON list cannot be cut short."""
    with suppress(UserError, OSError):
        if path.is_file() and path.stat().st_size > START:
            with path.open("rb") as file, tempfile.TemporaryDirectory() as folder:
                lines, _, _ = file.read(START).rpartition(b"\n")
                Path(folder, path.name).write_bytes(lines)
                return _table(Path(folder, path.name))
    return None
