"""The text so far, and a bar for each token that may come next."""

from ....engine.views.language.probabilities import Choice, ProbabilitiesContent
from ...drawing.bars import bar
from ...drawing.lines import Line, Lines, cell, clamp, indent, joined, seg, width_of
from ..pane import EXAMPLE_KEYS, Action, ScrollPane
from .shared import (
    OVERFLOWED,
    TEMPERATURE_HINT,
    TEMPERATURE_KEYS,
    TOKEN_KEYS,
    percent,
    silent_remark,
    temperature_remark,
    token_keys,
)

SHARE, COUNT, LONGEST_BAR = 6, 8, 50  # columns
CAME = "✓"


class ProbabilitiesPane(ScrollPane[ProbabilitiesContent]):
    KEYS = (("t", "type"), TEMPERATURE_HINT, (", .", "token"), ("←→", "example"))

    def heading(self, width: int) -> Line:
        content, palette = self.content, self.palette
        parts = [*silent_remark(content.silent, palette)]
        parts += [temperature_remark(content.temperature, palette)]
        return joined([*parts, [seg(content.name, palette.text)]], "  ", width)

    def press(self, key: str) -> Action | None:
        if key in TEMPERATURE_KEYS:
            return [TEMPERATURE_KEYS[key]]
        if key in TOKEN_KEYS or key in EXAMPLE_KEYS:
            return token_keys(self, key, self.content.positions)
        return super().press(key)

    def draw(self, width: int, height: int) -> Lines:
        content, palette = self.content, self.palette
        if not content.choices:
            return self.note(OVERFLOWED, width)
        width -= 2
        name = clamp(max(width_of(choice.token) for choice in content.choices), 1, width // 3)
        beside = SHARE + COUNT if content.counted else SHARE * (content.temperature != 1)
        bars = clamp(width - name - 3 - SHARE - beside, 0, LONGEST_BAR)
        head = [self._so_far(width)]
        if beside:
            titles = "counted" if content.counted else "at 1"
            left = cell(
                "model" if content.counted else "now", name + 2 + SHARE, palette.dim, "right"
            )
            head.append([left, cell(titles, bars + 1 + beside, palette.dim, "right")])
        rows = [self._row(choice, name, bars) for choice in content.choices]
        if more := content.vocabulary - len(rows):
            rest = max(1 - sum(choice.probability for choice in content.choices), 0)
            rows.append([seg(f"  {more:,} more share {rest:.1%}", palette.dim)])
        room = max(height - len(head), 1)
        shown = self.scrolled(rows, room)
        # The token that did come next stays in sight, however unlikely it was thought.
        came = next((at for at, choice in enumerate(content.choices) if choice.came), 0)
        if came >= self._top + room and room > 2:
            shown[-1] = rows[came]
        return indent(head + shown)

    def _so_far(self, width: int) -> Line:
        palette, text = self.palette, (" " * self.content.by_words).join(self.content.read)
        room, ask = max(width - len("after  ?"), 2), " " * self.content.by_words + "?"
        if width_of(text) > room:
            text = text[-room:]
            while width_of(text) >= room:
                text = text[1:]
            text = f"…{text}"
        return [seg("after ", palette.dim), seg(text, palette.title), seg(ask, palette.key)]

    def _row(self, choice: Choice, name: int, bars: int) -> Line:
        content, palette = self.content, self.palette
        line = [
            seg(f"{CAME} " if choice.came else "  ", palette.good),
            cell(choice.token, name, palette.good if choice.came else palette.title),
            cell(percent(choice.probability), SHARE, palette.text, "right"),
            seg(" "),
            bar(choice.probability, bars, palette.positive),
        ]
        if content.counted:
            count = choice.count or 0
            line.append(cell(f"{count:,}", COUNT, palette.dim, "right"))
            line.append(cell(percent(count / content.counted), SHARE, palette.text, "right"))
        elif content.temperature != 1:
            line.append(cell(percent(choice.plain), SHARE, palette.dim, "right"))
        return line
