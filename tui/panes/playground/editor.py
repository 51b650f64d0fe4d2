"""The map of the playground: the boundary, with a cursor that adds, moves and relabels points."""

import numpy as np

from ....engine.arrays import Array
from ....engine.figures import brief, decimals_for
from ...drawing.border import Keys
from ...drawing.lines import Line, Lines, cell, clamp, length, seg, width_of
from ...drawing.maps import Map
from ..overview.boundary import BoundaryPane
from ..pane import Action

STRIDE = 5  # rows that shift and an arrow move the cursor by
WAYS = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}
CURSOR = "+"
SHORTEST = 5  # columns of a label's name. Labels that then do not fit scroll into sight.


class Editor(BoundaryPane):
    """The first line chooses the label of new points, and the rest is the map."""

    edited = 0  # how many of the first points have an edit
    can_undo = False
    _map: Map  # as it was last drawn

    def __init__(self) -> None:
        self._cursor: Array | None = None  # It is a point, so that it stays put on a resize.
        self._brush = 0  # an index into `_labels`
        self._held: int | None = None  # the row of the data that is being moved
        self._pressed: tuple[int, int] | None = None  # the cell in which a click began
        self._brushes: list[range] = []  # the columns of each label in the first line

    def keys(self) -> Keys:
        if self._held is not None:
            return [("enter", "put down"), ("esc", "cancel"), ("↑↓←→", "carry")]
        undo = [("u", "undo")] * self.can_undo
        if self._point_under() is not None:
            return [("M", "move"), ("L", "relabel"), ("x", "drop"), *undo, ("enter", "add")]
        return [("↑↓←→", "aim"), ("enter", "add"), *undo, ("O", "other label")]

    def draw(self, width: int, height: int) -> Lines:
        content, palette = self.content, self.palette
        if not (self.focused or self._pressed):  # The controls may be about to change the data.
            self._held = None
        self._map = sheet = self._sheet(width, height - 1)
        # The user's own points are never hidden under the line, or under other points.
        sheet.mark(content.points[: self.edited], self._marks(content.labels[: self.edited]))
        if (held := self._held_index()) is not None:
            sheet.mark(content.points[held], ("·", palette.title))
        if self.focused:
            index = self._point_under() if held is None else held
            glyph = CURSOR if index is None else self._marks(content.labels[[index]])[0][0]
            sheet.mark(self._aim(), (glyph, palette.badge))
        return [self._brush_line(width), *sheet.lines()]

    def wanted_height(self, width: int) -> int:
        content = self.content
        return Map(self.palette, content.names, content.bounds, width, width // 2 + 1).rows + 2

    def press(self, key: str) -> Action | None:
        *shift, way = key.split("+")
        if way in WAYS:
            (row, column), (down, across) = self._cell(), WAYS[way]
            row += down * (STRIDE if shift else 1)
            column += across * (2 * STRIDE if shift else 1)
            self._cursor = _centre(self._map, row, column)
            return ()
        if self._held is not None and key in ("enter", "M", "escape"):
            held, self._held = self._held, None
            return () if key == "escape" else self._move(held)
        if key == "O":
            self._brush = (self._brush + 1) % len(self._labels())
            return ()
        if key in ("enter", "u"):
            self._held = None
            return ["undo"] if key == "u" else self._add()
        if key not in ("M", "L", "x"):
            return None
        if (index := self._point_under()) is None:
            return ()
        self._held = int(self.content.rows[index]) if key == "M" else None
        return {"L": self._relabel(index), "x": [f"drop {self.content.rows[index] + 1}"]}.get(
            key, ()
        )

    def click(self, column: int, row: int) -> Action:
        self._pressed = None
        if row == 0:
            self._brush = next(
                (n for n, at in enumerate(self._brushes) if column in at), self._brush
            )
        elif self._aim_at(column, row):
            self._pressed, index = self._cell(), self._point_under()
            self._held = None if index is None else int(self.content.rows[index])
        return ()

    def release(self, column: int, row: int) -> Action:
        """A drag moves a point. A click relabels the point that is there, or else adds one."""
        pressed, held, index = self._pressed, self._held, self._held_index()
        if pressed is None:
            return ()
        self._pressed = self._held = None
        if not self._aim_at(column, row):
            return ()
        if held is None or index is None:
            return self._add()
        return self._relabel(index) if self._cell() == pressed else self._move(held)

    def _add(self) -> Action:
        labels = self._labels()
        return [f"add {self._typed()} -> {self._name(labels[self._brush % len(labels)])}"]

    def _move(self, row: int) -> Action:
        return [f"move {row + 1} {self._typed()}"]

    def _relabel(self, index: int) -> Action:
        """It gets the next class, or the next of the numbers on offer."""
        labels, own = self._labels(), self.content.labels[index]
        after = next((label for label in labels if label > own), labels[0])
        return [f"relabel {self.content.rows[index] + 1} {self._name(after)}"]

    def _typed(self) -> str:
        """The cursor's point, with no more digits than tell its cell from the next."""
        sheet = self._map
        sizes = np.ptp(sheet.bounds, axis=1) / (sheet.columns, sheet.rows)
        pairs = zip(self._aim().tolist(), sizes.tolist(), strict=True)
        return ", ".join(
            f"{round(value, decimals_for(size, 2)) + 0.0:.15g}" for value, size in pairs
        )

    def _labels(self) -> list[float]:
        """What a point can be given: any class, or a low, a middling or a high number."""
        if self.content.classes:
            return list(range(len(self.content.classes)))
        low, high = self._label_range()
        decimals = decimals_for(high - low or 1, 2)
        return sorted({round(float(x), decimals) + 0.0 for x in (low, (low + high) / 2, high)})

    def _name(self, label: float) -> str:
        classes = self.content.classes
        return classes[int(label)] if classes else brief(label, 6, commas=False)

    def _brush_line(self, width: int) -> Line:
        palette, labels = self.palette, self._labels()
        self._brush %= len(labels)
        start = [seg(" O", palette.key), seg(" new:", palette.dim)]
        names, parts = [self._name(label) for label in labels], []
        room = width - length(start) - len("[● ]") * len(names)
        longest = room if sum(map(width_of, names)) <= room else max(room // len(names), SHORTEST)
        for number, (glyph, style) in enumerate(self._marks(np.array(labels))):
            name = cell(names[number], min(width_of(names[number]), longest)).text
            # The brackets show the choice where there is no colour.
            form = "[{} {}]" if number == self._brush else " {} {} "
            parts.append(seg(form.format(glyph, name), style))
        first = 0
        while first < self._brush and length([*start, *parts[first : self._brush + 1]]) > width:
            first += 1
        line, self._brushes = list(start), [range(0)] * first
        for part in parts[first:]:
            self._brushes.append(range(length(line), length([*line, part])))
            line.append(part)
        return line

    def _aim(self) -> Array:
        return _centre(self._map, *self._cell())

    def _cell(self) -> tuple[int, int]:
        """The cursor's row and column. Other data may have other bounds, so it is kept inside."""
        sheet = self._map
        if self._cursor is None:
            return sheet.rows // 2, sheet.columns // 2
        ((row, column),) = sheet.cells_of(self._cursor)
        return clamp(row, 0, sheet.rows - 1), clamp(column, 0, sheet.columns - 1)

    def _aim_at(self, column: int, row: int) -> bool:
        """Put the cursor under the mouse, if that is on the map."""
        if point := self._map.point_at(column, row - 1):
            self._cursor = np.array(point)
        return point is not None

    def _point_under(self) -> int | None:
        """The index of the point that shows in the cursor's cell."""
        shown = self.content.points[: max(self._count(self._map), self.edited)]
        cells, here = self._map.cells_of(shown), self._cell()
        found = [index for index, each in enumerate(cells) if each == here]
        return max(found, key=lambda index: (index < self.edited, index), default=None)

    def _held_index(self) -> int | None:
        found = np.flatnonzero(self.content.rows == self._held)
        return int(found[0]) if len(found) else None


def _centre(sheet: Map, row: int, column: int) -> Array:
    (left, right), (low, high) = sheet.bounds
    across = (clamp(column, 0, sheet.columns - 1) + 0.5) / sheet.columns
    down = (clamp(row, 0, sheet.rows - 1) + 0.5) / sheet.rows
    return np.array([left + (right - left) * across, high - (high - low) * down])
