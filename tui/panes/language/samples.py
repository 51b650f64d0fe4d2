"""The model's own writing. Short samples stand in columns, and long ones wrap."""

from ....engine.debugger.parsing.values import write_prompt
from ....engine.features.text.units import visible
from ....engine.views.language.samples import SamplesContent
from ...drawing.border import Keys
from ...drawing.lines import (
    WORDS_AND_SPACES,
    Line,
    Lines,
    beside,
    clamp,
    flow,
    indent,
    joined,
    seg,
    width_of,
)
from ..pane import SIDEWAYS, Action, Pane
from .shared import TEMPERATURE_HINT, TEMPERATURE_KEYS, silent_remark, temperature_remark

GAP = 2


class SamplesPane(Pane[SamplesContent]):
    WAITING = "Writing."

    _cursor = _top = 0
    _columns = _column_width = 1
    _rows: tuple[int, ...] = ()  # for each line in sight, the first sample on it

    def heading(self, width: int) -> Line:
        content, palette = self.content, self.palette
        parts = [*silent_remark(content.silent, palette)]
        parts.append(temperature_remark(content.temperature, palette))
        return joined(parts, "  ", width)

    def keys(self) -> Keys:
        return TEMPERATURE_HINT, ("/", "prompt"), ("enter", "influence"), ("y", "tokens")

    def press(self, key: str) -> Action | None:
        texts = self.content.texts
        if key in TEMPERATURE_KEYS:
            return [TEMPERATURE_KEYS[key]]
        if key == "/":
            return [":generate "]
        if key in ("enter", "y"):
            text = texts[self._cursor] if self._cursor < len(texts) else ""
            return (
                [f"{'tokens' if key == 'y' else 'influence'} {write_prompt(text)}"] if text else ()
            )
        if (rows := self.moved(key)) is None and key not in SIDEWAYS:
            return None
        distance = SIDEWAYS[key] if rows is None else rows * self._columns
        self._cursor = clamp(self._cursor + distance, 0, len(texts) - 1)
        return ()

    def click(self, column: int, row: int) -> Action:
        if row < len(self._rows):
            across = clamp((column - 1) // (self._column_width + GAP), 0, self._columns - 1)
            self._cursor = self._rows[row] + across
        return ()

    def draw(self, width: int, height: int) -> Lines:
        content = self.content
        if content.fault:
            return self.note(content.fault, width)
        width, count = width - 2, len(content.texts)
        # The columns suit the longest line that there could be, so that they hold still.
        widest = content.longest and max(content.longest, *map(width_of, content.texts))
        columns = self._columns = max((width + GAP) // (widest + GAP), 1) if widest else 1
        size = self._column_width = (width + GAP) // columns - GAP
        self._cursor = clamp(self._cursor, 0, count - 1)
        lines: Lines = []
        rows: list[int] = []
        for first in range(0, count, columns):
            blocks = [self._sample(at, size) for at in range(first, min(first + columns, count))]
            lines += beside(blocks, [size] * len(blocks), GAP)
            rows += [first] * (len(lines) - len(rows))
        here = self._cursor - self._cursor % columns
        # A long sample is scrolled to its end, and then back as far as its start needs.
        for line in (rows.index(here) + rows.count(here) - 1, rows.index(here)):
            self._top = self.window(self._top, line, height, len(lines))
        self._rows = tuple(rows[self._top : self._top + height])
        return indent(lines[self._top : self._top + height])

    def _sample(self, index: int, width: int) -> Lines:
        content, palette, text = self.content, self.palette, self.content.texts[index]
        given = content.prompt.split("\n") if not content.lines else [content.prompt] * (index + 1)
        prompt = given[index] if index < len(given) and text.startswith(given[index]) else ""
        pieces = [
            seg(piece if piece == " " else "".join(map(visible, piece)), style)
            for part, style in ((prompt, palette.accent), (text[len(prompt) :], palette.text))
            for piece in WORDS_AND_SPACES.findall(part)
        ]
        if content.lines and not text.strip():
            pieces = [seg("⏎", palette.dim)]
        lines = flow(pieces, width)
        if content.lines and len(lines) > 1:  # The indent tells the rest of a line from the next.
            first, *rest = flow(pieces, width - GAP)
            lines = [first, *indent(rest, GAP)]
        if index == self._cursor and self.focused:
            return [self.highlighted(line, width) for line in lines]
        return lines
