"""The computation as a diagram or as a table, above an account of the substep."""

from rich.segment import Segment

from ....engine.figures import counted
from ....engine.views.graph.graph import Among, GraphContent
from ...drawing.border import Keys
from ...drawing.lines import Line, Lines, clamp, fit, indent, joined, length, seg
from ..language.shared import HEAD_KEY, TOKEN_KEYS
from ..pane import SIDEWAYS, Action, Pane
from .account import account_lines
from .diagram import Drawing
from .plan import Plan, plan_for
from .spread import Spread
from .table import GraphTable

HEAD_AND_RULE = 2
ACCOUNT = 6  # rows kept for the explanation, so that the table does not jump between substeps
STEADY_FROM = 16  # a pane with fewer rows gives the explanation only those that it needs
FEWEST = 3  # the rows that a diagram must leave: enough for the chain rule
FEW_UPDATES = 6  # up to so many updates are all shown, even if the table gets less room
MARGIN = 1  # the most blank rows above a diagram, and below it
TALLEST = 30  # the most rows that a diagram asks for
SCROLL = 6  # the most rows that one key scrolls by


class GraphPane(Pane[GraphContent]):
    GROW = (1.0, 1.7)
    _top = 0  # the table's first row in sight
    _first = 0  # the diagram's first column in sight
    _scrolls = False
    _scrolled_at: tuple[str, Among] | None = None  # the substep where the user scrolled

    def keys(self) -> Keys:
        content = self.content
        is_drill = content.diagram and any(box.is_asked for box in content.diagram.boxes)
        keys = [("s S", "step")] * (not is_drill)
        if content.unit.total > 1:
            keys.append(("←→", "unit"))
        if content.token:
            keys.append((", .", "token"))
        if content.head and content.head.total > 1:
            keys.insert(1, (HEAD_KEY, "head"))
        if content.in_batch.total > 1:
            keys.append(("↑↓", "example"))
        keys.append(("#", "digits"))
        if content.diagram:
            keys.append(("D", "diagram" if content.wants_table else "table"))
        return [*keys, *[("pgup pgdn", "scroll")] * self._scrolls]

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
        if plan := self._plan(TALLEST):
            return plan.height + 2 * MARGIN + 1 + ACCOUNT
        return len(self.content.rows) + HEAD_AND_RULE + ACCOUNT + 1

    def press(self, key: str) -> Action | None:
        content = self.content
        if key in SIDEWAYS:
            return [f"unit {_beside(content.unit, SIDEWAYS[key])}"]
        if key in TOKEN_KEYS and content.token:
            return [f"token {_beside(content.token, TOKEN_KEYS[key])}"]
        if key == HEAD_KEY and content.head:
            return [f"head {_beside(content.head, 1)}", "unit auto"]
        if key == "#" or (key == "D" and content.diagram):
            return ["toggle digits" if key == "#" else "toggle table"]
        if (distance := self.moved(key)) is None:
            return None
        if key in ("up", "down") and content.in_batch.total > 1:
            return [f"select {distance:+}"]
        self._top += clamp(distance, -SCROLL, SCROLL)
        self._first += distance if key in ("home", "end") else clamp(distance, -2, 2)
        self._scrolled_at = content.phase, content.progress
        return ()

    def draw(self, width: int, height: int) -> Lines:
        # The same rows are kept through the whole pass, so that the diagram stands still.
        kept = FEWEST + (height >= STEADY_FROM)
        if self.content.account.updates:
            kept = FEW_UPDATES + HEAD_AND_RULE
        plan = self._plan(height - kept) or self._plan(height - FEWEST)
        drawn = self._with_diagram(plan, width, height) if plan else None
        return drawn or self._with_table(width, height)

    def _plan(self, height: int) -> Plan | None:
        diagram = self.content.diagram
        return plan_for(diagram, height) if diagram and not self.content.wants_table else None

    def _with_diagram(self, plan: Plan, width: int, height: int) -> Lines | None:
        content = self.content
        assert content.diagram
        spread = Spread(content.diagram, plan, content.numerals, width)
        if not spread.fits:
            return None
        self._first = spread.first_for(self._first, self._followed())
        self._scrolls = spread.last_from(0) < spread.count - 1
        margin: Lines = [[]] * clamp((height - plan.height - 1 - ACCOUNT) // 2, 0, MARGIN)
        lines = [*margin, *Drawing(content, spread, self.palette).lines(self._first), *margin]
        words = self._words(width, max(height - len(lines) - 1, FEWEST + 1))
        # Until the gradients come, a long account can have the rows that are kept for them.
        while len(lines) + len(words) > height and not "".join(s.text for s in lines[-1]).strip():
            lines.pop()
        if len(lines) + len(words) > height:
            words = self._words(width, height - len(lines))
        if len(lines) + len(words) > height:  # A lower diagram, or else the table, makes room.
            lower = self._plan(min(height - len(words), plan.height - 1))
            return self._with_diagram(lower, width, height) if lower else None
        rule = [self._rule(self._legend(), width)] * (len(lines) + len(words) < height)
        return [*lines, *rule, *words]

    def _with_table(self, width: int, height: int) -> Lines:
        content, count = self.content, len(self.content.rows)
        share = max(min(ACCOUNT, height // 2), height - count - HEAD_AND_RULE)
        updates = content.account.updates
        is_few = updates and len(updates.weights) <= FEW_UPDATES
        words = self._words(width, height if is_few else share)
        if height < STEADY_FROM or not content.phase:
            share = 0
        share = max(share, min(len(words), height * 2 // 3))
        room = clamp(height - share - HEAD_AND_RULE, 0, count)

        # The loss is the last row. It stays put, and the others scroll above it.
        room, count, nodes = max(room - 1, 0), count - 1, [row.node for row in content.rows]
        for node in self._followed():
            if node is not None and node in nodes:
                self._top = self.window(self._top, min(nodes.index(node), count - 1), room, count)
        self._top = clamp(self._top, 0, count - room)
        self.scroll, self._scrolls = (self._top, room, count), room < count
        table = GraphTable(content, width, self.palette)
        rows = [table.line(index) for index in range(self._top, self._top + room)]
        rows.append(table.line(count, after_gap=self._top + room < count))
        title = [seg(content.axes, self.palette.dim)] if content.axes else []
        return [*[table.head()] * (height > 1), *rows, self._rule(title, width), *words]

    def _followed(self) -> list[int | None]:
        """The nodes to keep in sight. The current one is last, so that it stays if both cannot."""
        content = self.content
        if self._scrolled_at == (content.phase, content.progress):
            return []
        inputs = [row.inputs[0] for row in content.rows if row.node == content.node and row.inputs]
        return [content.source if content.source is not None else [*inputs, None][0], content.node]

    def _words(self, width: int, height: int) -> Lines:
        if not self.content.phase:
            return self.note("This is the next update's whole pass. `s` steps through it.", width)
        return indent(account_lines(self.content, width - 2, height, self.palette))

    def _legend(self) -> Line:
        palette = self.palette
        return [
            seg("value", palette.title),
            seg(" in the box  ", palette.dim),
            seg("×local derivative", palette.good),
            seg(" on the edge  ", palette.dim),
            seg("gradient", palette.warning),
            seg(" beneath", palette.dim),
        ]

    def _rule(self, title: Line, width: int) -> Line:
        """It carries the legend or the names of the axes, so that they take no row of their own."""
        line = self.palette.line
        title = [Segment("─ ", line), *title, Segment(" ")] if title else []
        return fit([*title, Segment("─" * max(width - length(title), 0), line)], width)


def _counter(among: Among) -> str:
    return f"{among.position + 1}/{among.total}"


def _beside(among: Among, distance: int) -> int:
    """The number of a neighbour, going round at the ends. It counts from 1, as commands do."""
    return (among.position + distance) % among.total + 1
