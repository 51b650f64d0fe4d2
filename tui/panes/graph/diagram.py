"""The graph as a lecturer would draw it: values go to the right, and gradients come back."""

from rich.style import Style

from ....engine.views.graph.diagram import Arrow
from ....engine.views.graph.graph import GraphContent
from ...drawing.lines import Lines, width_of
from ...terminal.palette import Palette
from .boxes import FLAT_ROWS
from .grid import Grid
from .placement import Link, Vertex
from .spread import STUB, Spread


class Drawing:
    def __init__(self, content: GraphContent, spread: Spread, palette: Palette) -> None:
        self._content, self._spread, self._palette = content, spread, palette

    def lines(self, first: int) -> Lines:
        """`first` is the first column in sight."""
        spread = self._spread
        grid, last = Grid(spread.width, spread.plan.height), spread.last_from(first)
        is_cut = last < spread.count - 1
        shift = len(STUB) * bool(first) - spread.starts[first]
        if not first and not is_cut:
            shift += max(spread.width - spread.ends[-1] + spread.starts[0], 0) // 2
        loss_shift = spread.width - spread.ends[-1]
        shifts = dict.fromkeys(range(first, last + 1), shift)
        shifts[spread.count] = loss_shift if is_cut else shift

        for index in range(first, last + 1 - is_cut):
            self._draw_gap(grid, index, shift)
        if first:
            for vertex in filter(lambda vertex: vertex.ins, spread.columns[first]):
                grid.write(
                    vertex.row, spread.lefts[first] + shift - len(STUB), STUB, self._palette.dim
                )
        if is_cut:
            start = spread.lefts[last] + spread.widths[last] + shift
            self._draw_cut(grid, last, start, spread.lefts[-1] + loss_shift)
        for index, moved in shifts.items():
            for vertex in spread.columns[index]:
                if vertex.node is not None:
                    self._draw_node(grid, vertex.node, vertex.row, spread.lefts[index] + moved)
        return grid.lines()

    def _draw_cut(self, grid: Grid, last: int, start: int, end: int) -> None:
        spread = self._spread
        (loss,) = spread.columns[-1]
        for vertex in filter(lambda vertex: vertex.outs, spread.columns[last]):
            left = start - spread.widths[last] * (vertex.node is None)
            grid.write(vertex.row, left, STUB[0] * (end - left - 1), self._palette.dim)
        grid.write(loss.row, end - len(STUB), STUB, self._palette.dim)
        hidden = sum(s.node is not None for c in spread.columns[last + 1 : -1] for s in c)
        if len(note := f" {hidden} more ") + len(STUB) <= end - start:
            grid.write(loss.row, (start + end - len(note)) // 2, note, self._palette.dim)

    def _draw_node(self, grid: Grid, node: int, row: int, left: int) -> None:
        spread = self._spread
        self._draw_box(grid, node, row, left)
        if node not in spread.plan.perched:
            return
        arrow = spread.diagram.arrows[spread.plan.perched[node]]
        drop = left + spread.shapes[node].entry
        self._draw_box(grid, arrow.source, row - FLAT_ROWS, drop - 1)
        ink = self._ink(arrow)
        grid.write(row - 3, drop, "▲" if arrow.is_passed else "┬", ink)
        grid.write(row - 2, drop, "┃" if arrow.is_current else "│", ink)
        grid.write(row - 1, drop, "┴" if arrow.is_passed else "▼", ink)
        if spread.shapes[node].box.shows_values:
            for label in spread.labels(arrow, by_row=False):
                grid.write(row - 2, drop - width_of(label), label, self._palette.good)

    def _draw_box(self, grid: Grid, node: int, row: int, left: int) -> None:
        content, shape = self._content, self._spread.shapes[node]
        lit = "gradient" if content.phase == "backward" else "value"
        boxes = self._spread.diagram.boxes
        chosen = next((box.node for box in boxes if box.is_asked), content.node)
        lit = "gradient" if shape.box.is_asked else lit
        shape.draw(grid, row, left, self._palette, lit if node == chosen else "")

    def _draw_gap(self, grid: Grid, index: int, shift: int) -> None:
        spread = self._spread
        links = [link for vertex in spread.columns[index] for link in vertex.outs]
        arrows = spread.diagram.arrows
        # Where links share a stretch, the one that matters most is drawn last.
        links.sort(key=lambda link: (arrows[link.edge].is_current, arrows[link.edge].is_passed))
        start = spread.lefts[index] + spread.widths[index] + shift
        end = spread.lefts[index + 1] + shift - 1
        buses = end - spread.buses(index + 1) - spread.sizes.padding // 2
        labels = start + 1 + spread.splits(index)
        for link in links:
            source, target, arrow = link.source, link.target, arrows[link.edge]
            ink, track, turn = self._ink(arrow), link.track, buses + (target.bus or 0)
            # A waypoint has no box, so its line runs across the column.
            leaves = start - spread.widths[index] * (source.node is None)
            out = [(source.row, leaves), (source.row, start + 1), (track, start + 1)]
            onward = [(track, labels), (track, turn), (target.row, turn), (target.row, end)]
            grid.line([*out, onward[0]], source, ink, arrow.is_current)
            grid.line(onward, target, ink, arrow.is_current)
        for link in links:
            self._draw_marks(grid, link, (start, labels, buses, end))

    def _draw_marks(self, grid: Grid, link: Link, columns: tuple[int, int, int, int]) -> None:
        """A link's arrowhead, which turns round once the gradient has passed, and its labels."""
        spread = self._spread
        (start, labels, buses, end), arrow = columns, spread.diagram.arrows[link.edge]
        source, target, ink = link.source, link.target, self._ink(arrow)
        if arrow.is_passed and source.node is not None:
            grid.write(source.row, start, "◀", ink)
        if target.node is not None and not self._has_passed(target):
            grid.write(target.row, end, "▶", ink)
        if source.node is None:
            return
        by_row = len(source.outs) == 1
        if not spread.shapes[arrow.target].box.shows_values:
            if not by_row:  # Two bare lines between the same nodes would look like one more box.
                grid.write(link.track, (labels + buses) // 2, "▶", ink)
            return
        texts = spread.labels(arrow, by_row)
        left = (labels + buses - max(map(width_of, texts), default=0)) // 2
        for unit, text in enumerate(texts):
            is_chosen = len(texts) == 1 or unit == spread.shapes[source.node].anchor
            bold = Style(bold=is_chosen and arrow.is_current and arrow.is_passed)
            grid.write(link.track + unit, left, text, self._palette.good + bold)

    def _has_passed(self, vertex: Vertex) -> bool:
        return any(self._spread.diagram.arrows[link.edge].is_passed for link in vertex.ins)

    def _ink(self, arrow: Arrow) -> Style:
        if arrow.is_current:
            return self._palette.key
        return self._palette.warning if arrow.is_passed else self._palette.dim
