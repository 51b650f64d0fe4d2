"""One prediction and its reasons."""

import numpy as np
from rich.segment import Segment
from rich.style import Style

from ...engine.debugger.views.why import WhyView
from ...engine.debugger.why import Term
from ..terminal import picture
from ..text import brief, number
from ..widgets.fields import enlarge
from ..widgets.lines import Line, Lines, bar, beside, cell, flow, joined, seg
from ..widgets.pane import Action, ScrollPane

_UNSEEN = Style(italic=True, strike=True)


class Widget(ScrollPane[WhyView]):
    KEYS = (("↑↓", "scroll"), ("←→", "example"), ("t", "try your own"))

    def heading(self, width: int) -> Line:
        view = self.view
        return joined(
            [[seg(view.name, self.palette.text)], [seg(view.split, self.palette.dim)]], "  ", width
        )

    def press(self, key: str) -> Action | None:
        return {"left": ["select -1"], "right": ["select +1"]}.get(key) or super().press(key)

    def draw(self, width: int, height: int) -> Lines:
        view, palette, width = self.view, self.palette, width - 2
        lines = [self._verdict(width)]
        if view.image is not None:
            lines += self._images(width, height - 1)
        for name, pieces in view.texts:
            scale = max((abs(share or 0) for _, share in pieces), default=0) or 1
            words = [seg(f"{name}: ", palette.dim)] * (len(view.texts) > 1) + [
                seg(
                    text,
                    palette.dim + _UNSEEN
                    if share is None
                    else palette.heat(share / scale)
                    if abs(share) > 0.04 * scale
                    else palette.text,
                )
                for text, share in pieces
            ]
            most = (
                200
                if self.focused and height > 16
                else max(2, (height - 3) * 2 // 3 // len(view.texts))
            )
            lines += flow(words, width, most)
        if unseen := [text for _, pieces in view.texts for text, share in pieces if share is None]:
            lines.append(
                [seg(f"unseen in training: {' '.join(dict.fromkeys(unseen))}", palette.dim)]
            )
        if view.cells and (
            not view.found.terms or view.name == "your input" and len(view.cells) > 2
        ):
            lines += flow(
                [
                    s
                    for name, text in view.cells
                    for s in (seg(f"{name} ", palette.dim), seg(text, palette.text), Segment("  "))
                ],
                width,
                3,
            )
        tail = self._hidden(width) + self._losses(width)
        reasons = (
            self._neighbors(width)
            if view.found.method == "neighbours"
            else self._terms(width, height - len(lines) - len(tail) * (height > 10))
        )
        return self.scrolled([[Segment(" "), *line] for line in lines + reasons + tail], height)

    def _verdict(self, width: int) -> Line:
        view, palette, found = self.view, self.palette, self.view.found
        mark, style = {
            True: ("✓ ", palette.good),
            False: ("✗ ", palette.bad),
            None: ("", palette.title),
        }[view.right]
        said = [seg("predicts ", palette.dim), seg(mark + found.prediction, style)]
        said += [] if found.confidence is None else [seg(f" {found.confidence:.0%}", palette.text)]
        label = [[seg("label ", palette.dim), seg(view.label or "", palette.text)]] * (
            view.label is not None
        )
        return joined([said, *label], "  ", width)

    def _images(self, width: int, height: int) -> Lines:
        view, palette = self.view, self.palette
        assert view.image is not None
        tall, wide = view.image.shape
        fit = min(2 * min(height - 1, 12) / tall, (width - 2) / 2 / wide)
        zoom = int(fit) or fit
        size = max(2, int(tall * zoom) // 2 * 2), max(1, int(wide * zoom))
        blocks = [
            [
                *picture.grey(
                    palette, enlarge(view.image / (np.abs(view.image).max() or 1), *size)
                ),
                [seg("image", palette.dim)],
            ]
        ]
        if view.saliency is not None:
            parts = enlarge(view.saliency / (np.abs(view.saliency).max() or 1), *size)
            blocks.append(
                [
                    *picture.signed(palette, parts),
                    [seg(f"for and against {view.found.towards}", palette.dim)],
                ]
            )
        return beside(blocks, [max(size[1], 5), width - max(size[1], 5) - 2][: len(blocks)], 2)

    def _terms(self, width: int, room: int) -> Lines:
        view, palette, found = self.view, self.palette, self.view.found
        exact, terms = found.method == "value × weight", found.terms
        # What does not fit is summed into one row, so that the column still adds up.
        count = (
            len(terms)
            if self.focused
            and len(terms) <= 2 * room
            or len(terms) + bool(view.others[0]) <= room - 2
            else max(room - 3, 1)
        )
        if self.focused and self._top:
            count = len(terms)
        more, rest = (
            view.others[0] + len(terms[count:]),
            view.others[1] + sum(term.part for term in terms[count:]),
        )
        bars = min(max(width - 46, 0), 16)
        name = min(
            width - 22 - bars, max(10, *(len(term.feature) + 1 for term in terms[:count]), 0) + 4
        )
        scale = max((abs(term.part) for term in terms), default=0) or 1

        def row(term: Term, factors: bool = True) -> Line:
            style = (
                palette.positive
                if term.part > 0
                else palette.negative
                if term.part
                else palette.dim
            )
            product = (
                f"{brief(term.value, 2) if len(brief(term.value, 4)) > 5 else brief(term.value, 4)} × {number(term.weight, 6):>6}"
                * factors
            )
            return [
                cell(term.feature, name, palette.text),
                cell(product, 15, palette.dim, "right"),
                cell(number(term.part, 6, True), 7, style, "right"),
                Segment(" "),
                bar(abs(term.part) / scale * factors, bars - 1, style),
            ][: 5 if bars > 3 else 3]

        lines = [
            [
                cell("feature", name - 1, palette.dim),
                cell("value × weight" if exact else "input × gradient", 16, palette.dim, "right"),
                cell("part", 7, palette.dim, "right"),
            ]
        ]
        lines += map(row, terms[:count])
        lines += [row(Term(f"{more:,} more", 0, 0, rest), False)] * bool(more)
        towards = f" for {found.towards}" * bool(found.towards)
        total = [
            cell(f"{'sum: ' * exact}score{towards}", name + 15, palette.title),
            cell(number(found.score, 6, True), 7, palette.title, "right"),
        ]
        return [*lines, total]

    def _neighbors(self, width: int) -> Lines:
        palette, neighbors = self.palette, self.view.found.neighbors
        if not neighbors:
            return [[seg("Nothing is stored yet. Press n.", palette.dim)]]
        label = min(max(5, *(len(near.label) for near in neighbors)), 12)
        lines = [[seg(f"{'near':>5} {'label':<{label}} distance  vote", palette.dim)]]
        for near in neighbors:
            lines.append(
                [
                    cell(f"#{near.example}", 5, palette.dim, "right"),
                    cell(f" {near.label}", label + 1, palette.text),
                    cell(number(near.distance), 9, palette.text, "right"),
                    cell(f"{near.vote:.0%}", 6, palette.text, "right"),
                    cell(
                        f" {near.caption}" * (width > label + 30), width - label - 21, palette.dim
                    ),
                ]
            )
        return lines

    def _hidden(self, width: int) -> Lines:
        palette, lines = self.palette, []
        for name, values in self.view.found.hidden:
            scale, line = max(float(np.abs(values).max()), 1), [cell(name, 9, palette.dim)]
            if 9 + 6 * len(values) <= width:
                line += [
                    cell(number(v, 5, True), 6, palette.heat(v / scale), "right")
                    for v in values.tolist()
                ]
            else:
                line += [
                    Segment(palette.heat_glyph(v / scale), palette.heat(v / scale))
                    for v in values[:width].tolist()
                ]
            lines.append(line)
        return lines

    def _losses(self, width: int) -> Lines:
        """The example's loss along the run, as a row of bars with the cursor's lit."""
        if self.view.losses is None:
            return []
        palette, (steps, losses) = self.palette, self.view.losses
        ends = f" {number(losses[0], 5)} → {number(losses[-1], 5)}"
        at = np.linspace(0, steps[-1], max(2, min(width - 9 - len(ends), 40)))
        heights = np.nan_to_num(
            np.interp(at, steps, losses) / (np.nanmax(losses, initial=0) or 1)
        ).clip(0, 1)
        here = int(np.abs(at - self.view.step).argmin())
        bars = [
            Segment("▁▂▃▄▅▆▇█"[round(h * 7)], palette.key if i == here else palette.train)
            for i, h in enumerate(heights.tolist())
        ]
        return [[cell("its loss", 9, palette.dim), *bars, seg(ends, palette.dim)]]
