"""Two messages in bubbles, one on each side, and below them the clues that the model weighs."""

from ....engine.views.overview.conversation import Clue, ConversationContent, Message
from ...drawing.bars import signed_bar
from ...drawing.figures import sign_style
from ...drawing.lines import (
    WORDS_AND_SPACES,
    Line,
    Lines,
    beside,
    cell,
    clamp,
    fit,
    flow,
    indent,
    length,
    seg,
    width_of,
)
from ..pane import EXAMPLE_KEYS, Action, Pane
from .lights import lit, rounded, verdict_heading

FIGURE = 5
NARROWEST_CLUE, LONGEST_CLUE, WIDEST = 19, 32, 76  # columns
DECISIVE = 2  # No smaller part fills a bar, even if it is the largest.
BUBBLES = 6  # the rows of two bubbles with a line of text each


class ConversationPane(Pane[ConversationContent]):
    KEYS = (("←→", "example"), ("enter", "edit and try"))
    GROW = (1.25, 1.4)

    def heading(self, width: int) -> Line:
        return verdict_heading(self.content.verdict, width, self.palette)

    def press(self, key: str) -> Action | None:
        if key == "enter":
            return [f":try {self.content.typed}"]
        if key in EXAMPLE_KEYS:
            return [EXAMPLE_KEYS[key]]
        return None if (distance := self.moved(key)) is None else [f"select {distance:+}"]

    def draw(self, width: int, height: int) -> Lines:
        content, margin = self.content, max((width - WIDEST) // 2, 1)
        width, is_roomy = width - 2 * margin, height >= BUBBLES + len(content.clues) + 5
        spare = height - BUBBLES - (len(content.clues) + 5 if is_roomy else 2)
        most = clamp(1 + (spare + 1) // 2, 1, 8)
        lines = self._bubble(0, width, most, height >= BUBBLES)
        second = self._bubble(1, width, most, height >= BUBBLES)
        if content.gap and len(lines) + len(second) + 2 < height:
            gap = [cell(content.gap, width, self.palette.text, "centre")]
            lines += [[], gap, []] if is_roomy else [gap]
        lines += second
        room = height - len(lines)
        lines += (
            self._bars(width) if room > len(content.clues) + 1 else self._brief(width + 1, room)
        )
        return indent(lines, margin)

    def _bubble(self, index: int, width: int, most: int, is_boxed: bool) -> Lines:
        """The first message is on the left, and the second on the right."""
        message, palette = self.content.messages[index], self.palette
        name, ink = (
            message.speaker or f"message {index + 1}",
            palette.accent if index else palette.text,
        )
        words = self._words(message)
        if not is_boxed:
            return [fit([seg(f"{name}: ", palette.key), *words], width)]
        rows = flow(words, width - 4 - (width - 30) // 4 * (width > 44), most)
        inner = clamp(max(map(length, rows)), min(width_of(name) + 2, width - 4), width - 4)
        title = fit([seg(f" {name} ", palette.key)], min(width_of(name) + 2, inner))
        rule = seg("─" * (inner + 1 - length(title)), ink)
        top = [rule, *title, seg("─", ink)] if index else [seg("─", ink), *title, rule]
        lines = [
            [seg("╭", ink), *top, seg("╮", ink)],
            *([seg("│ ", ink), *fit(row, inner), seg(" │", ink)] for row in rows),
            # The square corner is the bubble's tail, on its speaker's side.
            [seg(f"{'└╰'[index]}{'─' * (inner + 2)}{'╯┘'[index]}", ink)],
        ]
        return indent(lines, (width - inner - 4) * index)

    def _words(self, message: Message) -> Line:
        palette, text, pieces, done = self.palette, message.text, [], 0
        if not text.strip():
            return [seg("(no text)", palette.dim)]
        for start, end in [*message.marks, (len(text), len(text))]:
            start = max(start, done)
            stretches = (text[done:start], palette.text), (text[start:end], lit(palette.warning))
            pieces += [
                seg(" " if word.isspace() else word, style)
                for stretch, style in stretches
                for word in WORDS_AND_SPACES.findall(stretch)
            ]
            done = max(end, done)
        return pieces

    def _clue(self, clue: Clue, width: int, figure: int) -> Line:
        if clue.part is None:
            return [cell(clue.said, width, self.palette.text)]
        ink = sign_style(clue.part, self.palette)
        return [
            cell(rounded(clue.part, figure), figure, ink, "right"),
            cell(f" {clue.said}", width - figure, self.palette.text if clue.part else ink),
        ]

    def _brief(self, width: int, height: int) -> Lines:
        """The strongest clues, side by side."""
        across = max((width + 1) // (NARROWEST_CLUE + 1), 1)
        size, clues = (width + 1) // across - 1, self.content.clues[: across * max(height, 0)]
        columns = [
            [self._clue(c, size, FIGURE - 1) for c in clues[i::across]] for i in range(across)
        ]
        return beside(columns, [size] * across, 1)

    def _bars(self, width: int) -> Lines:
        content, palette = self.content, self.palette
        longest = max(width_of(clue.said) for clue in content.clues)
        size = min(FIGURE + 2 + min(longest, LONGEST_CLUE), width)
        largest = max(DECISIVE, *(abs(clue.part or 0) for clue in content.clues))
        lines = [
            self._clue(clue, size, FIGURE)
            + ([] if clue.part is None else signed_bar(clue.part / largest, width - size, palette))
            for clue in content.clues
        ]
        if content.clues[0].part is None:
            return [[], *lines]
        how = "what each clue adds for " if content.is_exact else "gradient × input, for "
        return [[], [seg(how, palette.dim), seg(content.towards, palette.positive)], *lines]
