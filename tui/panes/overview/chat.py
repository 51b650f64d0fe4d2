"""A message among those before it. Where room is short, the ones that matter least are folded."""

import re

from rich.segment import Segment

from ....engine.views.overview.chat import ChatContent, Message
from ...drawing.lines import Line, Lines, cell, fit, joined, length, seg, width_of, wrap
from ..pane import Action, Pane

_CLOCK = re.compile(r"\d\d?:\d\d")
_CLOCK_FROM = 70  # the narrowest pane that shows times
_GUTTER = 11  # columns for the tag and the probability


class ChatPane(Pane[ChatContent]):
    KEYS = (("↑↓", "message"), ("enter", "why"))
    GROW = (1.3, 1.2)
    _drawn: tuple[Message | None, ...] = ()  # the message on each line

    @property
    def _own(self) -> Message:
        return next(message for message in self.content.messages if message.back == 0)

    def heading(self, width: int) -> Line:
        content, palette = self.content, self.palette
        if content.predicted in content.parents:
            verdict = seg(
                "✓ parent found" if content.predicted else "✓ new conversation", palette.good
            )
        else:
            verdict = seg("✗ wrong parent", palette.bad)
        rest = [
            [seg(f"example {self._own.number}", palette.text)],
            [seg(content.split, palette.dim)],
        ]
        return joined([[verdict], *rest], "  ", width)

    def press(self, key: str) -> Action | None:
        if key not in ("up", "down"):
            return ["why"] if key == "enter" else None
        way = 1 if key == "up" else -1
        beyond = [m for m in self.content.messages[::-way] if m.is_example and m.back * way > 0]
        return [f"select {beyond[0].number}" if beyond else f"select {-way:+}"]

    def click(self, column: int, row: int) -> Action:
        message = self._drawn[row] if 0 <= row < len(self._drawn) else None
        return [f"select {message.number}"] if message and message.is_example else ()

    def draw(self, width: int, height: int) -> Lines:
        content, palette = self.content, self.palette
        by_back = {message.back: message for message in content.messages}
        needed = {0, content.predicted, *content.parents}
        name = min(max(width_of(m.speaker) for m in content.messages), 6 + width // 16)
        # The messages that matter are wrapped if there is room. Then come their neighbours.
        most = min(1 + height // 9, 4)
        blocks = {back: self._message(by_back[back], name, width, most) for back in needed}
        blocks[0] += self._remarks()
        spare = height - sum(map(len, blocks.values()))

        def remoteness(back: int) -> int:
            return min(abs(back - other) for other in needed) * (3 if back < 0 else 1)

        for back in sorted(by_back.keys() - needed, key=remoteness):
            shown = {*blocks, back}
            gaps = sum(other - 1 not in shown for other in shown if other > 0)
            if 1 + gaps <= spare:  # each gap takes a line
                blocks[back], spare = self._message(by_back[back], name, width, 1), spare - 1

        drawn: list[tuple[Message | None, Line]] = []
        order = sorted(blocks, reverse=True)
        for back, following in zip(order, [*order[1:], order[-1] - 1], strict=True):
            drawn += [(by_back[back], line) for line in blocks[back]]
            if folded := back - following - 1:
                drawn.append((None, [seg(f"{'':{_GUTTER}}… {folded} more", palette.dim)]))
        if len(drawn) > height:
            drawn = [pair for pair in drawn if pair[0]][-height:]
        self._drawn = tuple(message for message, _ in drawn)
        return [line for _, line in drawn]

    def _message(self, message: Message, name: int, width: int, most: int) -> Lines:
        content, palette, back = self.content, self.palette, message.back
        start = self._gutter(message) if back else [cell("  this", _GUTTER, palette.key)]
        if width >= _CLOCK_FROM:
            clock = _CLOCK.search(message.time)
            start.append(cell(clock[0] if clock else "", 6, palette.dim))
        colour = palette.key if message.speaker == self._own.speaker else palette.positive
        start += [cell(message.speaker, name, colour), Segment(" ")]
        indent = length(start)
        matters = back in (0, content.predicted, *content.parents)
        style = palette.text if matters else palette.dim
        text, room = " ".join(message.text.split()), width - indent - 1
        parts = wrap(text, room, style) if most > 1 else [[seg(text, style)]]
        if len(parts) > most:
            parts[most - 1 :] = [[*parts[most - 1], seg(" …", style)]]
        lines = [
            [*([Segment(" " * indent)] if i else start), *fit(part, room)]
            for i, part in enumerate(parts)
        ]
        return lines if back else [self.highlighted(line, width) for line in lines]

    def _gutter(self, message: Message) -> Line:
        """Whether a candidate is the true or the predicted parent, and its probability."""
        content, palette, probability = self.content, self.palette, message.probability or 0
        tag, style = {
            (True, True): ("✓true", palette.good),
            (True, False): (" true", palette.good),
            (False, True): ("✗pred", palette.bad),
            (False, False): ("", palette.dim),
        }[message.back in content.parents, message.back == content.predicted]
        share = f"{probability:.0%}" if tag or probability >= 0.005 else ""
        return [cell(f" {tag}", 6, style), cell(f"{share} ", _GUTTER - 6, style, "right")]

    def _remarks(self) -> Lines:
        """The answers that are not an earlier message."""
        content, palette, lines = self.content, self.palette, []
        own = self._own
        if 0 in (content.predicted, *content.parents) or (own.probability or 0) >= 0.1:
            lines.append([*self._gutter(own), seg("(a new conversation)", palette.text)])
        if content.out_of_reach:
            lines.append(
                [
                    cell("  true", _GUTTER, palette.good),
                    seg("(out of reach)", palette.text),
                ]
            )
        return lines
