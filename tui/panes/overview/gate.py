"""A truth table beside the output unit, whose wires carry the selected line of the table."""

from rich.segment import Segment

from ....engine.views.overview.gate import Case, GateContent
from ...drawing.figures import verdict
from ...drawing.lines import (
    Line,
    Lines,
    beside,
    cell,
    clamp,
    flow,
    indent,
    joined,
    length,
    seg,
    width_of,
)
from ..pane import SIDEWAYS, Action, Pane
from .gate_unit import LONGEST_NAME, Wire, blank, on_wire, taller, unit_lines
from .lights import CORNER, lamp

NAMES_FROM = 12  # rows: a lower pane would be crowded by the names of the hidden units' gates
HEAD = 2  # rows above the first case
TALL = 3  # rows for each case and each wire, in a roomy pane
MOST_SPREAD = 4  # the most columns that a roomy pane adds to each cell of the table


class GatePane(Pane[GateContent]):
    KEYS = (("↑↓", "row"), ("enter", "why"), ("t", "try your own"))
    GROW = (1.85, 1.2)
    _top = 0
    _drawn: tuple[Case | None, ...] = ()  # the case on each line

    def heading(self, width: int) -> Line:
        content, palette = self.content, self.palette
        cases = [case for case in content.cases if case.number]
        right = sum(case.predicted == case.label for case in cases)
        style = palette.good if right == len(cases) else palette.bad
        if not content.wanted:
            return [seg(f"{right}/{len(cases)} right", style)]
        if right == len(cases):
            return [seg(f"✓ computes {content.wanted}", style)]
        wants, has = f"✗ not yet {content.wanted}", f"it is {content.output.gate}"
        return joined([[seg(wants, style)], [seg(has, palette.text)]], "  ", width - CORNER)

    def press(self, key: str) -> Action | None:
        if (distance := SIDEWAYS.get(key) or self.moved(key)) is None:
            return ["focus why"] if key == "enter" else None
        numbers = [case.number for case in self.content.cases if case.number]
        return [f"select {numbers[clamp(self.content.chosen + distance, 0, len(numbers) - 1)]}"]

    def click(self, column: int, row: int) -> Action:
        case = self._drawn[row] if 0 <= row < len(self._drawn) else None
        return [f"select {case.number}"] if case and case.number else ()

    def draw(self, width: int, height: int) -> Lines:
        count, below = len(self.content.cases), self._hidden_units(width)
        if max(HEAD + 2 * count, len(self._output(False, 1))) + len(below) > height:
            below = []
        room = height - len(below)
        spread, output = self._plan(width, room)
        table_width, unit_width = self._table_width(spread), self._width(output)
        gates = (
            [] if below or height < NAMES_FROM else self._gates(table_width, room - HEAD - count)
        )
        table, drawn = self._table(spread, room - len(gates))
        table += [[]] * (len(table) + len(gates) < room and bool(gates)) + gates
        output = [[]] * ((len(table) - len(output)) // 2) + output
        spare = width - table_width - unit_width
        gap = min(spare // 3 + 1, 12) if unit_width else 0
        lines = beside([table, output], [table_width, unit_width], gap)
        lines = indent(lines, max(spare - gap, 0) // 2)
        lines += [[]] * (len(lines) < room and bool(below)) + below
        above = max(height - len(lines), 0) // 2
        self._drawn = (*[None] * above, *drawn)
        return [[]] * above + lines

    def _plan(self, width: int, height: int) -> tuple[int, Lines]:
        """The most spacious table that leaves room for the output unit; or else a table alone."""
        for spread in range(MOST_SPREAD, -1, -1):
            is_wide = spread > 1
            lines = self._output(is_wide, self._rows_each(height))
            if len(lines) > height:
                lines = self._output(is_wide, 1)
            if len(lines) > height:  # Without the lines of its box, it needs two rows fewer.
                lines = [*lines[:-3], lines[-2]]
            needed = self._table_width(spread) + self._width(lines) + 1 + 2 * spread
            if needed <= width and len(lines) <= height:
                return spread, lines
        return 0, []

    def _rows_each(self, height: int) -> int:
        return TALL if height >= HEAD + (TALL + 1) * len(self.content.cases) else 1

    @staticmethod
    def _width(lines: Lines) -> int:
        return max(map(length, lines), default=0)

    # The table

    def _sizes(self, spread: int) -> tuple[list[int], list[int], int]:
        """The width of each input's column, of each hidden unit's, and of a class's."""
        content = self.content

        def size(*texts: str) -> int:
            return min(max(map(width_of, texts)), LONGEST_NAME) + 1 + spread

        inputs = [
            size(name, *(on_wire(case.cells[index]) for case in content.cases))
            for index, name in enumerate(content.columns)
        ]
        hidden = [size(unit.name) for unit in content.hidden]
        return inputs, hidden, max(size(*content.classes), len("out") + spread)

    def _table_width(self, spread: int) -> int:
        return length(self._line(None, spread))

    def _table(self, spread: int, height: int) -> tuple[Lines, list[Case | None]]:
        content, head = self.content, self._line(None, spread)
        rule = "".join("┼" if part.text == "│" else "─" * length([part]) for part in head)
        lines, count = [head, [seg(rule, self.palette.line)]], len(content.cases)
        drawn: list[Case | None] = [None] * HEAD
        room = max(height - HEAD, 1)
        tall = self._rows_each(height)
        is_airy = room >= 2 * count + 1
        self._top = self.window(self._top, content.chosen, room, count)
        for index, case in enumerate(content.cases[self._top : self._top + room]):
            if index and is_airy:
                lines, drawn = [*lines, blank(head)], [*drawn, None]
            lines += taller(self._line(case, spread), tall)
            drawn += [case] * tall
        return lines, drawn

    def _line(self, case: Case | None, spread: int) -> Line:
        """One case; or for None, the names of the columns."""
        content, palette = self.content, self.palette
        inputs, hidden, answer = self._sizes(spread)
        bar, label = (
            Segment("│", palette.line),
            max(answer + 2 - spread, len(" label")) + spread // 2,
        )
        if case is None:
            names = [
                [cell(name, size, palette.title, "centre") for name, size in pairs]
                for pairs in (
                    zip(content.columns, inputs, strict=True),
                    zip((unit.name for unit in content.hidden), hidden, strict=True),
                    [("out", answer)],
                )
            ]
            end = [cell("label", label, palette.title, "right")]
        else:
            is_chosen = case is content.cases[content.chosen]
            ink = palette.badge if is_chosen else palette.text
            states = zip(case.hidden, case.hidden_on, hidden, strict=True)
            names = [
                [
                    cell(on_wire(x), n, ink, "centre")
                    for x, n in zip(case.cells, inputs, strict=True)
                ],
                [lamp(_state(x, on, size), size, on, palette) for x, on, size in states],
                [lamp(content.classes[case.predicted], answer, bool(case.predicted), palette)],
            ]
            end = self._label(case, label)
        line: Line = []
        for group in filter(None, names):
            line += [bar] * bool(line) + group
        return line + end

    def _label(self, case: Case, width: int) -> Line:
        palette = self.palette
        if case.label is None:
            return [cell("yours", width, palette.dim, "right")]
        name = cell(self.content.classes[case.label], width - 2, palette.text, "right")
        return [name, Segment(" "), verdict(case.predicted == case.label, palette)]

    def _gates(self, width: int, height: int) -> Lines:
        """The gate that each hidden unit has become."""
        pieces = [
            piece
            for unit in self.content.hidden
            if unit.gate
            for piece in (seg(f"{unit.name}: {unit.gate}", self.palette.text), Segment("  "))
        ]
        if not pieces or height < 1:
            return []
        return [line for line in flow(pieces, width, height) if line]

    # The units

    def _features(self) -> list[Wire]:
        case = self.content.cases[self.content.chosen]
        return [(n, x, x > 0) for n, x in zip(self.content.features, case.features, strict=True)]

    def _output(self, is_wide: bool, tall: int) -> Lines:
        content, case = self.content, self.content.cases[self.content.chosen]
        names = [unit.name for unit in content.hidden]
        wires = list(zip(names, case.hidden, case.hidden_on, strict=True)) or self._features()
        answer = content.classes[case.predicted], bool(case.predicted)
        return unit_lines(content.output, wires, case.score, answer, is_wide, tall, self.palette)

    def _hidden_units(self, width: int) -> Lines:
        """Each hidden unit, drawn as the output is, in as many rows as it takes."""
        content, case, blocks = self.content, self.content.cases[self.content.chosen], []
        for unit, value, on in zip(content.hidden, case.hidden, case.hidden_on, strict=True):
            total = sum(x * w for x, w in zip(case.features, unit.weights, strict=True))
            state = on_wire(value), on
            lines = unit_lines(
                unit, self._features(), total + (unit.bias or 0), state, False, 1, self.palette
            )
            blocks.append(
                [*lines, [cell(unit.gate, self._width(lines), self.palette.text, "centre")]]
            )
        if not blocks:
            return []
        size = max(map(self._width, blocks))
        across = clamp((width + 1) // (size + 1), 1, len(blocks))
        gap = clamp((width - across * size) // (across + 1), 1, 6)
        lines: Lines = []
        for start in range(0, len(blocks), across):
            some = blocks[start : start + across]
            lines += beside(some, [size] * len(some), gap)
        return indent(lines, max(width - across * (size + gap) + gap, 0) // 2)


def _state(value: float, on: bool, width: int) -> str:
    """A hidden unit's value if there is room for it, and otherwise whether it is on."""
    if width > 4 or value in (0, 1):
        return on_wire(value)
    return "●" if on else "○"
