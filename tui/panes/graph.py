"""The computation from top to bottom: values flow down it, and gradients back up."""

from rich.segment import Segment
from rich.style import Style

from ...engine.debugger.arithmetic import figure, operand
from ...engine.debugger.views import graph
from ...engine.debugger.views.graph import GraphView
from ..text import brief, number
from ..widgets.frame import Keys
from ..widgets.lines import Line, Lines, cell, fit, flow, joined, length, over, seg, wrap
from ..widgets.pane import Action, Pane
from ..widgets.rails import rails

VERDICTS = {"agrees": "✓", "corner": "(a corner: the two sides differ)", "differs": "✗"}


class Widget(Pane[GraphView]):
    GROW = (1.0, 1.7)
    _top = 0

    def keys(self) -> Keys:
        view = self.view
        keys = (
            [("s S", "step")]
            + [("←→", "unit")] * (view.units > 1)
            + [(", .", "token")] * bool(view.token)
        )
        return [*keys, *[("↑↓", "example")] * ("batch" in view.example), ("pgup pgdn", "scroll")]

    def heading(self, width: int) -> Line:
        view, palette = self.view, self.palette
        phase = (
            f"{view.phase} {view.progress[0]}/{view.progress[1]}"
            if view.progress[1] > 1
            else view.phase
        )
        token = f"token {view.token[0] + 1}/{view.token[1]}" if view.token else ""
        parts = [
            (phase, palette.warning),
            (view.example, palette.text),
            (token, palette.text),
            (f"{view.parameters:,} parameters", palette.dim),
        ]
        return joined(([seg(*part)] for part in parts if part[0]), "  ", width)

    def press(self, key: str) -> Action | None:
        view = self.view
        if key in ("left", "right"):
            return [f"unit {(view.unit + (1 if key == 'right' else -1)) % view.units + 1}"]
        if key in (",", ".") and view.token:
            return [f"token {(view.token[0] + (1 if key == '.' else -1)) % view.token[1] + 1}"]
        if key in ("up", "down") and "batch" in view.example:
            return [f"select {'+1' if key == 'down' else '-1'}"]
        if (distance := self.moved(key)) is None:
            return None
        self._top, self._followed = (
            self._top + max(-6, min(distance, 6)),
            (view.phase, view.progress),
        )
        return ()

    _followed: object = None  # the stop at which the user scrolled away

    def draw(self, width: int, height: int) -> Lines:
        view, palette = self.view, self.palette
        table = self._table(width)
        # A steady share for the words keeps the graph from jumping about.
        share = max(min(6, height // 2), height - len(table) - 1) if view.phase else 1
        words = [[Segment(" "), *line] for line in self._words(width - 2, share)]
        share = max(share, min(len(words), height * 2 // 3))
        room = max(min(height - share - 2, len(table) - 1), 0)
        if self._followed != (view.phase, view.progress):
            for node in (view.source, view.node):
                here = next((row for row, line in enumerate(view.lines) if line.node == node), None)
                self._top = (
                    self._top
                    if here is None
                    else self.window(self._top, here, room, len(view.lines))
                )
        self._top = max(0, min(self._top, len(view.lines) - room))
        self.scroll = self._top, room, len(view.lines)
        return [
            table[0],
            *table[1 + self._top :][:room],
            [Segment("─" * width, palette.line)],
            *words,
        ]

    def _table(self, width: int) -> Lines:
        view, palette, lines = self.view, self.palette, self.view.lines
        tracks = rails([(line.node, line.inputs) for line in lines])
        rail = max(map(len, tracks)) + 1
        shaped = width >= 100 or any(line.shape.count("×") > line.is_weight for line in lines)
        shape = max(5, *(len(line.shape) for line in lines)) + 1 if shaped else 0
        text = min(
            max(len(line.text) for line in lines) + 1, max(width - rail - shape - 43, 14), 44
        )
        room = min(
            (width - 1 - rail - text - shape) // 2, 4 + 11 * max(line.count for line in lines), 90
        )
        # Every digit, if that lets whole rows of a small model be seen.
        widest = max(min(line.count, 4) for line in lines)
        full = max(
            10,
            *(
                len(figure(x)) + 1
                for line in lines
                for x in [*(line.values or ()), *(line.gradients or ()), 0]
            ),
        )
        size = full if full * widest <= room + 1 else 7 if 7 * widest <= room else 6
        table = [
            [
                cell("", rail + text + 1),
                cell("shape", shape, palette.dim),
                cell("value ↓".rjust(size), room, palette.dim),
                seg("gradient ↑".rjust(size), palette.dim),
            ]
        ]
        for line, track in zip(lines, tracks, strict=True):
            current, backward = line.node == view.node, view.phase == "backward"
            ink = (
                palette.dim
                if line.values is None
                else palette.accent
                if line.is_weight
                else palette.text
            )
            row = [
                seg("▶" if current else "↑" if line.node == view.source else " ", palette.key),
                cell(track, rail, palette.dim),
                cell(line.text, text, ink),
                cell(line.shape, shape, palette.dim),
            ]
            row += self._numbers(
                line, line.values, room, size, current and not backward, palette.text
            )
            row += self._numbers(
                line, line.gradients, room, size, current and backward, palette.warning
            )
            table.append(
                over(fit(row, width), palette.selected)
                if current and not palette.theme.ansi and line.focus is None
                else row
            )
        return table

    def _numbers(
        self,
        line: graph.Line,
        numbers: list[float] | None,
        room: int,
        size: int,
        lit: bool,
        style: Style,
    ) -> Line:
        if numbers is None:
            return [cell("", room)]
        fits = max(1, room // size if line.count * size <= room else (room - 1) // size)
        start = max(0, (line.focus or 0) + 1 - fits)
        shown = [
            cell(
                figure(value)
                if size >= 10
                else brief(value, 3)
                if len(brief(value, 3)) < size
                else number(value, size - 1),
                size,
                self.palette.badge if lit and place == line.focus else style,
                "right",
            )
            for place, value in list(enumerate(numbers))[start : start + fits]
        ]
        return fit(shown + [seg("…", self.palette.dim)] * (line.count > fits), room)

    def _words(self, width: int, height: int) -> Lines:
        view, palette = self.view, self.palette
        if not view.phase:
            return wrap(
                "This is the next update's whole pass. `s` steps through it.",
                width,
                palette.dim,
                palette.key,
            )
        remark = wrap(view.remark, width, palette.dim) if view.remark else []
        if view.updates:
            return self._updates(width, height - len(remark)) + remark
        lines = []
        for formula in view.formulas:
            indent = "  " * formula.startswith(" ")
            lines += [
                [Segment(indent), *line]
                for line in wrap(
                    formula,
                    width - len(indent),
                    palette.dim if formula.startswith("  along") else palette.text,
                )[:2]
            ]
        if view.features:
            pieces = [
                piece
                for name, value in view.features
                for piece in (seg(f"{name} = {brief(value)}", palette.text), Segment("   "))
            ]
            lines += flow(pieces, width, max(height - len(lines) - len(remark), 1))
        if view.nudge:
            style = {"agrees": palette.good, "differs": palette.bad}.get(
                view.nudge.verdict, palette.warning
            )
            check = [
                seg("nudge: ", palette.dim),
                seg(
                    f"{figure(round(view.nudge.measured, 9))} {VERDICTS[view.nudge.verdict]}", style
                ),
            ]
            if remark and length(remark[-1]) + length(check) + 2 <= width:
                remark[-1] += [Segment("  "), *check]
            else:
                remark.append(check)
        return lines + remark

    def _updates(self, width: int, height: int) -> Lines:
        view, palette = self.view, self.palette
        name, word = (
            min(max(6, *(len(update.name) for update in view.updates)), max(width - 58, 8)),
            view.formulas[0],
        )
        rate = brief(view.rate)
        size, both = max(len(rate), 4), word != "gradient"
        lines = [
            [
                cell("weight", name, palette.dim),
                seg(
                    f"{'old':>10} − {'rate':>{size}} × {word:>11} = {'new':>10}"
                    + f"{'gradient':>12}" * both,
                    palette.dim,
                ),
            ]
        ]
        for update in view.updates[: max(height - 1, 6 * (len(view.updates) <= 6), 1)]:
            sum_ = f"{figure(update.old):>10} − {rate:>{size}} × {operand(update.direction):>11} = "
            lines.append(
                [
                    cell(update.name, name, palette.accent),
                    seg(sum_, palette.text),
                    seg(f"{figure(update.new):>10}", palette.title),
                    seg(f"{figure(update.gradient):>12}" * both, palette.dim),
                ]
            )
        if len(lines) <= len(view.updates) or len(view.updates) < view.parameters:
            lines[0].append(seg("  largest changes", palette.dim))
        return lines
