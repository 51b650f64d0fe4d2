"""The confusion matrix, with precision, recall and F1. A cell filters the examples."""

from ....engine.views.examples.confusion import ConfusionContent
from ...drawing import tiles
from ...drawing.lines import Align, Line, Lines, cell, clamp, first_fitting, joined, seg, width_of
from ..pane import SIDEWAYS, Action, Pane
from .judged import split_heading

CORNER, TIGHT_CORNER = " true↓ pred→", " true\\pred"
FEW = 4  # with so few classes, the table has room to label its axes in the corner
FOOT = 5  # lines for the measures below the table
SHORT = {"precision": "prec", "recall": "rec", "F1": "F1"}


class ConfusionPane(Pane[ConfusionContent]):
    KEYS = (("arrows", "move"), ("enter", "list these"))
    _row = _column = 0  # the cursor
    _top = _left = 0  # the first that are in sight
    _label, _size = 0, 1  # the widths of the names, and of a count
    _tall = 1  # lines for each class

    def heading(self, width: int) -> Line:
        content = self.content
        figures = [f"{content.score:.1%}" + " balanced" * content.balanced]
        heading = split_heading(content.split, figures, width, self.palette)
        axes = [[seg("true ↓  predicted →", self.palette.dim)]] * (len(content.classes) > FEW)
        return joined([heading, *axes], "  ", width)

    def press(self, key: str) -> Action | None:
        if key == "enter":
            self._move_to(self._row, self._column)
            classes = self.content.classes
            return [f"filter {self.content.split} {classes[self._row]}->{classes[self._column]}"]
        if (distance := self.moved(key)) is not None:
            self._move_to(self._row + distance, self._column)
        elif key in SIDEWAYS:
            self._move_to(self._row, self._column + SIDEWAYS[key])
        else:
            return None
        return ()

    def click(self, column: int, row: int) -> Action:
        clicked = (
            (self._top + row - 1) // self._tall,
            self._left + (column - self._label) // self._size,
        )
        if row < 1 or column < self._label or max(clicked) >= len(self.content.classes):
            return ()
        self._move_to(*clicked)
        return self.press("enter") or ()

    def draw(self, width: int, height: int) -> Lines:
        content, palette, count = self.content, self.palette, len(self.content.classes)
        self._move_to(self._row, self._column)
        self._tall = clamp((height - 1 - FOOT) // count, 1, tiles.TALLEST)
        shown = self._columns(width)
        corner = first_fitting((CORNER, TIGHT_CORNER, " true↓"), self._label)
        head = [cell(corner, self._label, palette.dim)]
        head += [
            cell(f" {content.classes[c]}", self._size, palette.dim, self._align) for c in shown
        ]
        foot = self._measures(shown)
        baseline = f"{content.baseline:.1%}" + " balanced" * content.balanced
        foot += self.note(f'Always "{content.majority}" gets {baseline}.', width)
        if content.threshold is not None:
            foot += self.note(f"The threshold is {content.threshold:g}.", width)
        if self._tall > 1:
            self._top = 0
            return [
                head,
                *(line for row in range(count) for line in self._counts(row, shown)),
                *foot,
            ]
        # On the last class, what stands below it comes into sight too.
        room, total = max(height - 1, 1), count + len(foot)
        cursor = min(total - 1, self._row + room - 2) if self._row == count - 1 else self._row
        self._top = top = self.window(self._top, cursor, room, total)
        counts = [self._counts(row, shown)[0] for row in range(top, min(top + room, count))]
        return [head, *counts, *foot[max(top - count, 0) :]]

    @property
    def _align(self) -> Align:
        return "centre" if self._tall > 1 else "right"

    def _move_to(self, row: int, column: int) -> None:
        last = len(self.content.classes) - 1
        self._row, self._column = clamp(row, 0, last), clamp(column, 0, last)

    def _columns(self, width: int) -> range:
        """Sets the widths, and gives the predicted classes that are in sight."""
        content, count = self.content, len(self.content.classes)
        longest = max(map(width_of, content.classes))
        self._label = clamp(longest + 2, 6, 10)
        if count <= FEW:  # the corner gives way to whole names
            fits = width - len(CORNER) >= count * (longest + 1)
            self._label = clamp(longest + 2, len(CORNER if fits else TIGHT_CORNER), 14)
        room, digits = width - self._label, len(str(content.counts.max()))
        widest = clamp(max(min(longest + 2, 14), 4 * self._tall + 2), 1, tiles.WIDEST)
        self._size = clamp(room // count, digits + 1, widest)
        fits = max(1, room // self._size)
        self._left = clamp(
            self._left, self._column + 1 - fits, min(self._column, max(count - fits, 0))
        )
        return range(self._left, min(self._left + fits, count))

    def _counts(self, row: int, shown: range) -> Lines:
        """If the cells are tall, each count has its share of the true class below it."""
        palette, counts = self.palette, self.content.counts[row].tolist()
        name, total = f" {self.content.classes[row]}", max(sum(counts), 1)
        names = tiles.label(name, self._tall, texts=2)
        lines = [[cell(text, self._label, palette.text)] for text in names]
        for column in shown:
            share, count = counts[column] / total, str(counts[column])
            # The square root lets a rare mistake show.
            depth = share**0.5 if row == column else -(share**0.5)
            chosen = self.focused and (row, column) == (self._row, self._column)
            if self._tall > 1:
                texts = count, f"{share:.0%}" if share else ""
                parts = tiles.tile(texts, depth, self._size, self._tall, palette, chosen)
            else:
                style = palette.heat(depth) if share else palette.dim
                parts = [[cell(count, self._size, palette.badge if chosen else style, "right")]]
            for line, part in zip(lines, parts, strict=True):
                line += part
        return lines

    def _measures(self, shown: range) -> Lines:
        palette, counts = self.palette, self.content.counts
        hits, predicted, actual = counts.diagonal(), counts.sum(axis=0), counts.sum(axis=1)
        sign = "%" if self._size > len("100%") else ""
        lines = []
        for name, totals in (
            ("precision", predicted),
            ("recall", actual),
            ("F1", (predicted + actual) / 2),
        ):
            label = name if self._label > len(name) else SHORT[name]
            shares = (f"{100 * hits[c] / totals[c]:.0f}{sign}" if totals[c] else "-" for c in shown)
            cells = (cell(text, self._size, palette.text, self._align) for text in shares)
            lines.append([cell(f" {label}", self._label, palette.dim), *cells])
        return lines
