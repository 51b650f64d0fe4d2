"""Edits to the data: rows that are dropped, relabelled, moved or added."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from ..figures import counted

Cell = str | bool | int | float
Cells = Mapping[str, Cell]  # by the column's name


@dataclass(frozen=True)
class RowEdits:
    """Rows count from 0 here, and from 1 in a scenario. Added rows follow the table's last."""

    drop: frozenset[int] = frozenset()
    relabel: Mapping[int, Cell] = field(default_factory=dict)
    move: Mapping[int, Cells] = field(default_factory=dict)
    add: tuple[Cells, ...] = ()

    def __bool__(self) -> bool:
        return any((self.drop, self.relabel, self.move, self.add))

    def dropping(self, rows: Iterable[int]) -> RowEdits:
        return replace(self, drop=self.drop.union(map(int, rows)))

    def relabelling(self, labels: Mapping[int, Cell]) -> RowEdits:
        return replace(self, relabel={**self.relabel, **{int(r): x for r, x in labels.items()}})

    def moving(self, row: int, cells: Cells) -> RowEdits:
        return replace(self, move={**self.move, row: {**self.move.get(row, {}), **cells}})

    def adding(self, cells: Cells) -> RowEdits:
        return replace(self, add=(*self.add, cells))

    def without_label(self, row: int) -> RowEdits:
        return replace(self, relabel={r: label for r, label in self.relabel.items() if r != row})

    def restoring(self, rows: Iterable[int], size: int) -> RowEdits:
        """With these rows as the source has them, where it has `size` rows.

        A row that was added is dropped, so that those added after it keep their numbers. If it
        was dropped already, it comes back.
        """
        restored = set(rows)
        added = {row for row in restored if row >= size} - self.drop
        drop, add = self.drop - restored | added, self.add
        while add and (last := size + len(add) - 1) in added:
            drop, add = drop - {last}, add[:-1]
        relabel = {row: label for row, label in self.relabel.items() if row not in restored}
        move = {row: cells for row, cells in self.move.items() if row not in restored}
        return RowEdits(drop, relabel, move, add)

    def settings(self) -> dict[str, Any]:
        """The scenario keys that say all this. An empty one is None, which removes the key."""
        return {
            "data.drop": [row + 1 for row in sorted(self.drop)] or None,
            "data.relabel": {str(r + 1): x for r, x in sorted(self.relabel.items())} or None,
            "data.move": {str(r + 1): dict(x) for r, x in sorted(self.move.items())} or None,
            "data.add": [dict(cells) for cells in self.add] or None,
        }

    def rows(self, size: int) -> dict[str, set[int]]:
        """The rows that each kind of edit bears on, where the source has `size` rows.

        Once a row is dropped, its other edits have no effect, so it is listed only as dropped.
        """
        added = set(range(size, size + len(self.add)))
        return {
            "relabelled": self.relabel.keys() - self.drop - added,
            "moved": self.move.keys() - self.drop - added,
            "added": added - self.drop,
            "dropped": set(self.drop - added),
        }

    def summary(self, size: int, among: set[int] | None = None) -> str:
        """Such as "3 rows relabelled, 1 dropped"."""
        found = {v: rows if among is None else rows & among for v, rows in self.rows(size).items()}
        done = [(len(rows), verb) for verb, rows in found.items() if rows]
        return ", ".join(
            f"{count:,} {verb}" if index else f"{counted(count, 'row')} {verb}"
            for index, (count, verb) in enumerate(done)
        )
