"""The computation from top to bottom: values flow down it, and gradients back up."""

from rich.segment import Segment

from ...engine.debugger.views.graph import Among, GraphView
from ..widgets.figures import counted
from ..widgets.frame import Keys
from ..widgets.graph_account import account_lines
from ..widgets.graph_table import GraphTable
from ..widgets.lines import Line, Lines, clamp, indent, joined, seg
from ..widgets.pane import SIDEWAYS, Action, Pane

TOKEN_KEYS = {",": -1, ".": 1}
HEAD_AND_RULE = 2
ACCOUNT = 6  # rows; a steady share for the words keeps the graph from jumping about
STEADY_FROM = 16  # a lower pane cannot spare a row for that
SCROLL = 6  # the most rows that one key scrolls by


class Widget(Pane[GraphView]):
    GROW = (1.0, 1.7)
    _top = 0
    _scrolled_at: tuple[str, Among] | None = None  # the stop at which the user scrolled away

    def keys(self) -> Keys:
        view, keys = self.view, [("s S", "step")]
        if view.unit.total > 1:
            keys.append(("←→", "unit"))
        if view.token:
            keys.append((", .", "token"))
        if view.in_batch.total > 1:
            keys.append(("↑↓", "example"))
        return [*keys, ("pgup pgdn", "scroll")]

    def heading(self, width: int) -> Line:
        view, palette, parts = self.view, self.palette, []
        if view.phase:
            progress = f" {_place(view.progress)}" if view.progress.total > 1 else ""
            phase = "inputs" if view.phase == "features" and not view.example else view.phase
            parts.append(seg(phase + progress, palette.warning))
        if view.token:
            parts.append(seg(f'token {_place(view.token)} "{view.word}"', palette.text))
        if view.example:
            parts.append(seg(f"example {view.example}", palette.text))
        if view.in_batch.total > 1:
            parts.append(seg(f"{_place(view.in_batch)} in the batch", palette.dim))
        parts.append(seg(counted(view.parameters, "parameter"), palette.dim))
        return joined(([part] for part in parts), "  ", width)

    def wanted_height(self, width: int) -> int:
        return len(self.view.rows) + HEAD_AND_RULE + ACCOUNT + 1

    def press(self, key: str) -> Action | None:
        view = self.view
        if key in SIDEWAYS:
            return [f"unit {_beside(view.unit, SIDEWAYS[key])}"]
        if key in TOKEN_KEYS and view.token:
            return [f"token {_beside(view.token, TOKEN_KEYS[key])}"]
        if (distance := self.moved(key)) is None:
            return None
        if key in ("up", "down") and view.in_batch.total > 1:
            return [f"select {distance:+}"]
        self._top += clamp(distance, -SCROLL, SCROLL)
        self._scrolled_at = view.phase, view.progress
        return ()

    def draw(self, width: int, height: int) -> Lines:
        view, palette, count = self.view, self.palette, len(self.view.rows)
        if view.phase:
            share = max(min(ACCOUNT, height // 2), height - count - HEAD_AND_RULE)
            words = indent(account_lines(view.account, view.parameters, width - 2, share, palette))
        else:
            share = 1
            words = self.note("This is the next update's whole pass. `s` steps through it.", width)
        if height < STEADY_FROM:
            share = 0
        share = max(share, min(len(words), height * 2 // 3))
        room = clamp(height - share - HEAD_AND_RULE, 0, count)

        if self._scrolled_at != (view.phase, view.progress):
            nodes = [row.node for row in view.rows]
            for node in (view.source, view.node):  # the second wins, if both cannot be in sight
                if node is not None and node in nodes:
                    self._top = self.window(self._top, nodes.index(node), room, count)
        self._top = clamp(self._top, 0, count - room)
        self.scroll = self._top, room, count
        table = GraphTable(view, width, palette)
        rows = map(table.line, range(self._top, self._top + room))
        return [table.head(), *rows, [Segment("─" * width, palette.line)], *words]


def _place(among: Among) -> str:
    return f"{among.place + 1}/{among.total}"


def _beside(among: Among, distance: int) -> int:
    """Going round at the ends, and counted from 1 as commands do."""
    return (among.place + distance) % among.total + 1
