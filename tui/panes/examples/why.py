"""One prediction and its reasons."""

from rich.segment import Segment

from ....engine.models.explaining.explanation import ColumnParts
from ....engine.views.examples.why import WhyContent
from ...drawing.border import Keys
from ...drawing.figures import answer
from ...drawing.lines import WORDS_AND_SPACES, Line, Lines, clamp, flow, indent, joined, length, seg
from ..pane import Action, ExamplePane
from . import why_pictures
from .why_columns import FRAME, column_lines
from .why_reasons import neighbor_lines, term_lines

LOW, TALL = 10, 16  # rows: a low pane shows only the essentials, and a tall one whole texts
CHART, TALLEST_CHART = 8, 14  # the rows that it takes to draw the loss as a chart
CELL_LINES, UNLIMITED = 3, 200
FEW_UNITS = 16  # A wider layer would only distract from the columns' parts.
TERMS_KEY = "*"  # as in value × weight. Beside the examples, `x` would drop the row.


class WhyPane(ExamplePane[WhyContent]):
    def heading(self, width: int) -> Line:
        content, palette = self.content, self.palette
        parts = [[seg(content.name, palette.text)]]
        if content.split:
            parts.append(
                [seg(content.split, palette.warning if content.split == "test" else palette.dim)]
            )
        return joined(parts, "  ", width)

    def keys(self) -> Keys:
        if not (other := self.content.other_view):
            return self.KEYS
        scroll, example, own = self.KEYS
        return example, (TERMS_KEY, other), scroll, own

    def press(self, key: str) -> Action | None:
        if key != TERMS_KEY or not self.content.other_view:
            return super().press(key)
        self._top = 0
        return [f"toggle terms {'off' if self.content.shows_terms else 'on'}"]

    def draw(self, width: int, height: int) -> Lines:
        content, palette, width = self.content, self.palette, width - 2
        lines = self._verdict(width)
        if content.found.columns:
            lines += self._columns(content.found.columns, width, height - len(lines))
            return self.scrolled(indent(lines), height)
        if content.image is not None:
            lines += why_pictures.images(
                content, content.image, width, height - len(lines), palette
            )
        if content.cells and (content.typed or not content.found.terms or height >= TALL):
            lines += self._cells(width)
        lines += self._texts(width, height)
        hidden = why_pictures.activations(
            content.found.hidden, width, 2 if height >= TALL else 1, palette
        )
        if content.found.method == "neighbours":
            lines += neighbor_lines(content.found.neighbors, width, palette)
        else:
            below = len(hidden) + (content.losses is not None) if height > LOW else 0
            lines += term_lines(
                content, self._term_count(height - len(lines) - below), width, palette
            )
        lines += hidden
        lines += self._losses(width, height - len(lines))
        return self.scrolled(indent(lines), height)

    def _columns(self, found: ColumnParts, width: int, height: int) -> Lines:
        """The parts come first. The texts, the units and the loss get what room is left."""
        content, palette, total = self.content, self.palette, len(found.parts)
        texts = self._texts(width, height // 2) if content.texts and height > LOW else []
        room = height - FRAME - len(texts) - (content.losses is not None and height > LOW)
        fits = total + bool(content.more_columns) <= room
        # The sum must stay in sight, so the whole list comes only when the user scrolls for it.
        count = total if fits or (self.focused and self._top) else clamp(room - 1, 1, total)
        lines = column_lines(content, found, count, width, palette) + texts
        hidden = why_pictures.activations(content.found.hidden, width, 1, palette)
        if len(lines) + len(hidden) < height and all(
            len(h) <= FEW_UNITS for _, h in content.found.hidden
        ):
            lines += hidden
        return lines + self._losses(width, height - len(lines))

    def _verdict(self, width: int) -> Lines:
        """The prediction and the label. A mistake takes two lines rather than lose its label."""
        content, palette, found = self.content, self.palette, self.content.found
        said = [seg("predicts ", palette.dim), answer(found.prediction, content.right, palette)]
        if content.has_probabilities:
            said.append(seg(f" ({found.confidence:.0%})", palette.text))
        if content.label is None:
            return [said]
        label = [
            seg("it was " if found.following else "label ", palette.dim),
            seg(content.label, palette.text),
        ]
        if content.right or length(said) + 2 + length(label) <= width:
            return [joined([said, label], "  ", width)]
        return [said, label]

    def _cells(self, width: int) -> Lines:
        pieces: Line = []
        for name, text in self.content.cells:
            words = (seg(word, self.palette.text) for word in WORDS_AND_SPACES.findall(text))
            pieces += [seg(f"{name} ", self.palette.dim), *words, Segment("  ")]
        return [line for line in flow(pieces, width, CELL_LINES) if line]

    def _texts(self, width: int, height: int) -> Lines:
        content, palette, lines = self.content, self.palette, []
        if not content.texts:
            return []
        parts = [abs(part) for _, pieces in content.texts for _, part in pieces if part]
        # Where another feature decides the matter, the words must not look as if they did.
        scale = max([*parts, *(abs(term.part) / 2 for term in content.found.terms[:1]), 0]) or 1
        most = max(2, (height - 3) * 2 // 3 // len(content.texts))
        if self.focused and height >= TALL:
            most = UNLIMITED
        for name, pieces in content.texts:
            words = why_pictures.tinted(pieces, scale, palette)
            if len(content.texts) > 1 or content.cells:
                words.insert(0, seg(f"{name}: ", palette.dim))
            lines += flow(words, width, most)
        if parts and height > LOW:
            lines.append(
                [
                    seg("tints: ", palette.dim),
                    *why_pictures.tint_key(content.found, palette),
                ]
            )
        if unseen := [text for _, pieces in content.texts for text, part in pieces if part is None]:
            # A known word can still have a new tag, arc or neighbour.
            items = " or ".join(content.unseen_items)
            what = "unseen in training" if items in ("", "words") else f"unseen {items} at"
            lines.append([seg(f"{what}: {' '.join(dict.fromkeys(unseen))}", palette.dim)])
        return lines

    def _term_count(self, room: int) -> int:
        """How many terms to list: those that fit, or all once the user can scroll to them."""
        total = len(self.content.found.terms)
        rows = total + 2 + bool(self.content.more_terms)
        if rows <= room or (self.focused and (self._top or total <= 2 * room)):
            return total
        return max(room - 3, 1)

    def _losses(self, width: int, room: int) -> Lines:
        content, palette = self.content, self.palette
        if content.losses is None:
            return []
        if room <= CHART:
            return [why_pictures.loss_line(*content.losses, content.step, width, palette)]
        height = min(room - 1, TALLEST_CHART)
        return [[], *why_pictures.loss_chart(*content.losses, content.step, width, height, palette)]
