"""The pairs of classes that are confused most often. A pair filters the examples."""

from ....engine.figures import counted
from ....engine.views.examples.confused import ConfusedContent
from ...drawing.bars import bar
from ...drawing.lines import Line, Lines, abridged, cell, clamp, seg, width_of
from ..pane import Action, ListPane
from .judged import split_heading

FIGURES = 11  # the columns of a pair's rows, and their share of the true class
LONGEST_BAR = 20


class ConfusedPane(ListPane[ConfusedContent]):
    KEYS = (("↑↓", "move"), ("enter", "list these"))

    def heading(self, width: int) -> Line:
        content = self.content
        figures = [counted(content.mistakes, "mistake"), f"in {counted(content.rows, 'row')}"]
        return split_heading(content.split, figures, width, self.palette)

    def choose(self, index: int) -> Action:
        pair = self.content.pairs[index]
        return [f"filter {self.content.split} {pair.true}->{pair.predicted}"]

    def draw(self, width: int, height: int) -> Lines:
        palette, pairs = self.palette, self.content.pairs
        if not pairs:
            self.in_sight(0, 0, height)
            return self.note("No row is mistaken.", width)
        longest = max(width_of(name) for pair in pairs for name in pair[:2])
        size = clamp(longest, len("predicted"), max((width - FIGURES - 5) // 2, 1))
        spare = clamp(width - FIGURES - 2 * size - 7, 0, LONGEST_BAR)
        head = [
            seg(" "),
            cell("true", size + 3, palette.dim),
            cell("predicted", size, palette.dim),
            cell("rows share", FIGURES, palette.dim, "right"),
        ]
        lines = [head]
        for index in self.in_sight(1, len(pairs), height):
            true, predicted, rows, share = pairs[index]
            line = [
                seg(" "),
                cell(abridged(true, size), size, palette.text),
                seg(" → ", palette.dim),
                cell(abridged(predicted, size), size, palette.text),
                cell(f"{rows}{share:>6.0%}", FIGURES, palette.text, "right"),
            ]
            if spare:
                line += [seg(" "), bar(rows / pairs[0].rows, spare, palette.negative)]
            lines.append(self.marked(line, index, width))
        return lines
