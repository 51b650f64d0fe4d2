"""A text with each matched pattern spelled out beneath it, and each class's telling patterns."""

import re

from rich.segment import Segment
from rich.style import Style

from ....engine.views.overview.patterns import Mark, PatternsContent
from ...drawing.lines import Line, Lines, beside, cell, clamp, indent, length, merged, seg, width_of
from ..pane import ExamplePane
from .lights import lit, rounded, verdict_heading

FIGURE = 5
# A list has room for its patterns alone, then for their weights, and then for their rows too.
NARROWEST_LIST, WEIGHTS_FROM, COUNTS_FROM, WIDEST_LIST = 18, 26, 31, 44
FEWEST_LISTED = 3  # rows that the lists keep, with their head, however long the text is
Lane = dict[int, tuple[str, Style]]  # what stands in each column, on one line under the text


class PatternsPane(ExamplePane[PatternsContent]):
    KEYS = (("←→", "example"), ("t", "try your own"), ("↑↓", "scroll"))
    GROW = (1.25, 1.4)

    def heading(self, width: int) -> Line:
        return verdict_heading(self.content.verdict, width, self.palette)

    def draw(self, width: int, height: int) -> Lines:
        width -= 1
        room = max(height - FEWEST_LISTED - 1 - max(height - 10, 0) // 2, min(height, 2))
        lines = self._marked(width, room)
        lines += [[]] * (height > 12)
        head, *rows = self._lists(width)
        if len(lines) + 1 < height:
            lines += [head, *self.scrolled(rows, height - len(lines) - 1)]
        return indent(lines)

    def _ink(self, side: int | None) -> Style:
        return self.palette.dim if side is None else self.palette.series(side)

    # The text

    def _marked(self, width: int, height: int) -> Lines:
        """The text comes first. Then as many marks as fit, the strongest first."""
        content, palette = self.content, self.palette
        # Each character is replaced by one character, so the marks' places still hold.
        text = re.sub(r"\s", " ", content.text)
        rows = _rows(text, width)
        is_cut, rows = len(rows) > (most := max((height + 1) // 2, 1)), rows[:most]
        lanes: list[list[Lane]] = [[] for _ in rows]
        shown: list[Mark] = []
        for mark in content.marks:
            pieces = self._pieces(mark, text, rows, width)
            free = {row: _free_lane(lanes[row], piece) for row, piece in pieces.items()}
            added = sum(lane == len(lanes[row]) for row, lane in free.items())
            if pieces and len(rows) + sum(map(len, lanes)) + added <= height:
                shown.append(mark)
                for row, lane in free.items():
                    lanes[row] += [{}] * (lane == len(lanes[row]))
                    lanes[row][lane] |= pieces[row]
        inks = [palette.text] * len(text)
        for mark in reversed(shown):
            ink = self._ink(mark.side) + Style(bold=True)
            for start, end in mark.places:
                inks[start:end] = [ink] * (end - start)
        lines: Lines = []
        for row, under in zip(rows, lanes, strict=True):
            words = merged(
                [
                    (text[index], inks[index])
                    for index in row[: len(text[row.start : row.stop].rstrip())]
                ]
            )
            lines.append([seg(part.text, part.style) for part in words])
            lines[-1] += [seg("…", palette.dim)] * (is_cut and row is rows[-1])
            lines += [
                merged([lane.get(x, (" ", None)) for x in range(max(lane) + 1)]) for lane in under
            ]
        if len(lines) < height and (remark := self._remark(len(shown))):
            lines.append([seg(remark, palette.dim)])
        return lines

    def _remark(self, shown: int) -> str:
        content = self.content
        if not content.matched:
            return "" if content.marks else "matches no pattern exactly"
        return f"and {content.matched - shown} more" if content.matched > shown else ""

    def _pieces(self, mark: Mark, text: str, rows: list[range], width: int) -> dict[int, Lane]:
        """A mark's band on each line of the text that it runs through."""
        ink, pieces = self._ink(mark.side), {}
        if mark.places[-1][1] > rows[-1].stop:
            return {}
        for index, row in enumerate(rows):
            here = [(p, at) for p, at in zip(mark.parts, mark.places, strict=True) if at[0] in row]
            lane: Lane = {}
            for part, (start, end) in here:
                left = width_of(text[row.start : start])
                # A slot's name may be longer than its word, and then pushes the next part along.
                left = max(left, max(lane, default=-1) + 1)
                between = range(max(lane) + 1, left) if lane else range(0)
                is_gap = len(between) > 1 and not mark.exact
                lane |= dict.fromkeys(between, ("·", ink) if is_gap else (" ", lit(ink)))
                spelled = seg(part).text.ljust(width_of(text[start : min(end, row.stop)]))
                # A wide character's second column is held by an empty cell.
                glyphs = [g for glyph in spelled for g in [glyph, ""][: width_of(glyph)]]
                lane |= {x: (glyph, lit(ink)) for x, glyph in enumerate(glyphs, left)}
            if lane:
                pieces[index] = lane
        if pieces and mark.part:
            lane, figure = pieces[max(pieces)], rounded(mark.part, FIGURE)
            start = max(lane) + 2
            if start + len(figure) > width:
                start = min(lane) - len(figure) - 1
            if start >= 0:
                lane |= {x: (glyph, ink) for x, glyph in enumerate(figure, start)}
        return pieces

    # The lists

    def _lists(self, width: int) -> Lines:
        """The positive class comes first, as in the weights pane."""
        content = self.content
        sides = [1, 0] if len(content.classes) == 2 else list(range(len(content.classes)))
        across = clamp((width + 1) // (NARROWEST_LIST + 1), 2, len(sides))
        size, lines = min((width + 1) // across - 1, WIDEST_LIST), []
        # With more classes than fit across, each row of lists is cut short to let the next be seen.
        most = None if across == len(sides) else FEWEST_LISTED
        for start in range(0, len(sides), across):
            blocks = [self._list(side, size, most) for side in sides[start : start + across]]
            lines += beside(blocks, [size] * len(blocks), 1)
        return lines

    def _list(self, side: int, width: int, most: int | None) -> Lines:
        telling, ink = self.content.telling[side][:most], self._ink(side)
        counts = [f" {each.inside}/{each.rows} " for each in telling]
        size = max(map(len, [" rows ", *counts])) if width >= COUNTS_FROM else 0
        head = cell(f"for {self.content.classes[side]}", width - size, ink)
        lines = [[head, cell("rows ", size, self.palette.dim, "right")]]
        for each, count in zip(telling, counts, strict=True):
            line: Line = []
            if each.weight is not None and width >= WEIGHTS_FROM:
                line = [cell(rounded(each.weight, FIGURE), FIGURE, ink, "right"), Segment(" ")]
            line.append(cell(each.pattern, width - length(line) - size, self.palette.text))
            lines.append([*line, cell(count, size, self.palette.dim, "right")])
        return lines if telling else [*lines, [seg("none", self.palette.dim)]]


def _rows(text: str, width: int) -> list[range]:
    """Wrap a text at its spaces, as ranges of its characters. A longer word is split."""
    rows, start, used = [], 0, 0
    for word in re.finditer(rf"\S{{1,{max(width // 2, 1)}}} *", text):
        if used and used + width_of(word[0].rstrip()) > width:
            rows.append(range(start, word.start()))
            start, used = word.start(), 0
        used += width_of(word[0])
    return [*rows, range(start, len(text))]


def _free_lane(lanes: list[Lane], piece: Lane) -> int:
    """The first lane in which a piece would touch nothing, which may be a new one."""
    taken = range(min(piece) - 1, max(piece) + 2)
    return next((i for i, lane in enumerate(lanes) if lane.keys().isdisjoint(taken)), len(lanes))
