"""The text filters, by their part in this prediction, each with the phrases that fire it."""

from ....engine.views.layers.phrases import PhrasesContent, TextFilter
from ...drawing.figures import sign_style, signed
from ...drawing.lines import Line, Lines, cell, joined, seg, width_of
from .inside import InsidePane

PART = 7  # columns
WIDE = 76  # from this width on, a filter takes one line


class PhrasesPane(InsidePane[PhrasesContent]):
    def heading(self, width: int) -> Line:
        content, palette = self.content, self.palette
        parts = [[seg(content.name, palette.text)]]
        if content.towards:
            parts.append(
                [seg("+", palette.positive), seg(f" is for {content.towards}", palette.dim)]
            )
        return joined(parts, "  ", width)

    def draw(self, width: int, height: int) -> Lines:
        content, palette, width = self.content, self.palette, width - 2
        name = max(len(each.name) for each in content.filters)
        head = [cell("", name), cell("part", PART, palette.dim, "right"), seg("  ")]
        if width < WIDE:
            head.append(seg("here, ↳ and in training", palette.dim))
            body: Lines = []
            for each in content.filters:
                arrow = cell("↳ ", name + 2, palette.dim, "right")
                body.append(self._start(each, name, width - name - PART - 2))
                body.append([arrow, *self._best(each, width - name - 2)])
            return self.under([head], body, height)
        here = min(max(16, *(width_of(each.here) for each in content.filters)) + 2, width // 3)
        head += [cell("fires here on", here, palette.dim)]
        head += [seg(f"and most, in {content.searched:,} training rows, on", palette.dim)]
        room = width - name - PART - 2 - here
        body = [
            [*self._start(f, name, here - 1), seg(" "), *self._best(f, room)]
            for f in content.filters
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
