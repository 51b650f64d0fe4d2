"""Lays the panes of a view out in rows, and redraws only those that have changed."""

from __future__ import annotations

from collections.abc import Sequence
from importlib import import_module
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from ..terminal.palette import Palette
from ..worker.messages import Snapshot
from .frame import framed
from .lines import Line, Lines, seg
from .pane import Pane


class Place(NamedTuple):
    left: int
    top: int
    width: int
    height: int


class Board:
    def __init__(self) -> None:
        self.places: dict[str, Place] = {}
        self._panes: dict[str, Pane[Any]] = {}
        self._drawn: dict[str, tuple[tuple[Any, ...], Lines]] = {}

    def pane(self, name: str) -> Pane[Any]:
        if name not in self._panes:
            self._panes[name] = import_module(f"..panes.{name}", __package__).Widget()
        return self._panes[name]

    def has_view(self, name: str) -> bool:
        return hasattr(self.pane(name), "view")

    def update(self, snapshot: Snapshot) -> None:
        for name, view in snapshot.panes.items():
            self.pane(name).view = view
            self.touch(name)
        # A pane that comes back must not show what it knew of another step or run.
        shown = {name for row in snapshot.status.rows for name in row}
        for name in self._panes.keys() - shown:
            vars(self._panes[name]).pop("view", None)
            self.touch(name)

    def touch(self, name: str) -> None:
        self._drawn.pop(name, None)

    def draw(self, snapshot: Snapshot, width: int, height: int, palette: Palette) -> Lines:
        rows = snapshot.status.rows
        if height < 5 * len(rows):  # too low for them all
            rows = [row for row in rows if snapshot.status.focus in row]
        for name in (name for row in rows for name in row):
            self.pane(name).palette = palette
        widths = [_share(width, [self.pane(name).GROW[0] for name in row]) for row in rows]
        lines: Lines = []
        self.places = {}
        for row, sizes, tall in zip(rows, widths, self._heights(rows, widths, height), strict=True):
            blocks = []
            for name, left, wide in zip(row, accumulate([0, *sizes]), sizes, strict=False):
                self.places[name] = Place(left, len(lines), wide, tall)
                blocks.append(self._framed(snapshot, name, wide, tall, palette))
            lines += [[segment for block in blocks for segment in block[y]] for y in range(tall)]
        return lines

    def _heights(
        self, rows: Sequence[Sequence[str]], widths: list[list[int]], height: int
    ) -> list[int]:
        heights = _share(height, [max(self.pane(name).GROW[1] for name in row) for row in rows])
        # A row that needs less than its share gives the rest to the other.
        for place in reversed(range(len(rows))) if len(rows) == 2 else ():
            wishes: list[Any] = [
                self.pane(name).wanted_height(wide - 2) if self.has_view(name) else None
                for name, wide in zip(rows[place], widths[place], strict=True)
            ]
            if None not in wishes and (spare := heights[place] - max(*wishes, 3) - 2) > 0:
                heights[place] -= spare
                heights[1 - place] += spare
                break
        return heights

    def _framed(
        self, snapshot: Snapshot, name: str, width: int, height: int, palette: Palette
    ) -> Lines:
        pane, status = self.pane(name), snapshot.status
        corner: Line = [seg("v", palette.key), seg(" more", palette.dim)] * (
            name == status.swappable
        )
        if share := snapshot.pending.get(name, 0) * (not snapshot.running):
            corner = [seg(f"working {share:.0%}", palette.warning)]
        elif name in snapshot.held:
            corner = [seg("pause to update", palette.warning)]
        pane.focused, pane.page = name == status.focus, height - 2
        key = width, height, palette, pane.focused, tuple(corner)
        if name in self._drawn and self._drawn[name][0] == key:
            return self._drawn[name][1]
        if self.has_view(name):
            pane.scroll = None
            body, title = pane.draw(width - 2, height - 2), pane.title(name)
            heading, keys = (
                pane.heading(width - len(title) - 6),
                pane.keys() if pane.focused else (),
            )
        else:
            body, title, heading, keys = [], name, [], ()
        lines = framed(
            body, width, height, palette, title,
            heading=heading, corner=corner, keys=keys, lit=pane.focused, scroll=pane.scroll,
        )  # fmt: skip
        self._drawn[name] = key, lines
        return lines


def _share(total: int, claims: Sequence[float]) -> list[int]:
    edges = [round(total * done / sum(claims)) for done in accumulate([0, *claims])]
    return [end - start for start, end in pairwise(edges)]
