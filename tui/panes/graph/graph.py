"""The computation from top to bottom: values flow down it, and gradients back up."""

from rich.segment import Segment

from ....engine.views.graph.graph import Among, GraphContent
from ...drawing.border import Keys
from ...drawing.lines import Line, Lines, clamp, fit, indent, joined, length, seg
from ...drawing.text import counted
from ..pane import SIDEWAYS, Action, Pane
from .account import account_lines
from .table import GraphTable

TOKEN_KEYS = {",": -1, ".": 1}
HEAD_AND_RULE = 2
ACCOUNT = 6  # rows kept for the explanation, so that the graph does not jump between substeps
STEADY_FROM = 16  # a pane with fewer rows gives the explanation only those that it needs
SCROLL = 6  # the most rows that one key scrolls by


class GraphPane(Pane[GraphContent]):
    GROW = (1.0, 1.7)
    _top = 0
    _scrolled_at: tuple[str, Among] | None = None  # the substep where the user scrolled

    def keys(self) -> Keys:
        content, keys = self.content, [("s S", "step")]
        if content.unit.total > 1:
            keys.append(("←→", "unit"))
        if content.token:
            keys.append((", .", "token"))
        if content.head and content.head.total > 1:
            keys.insert(1, ("h", "head"))
        if content.in_batch.total > 1:
            keys.append(("↑↓", "example"))
        return [*keys, ("pgup pgdn", "scroll")]

    def heading(self, width: int) -> Line:
        content, palette, parts = self.content, self.palette, []
        if content.phase:
            progress = f" {_counter(content.progress)}" if content.progress.total > 1 else ""
            phase = (
                "inputs" if content.phase == "features" and not content.example else content.phase
            )
            parts.append(seg(phase + progress, palette.warning))
        if content.token:
            parts.append(seg(f'token {_counter(content.token)} "{content.word}"', palette.text))
        if content.head:
            parts.append(seg(f"head {_counter(content.head)}", palette.text))
        if content.example:
            parts.append(seg(f"example {content.example}", palette.text))
        if content.in_batch.total > 1:
            parts.append(seg(f"{_counter(content.in_batch)} in the batch", palette.dim))
        parts.append(seg(counted(content.parameters, "parameter"), palette.dim))
        return joined(([part] for part in parts), "  ", width)

    def wanted_height(self, width: int) -> int:
        return len(self.content.rows) + HEAD_AND_RULE + ACCOUNT + 1

    def press(self, key: str) -> Action | None:
        content = self.content
        if key in SIDEWAYS:
            return [f"unit {_beside(content.unit, SIDEWAYS[key])}"]
        if key in TOKEN_KEYS and content.token:
            return [f"token {_beside(content.token, TOKEN_KEYS[key])}"]
        if key == "h" and content.head:
            return [f"head {_beside(content.head, 1)}", "unit auto"]
        if (distance := self.moved(key)) is None:
            return None
        if key in ("up", "down") and content.in_batch.total > 1:
            return [f"select {distance:+}"]
        self._top += clamp(distance, -SCROLL, SCROLL)
        self._scrolled_at = content.phase, content.progress
        return ()

    def draw(self, width: int, height: int) -> Lines:
        content, palette, count = self.content, self.palette, len(self.content.rows)
        if content.phase:
            share = max(min(ACCOUNT, height // 2), height - count - HEAD_AND_RULE)
            words = indent(
                account_lines(content.account, content.parameters, width - 2, share, palette)
            )
        else:
            share = 1
            words = self.note("This is the next update's whole pass. `s` steps through it.", width)
        if height < STEADY_FROM:
            share = 0
        share = max(share, min(len(words), height * 2 // 3))
        room = clamp(height - share - HEAD_AND_RULE, 0, count)

        if self._scrolled_at != (content.phase, content.progress):
            nodes = [row.node for row in content.rows]
            # The current node comes last, so that it stays in sight if both cannot.
            for node in (content.source, content.node):
                if node is not None and node in nodes:
                    self._top = self.window(self._top, nodes.index(node), room, count)
        self._top = clamp(self._top, 0, count - room)
        self.scroll = self._top, room, count
        table = GraphTable(content, width, palette)
        rows = map(table.line, range(self._top, self._top + room))
        return [table.head(), *rows, self._rule(width), *words]

    def _rule(self, width: int) -> Line:
        """It carries the names of the axes, so that they take no row of their own."""
        line, axes = self.palette.line, self.content.axes
        title = [Segment("─ ", line), seg(f"{axes} ", self.palette.dim)] if axes else []
        return fit([*title, Segment("─" * max(width - length(title), 0), line)], width)


def _counter(among: Among) -> str:
    return f"{among.position + 1}/{among.total}"


def _beside(among: Among, distance: int) -> int:
    """The number of a neighbour, going round at the ends. It counts from 1, as commands do."""
    return (among.position + distance) % among.total + 1
