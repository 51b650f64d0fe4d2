"""Each word of the selected example, with its nearest words in the embedding."""

from ....engine.views.layers.words import Word, WordsContent
from ...drawing.lines import Line, Lines, cell, joined, length, seg, width_of, wrap
from ...drawing.text import number
from .inside import EMPTY, InsidePane

WIDE = 54  # from this width on there is room for numbers


class WordsPane(InsidePane[WordsContent]):
    def heading(self, width: int) -> Line:
        return [seg(self.content.name, self.palette.text)]

    def draw(self, width: int, height: int) -> Lines:
        words, palette, width = self.content.words, self.palette, width - 2
        if not words:
            return self.under([], wrap(EMPTY, width, palette.dim), height)
        name, wide = min(max(4, *(width_of(w.text) for w in words)), width // 3), width >= WIDE
        titles = "length  nearest, and their cosines" if wide else "its nearest"
        head = [cell("word", name + 2, palette.dim), seg(titles, palette.dim)]
        return self.under([head], [self._line(word, name, width) for word in words], height)

    def _line(self, word: Word, name: int, width: int) -> Line:
        palette, wide = self.palette, width >= WIDE
        if not word.nearest:
            return [
                cell(word.text, name, palette.dim),
                seg("  has no vector of its own", palette.dim),
            ]
        line = [cell(word.text, name, palette.accent), seg("  ")]
        near = [[seg(text, palette.text)] for text, _ in word.nearest]
        if wide:
            line.append(seg(f"{number(word.length, 5):>6}  ", palette.dim))
            for part, (_, cosine) in zip(near, word.nearest, strict=True):
                part.append(seg(f" {cosine:.2f}", palette.dim))
        return line + joined(near, "  ", width - length(line))
