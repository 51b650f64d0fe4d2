"""The two ways in which the influence pane shows examples: as a table, or as small pictures."""

import re

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style

from ....engine.figures import brief
from ....engine.views.examples.influence import WORD, InfluenceContent, Row
from ...drawing import picture
from ...drawing.fields import enlarge, image_size, scaled
from ...drawing.figures import sign_style, signed
from ...drawing.lines import (
    WORDS_AND_SPACES,
    Line,
    Lines,
    abridged,
    beside,
    cell,
    clamp,
    fit,
    flow,
    over,
    seg,
)
from ...terminal.palette import Palette

FIGURE = 7  # columns
LONG_CELL, SHORT_TITLE = 24, 6  # A longer cell holds prose, which shares the room that is left.
LEAD_IN = 14  # the characters that are shown before a shared word, where a text is cut to show it
SHARED = Style(underline=True)
_PIECES = re.compile(f"({WORD.pattern})")


class RowTable:
    """A line for each row, under the subject's own, so that their columns can be compared."""

    across = 0  # The rows go down the pane.

    def __init__(
        self, content: InfluenceContent, width: int, height: int, palette: Palette
    ) -> None:
        self._content, self._palette = content, palette
        self.story_width, self._text_lines = width, clamp(height // 8, 1, 4)
        rows = [content.subject, *content.raised, *content.lowered]
        longest = max(cell_len(row.label) for row in rows)  # A language model's rows have none.
        self._label = longest and clamp(longest, len("label"), width // 7)
        self._number = max(len(str(row.number)) for row in rows) + 1
        self._margin = FIGURE + self._label + self._number + 3
        sizes = [max(cell_len(row.cells[at]) for row in rows) for at in range(len(content.columns))]
        self._widths = _widths(sizes, content.columns, width - self._margin)
        self._is_any_cut = any(map(self._is_cut, rows))

    def around(self, story: Lines, totals: Lines) -> tuple[Lines, Lines]:
        """What goes above the lists, and what below."""
        content, palette = self._content, self._palette
        titles = [cell("push ", FIGURE + 1, palette.dim, "right")]
        titles.append(
            cell("label" if self._label else "", self._label + self._number + 2, palette.dim)
        )
        titles += [
            seg(cell(content.columns[at], width).text + " ", palette.dim)
            for at, width in self._widths.items()
        ]
        if self._is_cut(content.subject) and len(content.columns) == 1:
            return [*story, *self._spelled_out(content.subject), titles], totals
        name = cell("this ", FIGURE + 1, palette.dim, "right")
        return [*story, titles, [name, *self._line(content.subject)[2:]]], totals

    def share(self, lines: int, counts: list[int]) -> list[int]:
        """How many rows of each list fit."""
        first = min(counts[0], max((lines + 1) // 2, lines - counts[1], 1))
        return [first, min(counts[1], max(lines - first, 1))]

    def lines(self, rows: list[Row], cursor: int | None) -> Lines:
        lines = [self._line(row) for row in rows]
        if cursor is not None and lines:
            lines[cursor] = over(fit(lines[cursor], self.story_width), self._palette.selected)
        return lines

    def detail(self, row: Row) -> Lines:
        """The whole of the row under the cursor, if the table has no room for it."""
        if not self._is_any_cut:
            return []
        lines = self._spelled_out(row, f"#{row.number} ") if self._is_cut(row) else []
        return lines + [[]] * (self._text_lines - len(lines))

    def _is_cut(self, row: Row) -> bool:
        return any(cell_len(text) > self._widths.get(at, 0) for at, text in enumerate(row.cells))

    def _line(self, row: Row) -> Line:
        palette = self._palette
        line = [signed(row.push, FIGURE, palette), Segment(" ")]
        line += [cell(row.label, self._label, palette.text), Segment(" ")]
        line.append(cell(f"#{row.number}" if row.number else "", self._number + 1, palette.dim))
        for at, width in self._widths.items():
            line += [
                *fit(self._marked(row, at, self._excerpt(row, at, width)), width),
                Segment(" "),
            ]
        return line[:-1]

    def _spelled_out(self, row: Row, lead: str = "") -> Lines:
        content, pieces = self._content, [seg(lead, self._palette.dim)]
        # The columns that the table leaves out come first.
        for at in sorted(range(len(row.cells)), key=lambda at: at in self._widths):
            if len(row.cells) > 1:
                pieces.append(seg(f"{content.columns[at]} ", self._palette.dim))
            for word in WORDS_AND_SPACES.findall(row.cells[at]):
                pieces += self._marked(row, at, word)
            pieces.append(Segment("  "))
        return [line for line in flow(pieces, self.story_width, self._text_lines) if line]

    def _excerpt(self, row: Row, at: int, width: int) -> str:
        """A text, from a little before its first shared word if that would be out of sight."""
        text, rare = row.cells[at], self._content.rare_words[at]
        found = next((word for word in WORD.finditer(text) if word[0].lower() in rare), None)
        if not found or found.end() < width or cell_len(text) <= width:
            return text
        start = min(found.start() - min(LEAD_IN, width // 3), len(text) - width + 1)
        return f"…{text[max(start, 0) :]}"

    def _marked(self, row: Row, at: int, text: str) -> Line:
        """What the row shares with the subject stands out: a whole cell, or a rare word."""
        subject, palette = self._content.subject, self._palette
        if row is subject:
            return [seg(text, palette.title)]
        if row.cells[at] == subject.cells[at]:
            return [seg(text, palette.accent + SHARED)]
        rare = self._content.rare_words[at]
        return [
            seg(piece, palette.accent + SHARED if piece.lower() in rare else palette.text)
            for piece in _PIECES.split(text)
            if piece
        ]


def _widths(sizes: list[int], titles: list[str], room: int) -> dict[int, int]:
    """The columns that fit, by their indices. Prose is cut, and other cells are whole or absent."""
    prose = [at for at, size in enumerate(sizes) if size > LONG_CELL]
    widths, spare = {}, room + 1
    for at in [*prose, *(at for at in range(len(sizes)) if at not in prose)]:
        least = min(max(sizes[at], min(cell_len(titles[at]), SHORT_TITLE)), LONG_CELL)
        if widths and least >= spare:
            break
        widths[at] = clamp(least, 1, spare - 1)
        spare -= widths[at] + 1
    wishes = {at: max(sizes[at], cell_len(titles[at])) for at in widths}
    for done, at in enumerate(sorted(widths, key=lambda at: wishes[at] - widths[at])):
        more = clamp(wishes[at] - widths[at], 0, spare // (len(widths) - done))
        widths[at], spare = widths[at] + more, spare - more
    return dict(sorted(widths.items()))


class Cards:
    """A picture for each row, side by side, with its label and its push below."""

    CAPTION = 2  # lines
    NARROWEST, LONGEST_LABEL, GAP = 8, 10, 1  # columns

    def __init__(
        self, content: InfluenceContent, width: int, height: int, palette: Palette
    ) -> None:
        self._content, self._palette = content, palette
        assert content.subject.image is not None
        # The height is shared by three pictures, two titles and two captions.
        tall = max((height - 2 - 2 * self.CAPTION) // 3, 1)
        self._rows, self._columns = image_size(content.subject.image, width / 4, tall)
        captions = [
            min(cell_len(row.label), self.LONGEST_LABEL) + len(f" #{row.number}")
            for row in (*content.raised, *content.lowered)
        ]
        self._card = max(self._columns, self.NARROWEST, *captions)
        self.across = self._card + self.GAP  # the columns from one card to the next
        self.story_width = max(width - self._columns - 2, 1)
        self._count = max((width + self.GAP) // self.across, 1)

    def around(self, story: Lines, totals: Lines) -> tuple[Lines, Lines]:
        blocks = [self._picture(self._content.subject), story + totals]
        return beside(blocks, [self._columns, self.story_width], 2), []

    def share(self, lines: int, counts: list[int]) -> list[int]:
        return [min(count, self._count) for count in counts]

    def lines(self, rows: list[Row], cursor: int | None) -> Lines:
        cards = [self._one(row, index == cursor) for index, row in enumerate(rows)]
        return beside(cards, [self._card] * len(cards), self.GAP) if cards else []

    def detail(self, row: Row) -> Lines:
        return []

    def _one(self, row: Row, is_marked: bool) -> Lines:
        palette, number = self._palette, f" #{row.number}"
        label = abridged(row.label, self._card - len(number))
        caption = [
            [seg(label, palette.title), seg(number, palette.dim)],
            [seg(brief(row.push, 3, sign=True), sign_style(row.push, palette))],
        ]
        if is_marked:
            caption = [over(fit(line, self._card), palette.selected) for line in caption]
        return self._picture(row) + caption

    def _picture(self, row: Row) -> Lines:
        assert row.image is not None
        return picture.grey(self._palette, scaled(enlarge(row.image, self._rows, self._columns)))
