"""The confusion matrix, with precision, recall and F1. A cell filters the examples."""

from rich.segment import Segment

from ...engine.debugger.views.confusion import ConfusionView
from ..widgets.lines import Line, Lines, cell, seg, wrap
from ..widgets.pane import Action, Pane

SHORT = {"precision": "prec", "recall": "rec", "F1": "F1"}


class Widget(Pane[ConfusionView]):
    KEYS = (("arrows", "move"), ("enter", "list these"))
    _row = _column = _top = _left = _label = 0
    _size = 1

    def heading(self, width: int) -> Line:
        counts = self.view.counts
        return [seg(f"{self.view.split} {counts.trace() / counts.sum():.1%}", self.palette.text)]

    def press(self, key: str) -> Action | None:
        classes = self.view.classes
        if (distance := self.moved(key)) is not None:
            self._row += distance
        elif key in ("left", "right"):
            self._column += 1 if key == "right" else -1
        elif key != "enter":
            return None
        self._row, self._column = (
            max(0, min(n, len(classes) - 1)) for n in (self._row, self._column)
        )
        return [f"filter {self.view.split} {classes[self._row]}->{classes[self._column]}"] * (
            key == "enter"
        )

    def click(self, column: int, row: int) -> Action:
        self._row, self._column = (
            self._top + row - 1,
            self._left + (column - self._label) // self._size,
        )
        inside = (
            row > 0
            and column >= self._label
            and max(self._row, self._column) < len(self.view.classes)
        )
        return self.press("enter" if inside else "left") or ()

    def draw(self, width: int, height: int) -> Lines:
        view, palette, counts, count = (
            self.view,
            self.palette,
            self.view.counts,
            len(self.view.classes),
        )
        self._row, self._column = (max(0, min(n, count - 1)) for n in (self._row, self._column))
        longest, digits = max(map(len, view.classes)), len(str(counts.max()))
        self._label = label = (
            min(max(longest, 10) + 2, 14) if count < 5 else min(max(longest + 2, 6), 10)
        )
        self._size = size = max(digits + 1, min(max(longest + 1, 6), 11, (width - label) // count))
        columns = max(1, (width - label) // size)
        self._left = left = max(
            min(self._left, self._column, max(count - columns, 0)), self._column + 1 - columns
        )
        shown = range(left, min(left + columns, count))
        lines = [
            [
                cell(" true↓ said→" if label >= 12 else " true↓"[:label], label, palette.dim),
                *(cell(f" {view.classes[c]}", size, palette.dim, "right") for c in shown),
            ]
        ]
        for row, name in enumerate(view.classes):
            line = [cell(f" {name}", label, palette.text)]
            for column in shown:
                share = counts[row, column] / max(counts[row].sum(), 1)
                style = (
                    palette.heat(share**0.5 * (1 if row == column else -1))
                    if share
                    else palette.dim
                )
                chosen = self.focused and (row, column) == (self._row, self._column)
                line.append(
                    cell(
                        str(counts[row, column]), size, palette.badge if chosen else style, "right"
                    )
                )
            lines.append(line)

        hits = counts.diagonal()
        measures = {
            "precision": counts.sum(0),
            "recall": counts.sum(1),
            "F1": (counts.sum(0) + counts.sum(1)) / 2,
        }
        for name, totals in measures.items():
            shares = [f"{hits[c] / totals[c]:.0%}" if totals[c] else "-" for c in shown]
            texts = [text if size > 4 else text.rstrip("%") for text in shares]
            lines.append(
                [
                    cell(f" {name if label > len(name) else SHORT[name]}", label, palette.dim),
                    *(cell(text, size, palette.text, "right") for text in texts),
                ]
            )
        baseline = f'Always "{view.majority}" gets {view.baseline:.1%}.'
        lines += [[Segment(" "), *line] for line in wrap(baseline, width - 2, palette.dim)]
        cursor = self._row + 1 if self._row < count - 1 or count < height else len(lines) - 1
        self._top = self.window(
            self._top, min(cursor - 1, self._row + height - 3), height - 1, len(lines) - 1
        )
        return lines[:1] + lines[1 + self._top :]
