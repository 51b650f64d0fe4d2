"""Lays the panes of a view out in rows, and redraws only those that have changed.

Whatever a pane is asked goes through `Board._guarded`. If it fails, it says why inside its own
border until it is next worked out, and the others go on.
"""

from __future__ import annotations

import pickle
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate, pairwise
from typing import Any, NamedTuple, TypeVar

from ..drawing import plotting
from ..drawing.border import bordered
from ..drawing.lines import Line, Lines, indent, seg, wrap
from ..panes.catalog import pane_class
from ..panes.pane import Pane
from ..terminal.palette import Palette
from ..worker.messages import Fault, Snapshot

T = TypeVar("T")
BORDER = 2  # rows, or columns, that a pane's border takes
LOWEST = 5  # the fewest rows that a pane gets, with its border
TITLE_SPACE = 6  # the corners, and the gaps round the title and the heading


class Region(NamedTuple):
    """The rectangle of the board that a pane takes, with its border."""

    left: int
    top: int
    width: int
    height: int


class Board:
    def __init__(self, note_fault: Callable[[Fault], None] = lambda fault: None) -> None:
        self._note_fault = note_fault
        self._faults: dict[str, Fault] = {}
        self.regions: dict[str, Region] = {}
        self._panes: dict[str, Pane[Any]] = {}
        self._seen: set[str] = set()
        self._drawn: dict[str, tuple[tuple[Any, ...], Lines]] = {}

    def pane(self, name: str) -> Pane[Any]:
        if name not in self._panes:
            self._panes[name] = Pane()  # if the import fails, this blank one fills its region
            with self._guarded(name):
                self._panes[name] = pane_class(name)()
        return self._panes[name]

    def has_content(self, name: str) -> bool:
        return hasattr(self.pane(name), "content") and name not in self._faults

    def has_news(self, name: str) -> bool:
        """Whether the worker has answered for this pane, with content or with a fault."""
        return self.has_content(name) or name in self._faults

    def is_unseen(self, name: str) -> bool:
        """Whether the pane has not been drawn since it came up, and so knows no rows or room."""
        return name not in self._seen

    def use(self, name: str, action: Callable[[Pane[Any]], T]) -> T | None:
        """Give a pane a key or a click."""
        self._touch(name)
        if self.has_content(name):
            with self._guarded(name):
                return action(self.pane(name))
        return None

    def update(self, snapshot: Snapshot) -> None:
        for name, packed in snapshot.panes.items():
            self._faults.pop(name, None)
            self._touch(name)
            with self._guarded(name):
                if isinstance(content := pickle.loads(packed), Fault):
                    self._fail(name, content)
                else:
                    self.pane(name).content = content
        # A pane that comes back must not show what it knew of another step or run.
        shown = {name for row in snapshot.status.rows for name in row}
        for name in self._panes.keys() - shown:
            vars(self._panes[name]).pop("content", None)
            self._seen.discard(name)
            self._faults.pop(name, None)
            self._touch(name)

    def _touch(self, name: str) -> None:
        """Have the pane drawn afresh in the next frame."""
        self._drawn.pop(name, None)

    def draw(self, snapshot: Snapshot, width: int, height: int, palette: Palette) -> Lines:
        rows = snapshot.status.rows
        if height < LOWEST * len(rows):  # the screen is too low, so only the focused row is shown
            rows = [row for row in rows if snapshot.status.focus in row]
        for name in (name for row in rows for name in row):
            self.pane(name).palette = palette
        widths = [self._widths(row, width) for row in rows]
        lines: Lines = []
        self.regions = {}
        for row, sizes, tall in zip(rows, widths, self._heights(rows, widths, height), strict=True):
            blocks = []
            for name, left, wide in zip(row, accumulate([0, *sizes]), sizes, strict=False):
                self.regions[name] = Region(left, len(lines), wide, tall)
                blocks.append(self._bordered(snapshot, name, wide, tall, palette))
            lines += [[segment for block in blocks for segment in block[y]] for y in range(tall)]
        return lines

    @contextmanager
    def _guarded(self, name: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self._fail(name, Fault.of(error))

    def _fail(self, name: str, fault: Fault) -> None:
        self._faults[name] = fault
        self._note_fault(fault)
        self._touch(name)

    def _widths(self, row: Sequence[str], width: int) -> list[int]:
        """A pane that needs less than its share gives the rest to the last in its row."""
        widths = _divide(width, [self.pane(name).GROW[0] for name in row])
        for index, name in enumerate(row[:-1]):
            if self.has_content(name):
                with self._guarded(name):
                    if (wish := self.pane(name).wanted_width()) is not None:
                        spare = max(widths[index] - wish - BORDER, 0)
                        widths[index], widths[-1] = widths[index] - spare, widths[-1] + spare
        return widths

    def _heights(
        self, rows: Sequence[Sequence[str]], widths: list[list[int]], height: int
    ) -> list[int]:
        claims = [max(self.pane(name).GROW[1] for name in row) for row in rows]
        heights, takers = _divide(height, claims), list(range(len(rows)))
        # A row that needs less than its share gives the rest to the others, the lowest row first.
        for giver in takers[::-1]:
            wanted = self._wanted_height(rows[giver], widths[giver]) if takers[1:] else None
            if wanted is not None and wanted < heights[giver]:
                takers.remove(giver)
                height, heights[giver] = height - wanted, wanted
                shares = _divide(height, [claims[taker] for taker in takers])
                for taker, share in zip(takers, shares, strict=True):
                    heights[taker] = share
        # A message takes lines from the board, which should not cost a table its last row.
        tallest = heights.index(max(heights))
        for index, row in enumerate(rows):
            is_just_short = self._needed_height(row, widths[index]) == heights[index] + 1
            if is_just_short and heights[tallest] > heights[index] + 1:
                heights[index], heights[tallest] = heights[index] + 1, heights[tallest] - 1
        return heights

    def _needed_height(self, row: Sequence[str], widths: list[int]) -> int:
        most = 0
        for name, width in zip(row, widths, strict=True):
            if self.has_content(name):
                with self._guarded(name):
                    most = max(most, self.pane(name).needed_height(width - BORDER) + BORDER)
        return most

    def _wanted_height(self, row: Sequence[str], widths: list[int]) -> int | None:
        """The most lines that a row can use, or None if any of its panes cannot tell."""
        most = LOWEST
        for name, width in zip(row, widths, strict=True):
            wish = None
            if self.has_content(name):
                with self._guarded(name):
                    wish = self.pane(name).wanted_height(width - BORDER)
            if wish is None:
                return None
            most = max(most, wish + BORDER)
        return most

    def _bordered(
        self, snapshot: Snapshot, name: str, width: int, height: int, palette: Palette
    ) -> Lines:
        pane, corner = self.pane(name), _corner(snapshot, name, palette)
        pane.focused, pane.page = name == snapshot.status.focus, height - BORDER
        key = width, height, palette, pane.focused, tuple(corner), plotting.is_ready()
        if name in self._drawn and self._drawn[name][0] == key:
            return self._drawn[name][1]
        lines = None
        if self.has_content(name):
            with self._guarded(name):
                lines = _drawn(pane, name, width, height, corner)
                self._seen.add(name)
        if lines is None:
            fault = self._faults.get(name)
            said = pane.WAITING if snapshot.pending.get(name) else ""
            said = f"This pane cannot be shown. {fault.message}" if fault else said
            style = palette.bad if fault else palette.dim
            body = indent(wrap(said, width - 2 * BORDER, style, palette.key))
            lines = bordered(body, width, height, palette, name, corner=corner, lit=pane.focused)
        self._drawn[name] = key, lines
        return lines


def _drawn(pane: Pane[Any], name: str, width: int, height: int, corner: Line) -> Lines:
    pane.scroll = None
    body, title = pane.draw(width - BORDER, height - BORDER), pane.title(name)
    return bordered(
        body,
        width,
        height,
        pane.palette,
        title,
        heading=pane.heading(width - len(title) - TITLE_SPACE),
        corner=corner,
        keys=pane.keys() if pane.focused else (),
        lit=pane.focused,
        scroll=pane.scroll,
    )


def _corner(snapshot: Snapshot, name: str, palette: Palette) -> Line:
    if not snapshot.running and (share := snapshot.pending.get(name)):
        return [seg(f"working {share:.0%}", palette.warning)]
    if name in snapshot.held:
        return [seg("pause to update", palette.warning)]
    if name == snapshot.status.swappable and not (snapshot.narration and snapshot.narration.locks):
        return [seg("v", palette.key), seg(" more", palette.dim)]
    return []


def _divide(total: int, claims: Sequence[float]) -> list[int]:
    edges = [round(total * done / sum(claims)) for done in accumulate([0, *claims])]
    return [end - start for start, end in pairwise(edges)]
