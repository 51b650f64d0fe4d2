"""A text tinted by each token's loss, above a line for each token."""

from math import exp

import numpy as np

from ....engine.features.text.next_token import UNSEEN
from ....engine.views.language.tokens import TokensContent
from ...drawing.bars import bar
from ...drawing.lines import Line, Lines, cell, clamp, fit, indent, joined, seg, width_of
from ...drawing.text import number
from ..pane import Action, Pane
from .shared import OVERFLOWED, percent, silent_remark, token_keys
from .tinted import TintedText, tint_key

PROBABILITY, LOSS, LONGEST_BAR = 7, 6, 24  # columns
WIDE = 50  # from this width on, a line has a bar, and the likeliest token its probability


class TokensPane(Pane[TokensContent]):
    KEYS = (("↑↓", "token"), ("←→", "example"), ("t", "type"))

    _text: TintedText | None = None
    _top = _head = 0

    def heading(self, width: int) -> Line:
        content, palette = self.content, self.palette
        loss = [seg("loss ", palette.dim), seg(number(content.mean_loss, 5), palette.title)]
        parts = [*silent_remark(content.silent, palette), [seg(content.name, palette.text)]]
        return joined([*parts, *[loss] * bool(content.scored)], "  ", width)

    def press(self, key: str) -> Action | None:
        return token_keys(self, key, self.content.scored)

    def click(self, column: int, row: int) -> Action:
        token = self._text.token_at(column - 1, row) if self._text else None
        if row >= self._head:
            token = self._top + row - self._head
        return [] if token is None or token >= self.content.scored else [f"token {token + 1}"]

    def draw(self, width: int, height: int) -> Lines:
        content, palette, count = self.content, self.palette, self.content.scored
        losses, tokens = content.reading.losses[:count], content.reading.following[:count]
        if not count or not np.isfinite(losses).all():
            return self.note(OVERFLOWED if count else "Press `t`, and type some text.", width)
        width -= 2
        # The scale is the same at every step, so the tints fade as the model learns.
        shares: list[float] = (losses / content.guessing).clip(0, 1).tolist()
        self._text = TintedText(tokens, content.by_words, width, palette)
        head = self._text.lines([-share for share in shares], content.position, max(height // 3, 2))
        key = tint_key("loss 0", f"{content.guessing:.1f}", -1, palette)
        head.append(joined([key, [seg("(a blind guess)", palette.dim)]], " ", width))
        name = clamp(max(map(width_of, tokens)), len("token"), width // 4)
        bars = clamp((width - WIDE) // 2 + 8, 0, LONGEST_BAR) if width >= WIDE else 0
        titles = [
            cell("token", name, palette.dim),
            cell("prob", PROBABILITY, palette.dim, "right"),
            cell("loss", LOSS, palette.dim, "right"),
            seg(" " * (bars + 2) + "likeliest", palette.dim),
        ]
        head += [[]] * (height > 16) + [fit(titles, width)]
        room, self._head = max(height - len(head), 1), len(head)
        self._top = self.window(self._top, content.position, room, count)
        shown = range(self._top, min(self._top + room, count))
        return indent(head + [self._row(at, shares[at], name, bars, width) for at in shown])

    def _row(self, at: int, share: float, name: int, bars: int, width: int) -> Line:
        reading, palette = self.content.reading, self.palette
        token, loss = reading.following[at], float(reading.losses[at])
        line = [
            cell(token, name, palette.title),
            cell(percent(exp(-loss)), PROBABILITY, palette.text, "right"),
            cell(f"{loss:.2f}" if loss < 100 else number(loss, 5), LOSS, palette.text, "right"),
            seg(" "),
            bar(share, bars, palette.negative),
            seg(" "),
        ]
        if reading.likeliest[at] == token != UNSEEN:
            line.append(seg("✓", palette.good))
        else:
            confidence = [seg(f"{reading.confidence[at]:.0%}", palette.dim)]
            room = width - name - PROBABILITY - LOSS - bars - 2
            line += joined([[seg(reading.likeliest[at], palette.text)], confidence], " ", room)
        return self.highlighted(line, width) if at == self.content.position else fit(line, width)
