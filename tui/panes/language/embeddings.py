"""Words on a map. Each is written at its point, or as near as there is room; the rest are dots."""

from dataclasses import replace

import numpy as np
from rich.style import Style

from ....engine.arrays import Array
from ....engine.debugger.parsing.values import write_prompt
from ....engine.views.language.embeddings import EmbeddingsContent
from ...drawing.border import Keys
from ...drawing.fields import Bounds, cells_of
from ...drawing.lines import Line, Lines, cell, clamp, indent, joined, seg, width_of
from ...drawing.maps import margin_for, with_axes
from ..pane import Action, Pane

LONGEST = 14  # columns of a label
MAGNIFIED = (1, 3, 9)
AXES = ("e1", "e2")
# Where a label is tried, nearest first: rows down, and half-widths of the label to the right.
SHIFTS = sorted(
    ((down, across) for down in range(-2, 3) for across in range(-2, 3)),
    key=lambda shift: shift[0] ** 2 + 0.9 * shift[1] ** 2,
)
Label = tuple[int, int, int, int]  # its row, its first column, its width and its word


class EmbeddingsPane(Pane[EmbeddingsContent]):
    ESCAPE = ("zoom off", "embeddings")

    _level = 0
    _labels: tuple[Label, ...] = ()
    _margin = 1

    def heading(self, width: int) -> Line:
        content, palette = self.content, self.palette
        count = len(self._labels)
        named = f"{count} of {content.vocabulary:,} named"
        parts = [[seg(f"all {count}" if count == content.vocabulary else named, palette.text)]]
        if self._magnified > 1:
            parts.append([seg(f"×{self._magnified}", palette.accent)])
        if content.size > 2:
            told = f"{content.kept:.0%} of the variance in {content.size} dimensions"
            parts.append([seg(told, palette.dim)])
        return joined(parts, "  ", width)

    def keys(self) -> Keys:
        closer = "closer" if self._level + 1 < len(MAGNIFIED) else "all"
        return (
            ("/", "find"),
            ("↑↓", "word"),
            *[("enter", closer)] * (self.content.chosen is not None),
        )

    @property
    def _magnified(self) -> int:
        return 1 if self.content.chosen is None else MAGNIFIED[self._level]

    def press(self, key: str) -> Action | None:
        content = self.content
        if key == "/":
            return [":embeddings "]
        if key == "enter":
            self._level = (self._level + 1) % len(MAGNIFIED) * (content.chosen is not None)
            return ()
        if (distance := self.moved(key)) is None:
            return None
        word = 0 if content.chosen is None else content.chosen + distance
        return self._choose(clamp(word, 0, len(content.words) - 1))

    def click(self, column: int, row: int) -> Action:
        for at, first, size, word in self._labels:
            if at == row and 0 <= column - self._margin - first < size:
                return self._choose(word)
        return ()

    def _choose(self, word: int) -> Action:
        self.content = replace(self.content, chosen=word, nearest=[])  # The next key may be quick.
        return [f"embeddings {write_prompt(self.content.words[word])}"]

    def draw(self, width: int, height: int) -> Lines:
        content, bounds = self.content, self._bounds()
        foot = [self._nearest(width - 2)] if content.chosen is not None and height > 3 else []
        has_axes = content.size <= 2 and height > 4  # The axes of a projection mean nothing.
        # The margin suits any limits, so that the map does not shift as they grow.
        self._margin = max(margin_for(AXES, bounds), 6) if has_axes else 1
        rows, columns = height - len(foot) - has_axes, max(width - self._margin - 1, 2)
        body = self._map(cells_of(content.points, bounds, rows, columns), rows, columns)
        if not has_axes:
            return indent(body + foot)
        lines = with_axes(body, columns, AXES, bounds, self.palette)
        return indent(lines, self._margin - margin_for(AXES, bounds)) + indent(foot)

    def _bounds(self) -> Bounds:
        points, chosen = self.content.points, self.content.chosen
        low, high = points.min(axis=0), points.max(axis=0)
        middle, reach = (low + high) / 2, np.maximum((high - low) / 2, 1e-6)
        if chosen is not None and self._magnified > 1:
            middle, reach = points[chosen], reach / self._magnified
        reach = reach * (1.08, 1.01)
        return list(zip((middle - reach).tolist(), (middle + reach).tolist(), strict=True))

    def _map(self, cells: list[tuple[int, int]], rows: int, columns: int) -> Lines:
        content, palette = self.content, self.palette
        near = [word for word, _ in content.nearest]
        styles: dict[int, Style] = dict.fromkeys(near, palette.key)
        first = near
        if content.chosen is not None:
            styles[content.chosen], first = palette.badge, [content.chosen, *near]
        order = dict.fromkeys([*first, *range(len(cells))])
        inside = [w for w in order if 0 <= cells[w][0] < rows and 0 <= cells[w][1] < columns]
        taken, labels = np.zeros((rows, columns + 2), bool), []
        for word in inside:
            size = clamp(width_of(content.words[word]), 1, min(LONGEST, columns))
            if place := _place(taken, *cells[word], size):
                labels.append((*place, size, word))
        self._labels, named = tuple(labels), {label[3] for label in labels}
        grid = [[" "] * columns for _ in range(rows)]
        for row, column in (cells[word] for word in inside if word not in named):
            grid[row][column] = " " if taken[row, column : column + 3].any() else "·"
        lines: Lines = [[] for _ in range(rows)]
        done = [0] * rows
        for row, start, size, word in sorted(labels):
            lines[row].append(seg("".join(grid[row][done[row] : start]), palette.dim))
            lines[row].append(cell(content.words[word], size, styles.get(word, palette.text)))
            done[row] = start + size
        rest = (
            seg("".join(row[start:]), palette.dim) for row, start in zip(grid, done, strict=True)
        )
        return [[*line, end] for line, end in zip(lines, rest, strict=True)]

    def _nearest(self, width: int) -> Line:
        content, palette = self.content, self.palette
        assert content.chosen is not None
        parts = [[seg("nearest ", palette.dim), seg(content.words[content.chosen], palette.title)]]
        parts[0].append(seg(":", palette.dim))
        for word, cosine in content.nearest:
            parts.append(
                [seg(content.words[word], palette.key), seg(f" {cosine:.2f}", palette.dim)]
            )
        return joined(parts, "  ", width)


def _place(taken: Array, row: int, column: int, size: int) -> tuple[int, int] | None:
    """Claim the free place nearest to a cell. `taken` has a spare column at each side."""
    rows, columns = taken.shape[0], taken.shape[1] - 2
    for down, across in SHIFTS:
        at = row + down
        start = clamp(column - size // 2 + across * (size // 2 + 1), 0, columns - size)
        if 0 <= at < rows and not taken[at, start : start + size + 2].any():
            taken[at, start + 1 : start + size + 1] = True
            return at, start
    return None
