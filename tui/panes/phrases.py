"""The text filters, by their part in this prediction, each with the phrases that fire it."""

from ...engine.debugger.views.phrases import PhrasesView, TextFilter
from ..widgets.figures import sign_style, signed
from ..widgets.inside import InsidePane
from ..widgets.lines import Line, Lines, cell, joined, seg, width_of

PART = 7  # columns
WIDE = 76  # from this width on, a filter takes one line


class Widget(InsidePane[PhrasesView]):
    def heading(self, width: int) -> Line:
        view, palette = self.view, self.palette
        parts = [[seg(view.name, palette.text)]]
        if view.towards:
            parts.append([seg("+", palette.positive), seg(f" is for {view.towards}", palette.dim)])
        return joined(parts, "  ", width)

    def draw(self, width: int, height: int) -> Lines:
        view, palette, width = self.view, self.palette, width - 2
        name = max(len(each.name) for each in view.filters)
        head = [cell("", name), cell("part", PART, palette.dim, "right"), seg("  ")]
        if width < WIDE:
            head.append(seg("here, ↳ and in training", palette.dim))
            body: Lines = []
            for each in view.filters:
                arrow = cell("↳ ", name + 2, palette.dim, "right")
                body.append(self._start(each, name, width - name - PART - 2))
                body.append([arrow, *self._best(each, width - name - 2)])
            return self.under([head], body, height)
        here = min(max(16, *(width_of(each.here) for each in view.filters)) + 2, width // 3)
        head += [cell("fires here on", here, palette.dim)]
        head += [seg(f"and most, in {view.searched:,} training rows, on", palette.dim)]
        room = width - name - PART - 2 - here
        body = [
            [*self._start(f, name, here - 1), seg(" "), *self._best(f, room)] for f in view.filters
        ]
        return self.under([head], body, height)

    def _start(self, shown: TextFilter, name: int, room: int) -> Line:
        palette = self.palette
        ink = sign_style(shown.part, palette)
        return [
            cell(shown.name, name, palette.text),
            signed(shown.part, PART, palette),
            seg("  "),
            cell(shown.here or "(silent)", room, ink if shown.here else palette.dim),
        ]

    def _best(self, shown: TextFilter, room: int) -> Line:
        palette = self.palette
        if not shown.best:
            return [seg("nothing fires it", palette.bad)]
        first, *rest = (
            [seg("│ ", palette.line), seg(phrase, palette.text)] for phrase in shown.best
        )
        return joined([first[1:], *rest], " ", room)
