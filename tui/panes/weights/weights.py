"""The weights: as numbers where they fit, as heat maps where they do not, and as lists for text."""

from collections.abc import Sequence
from itertools import groupby

from ....engine.views.weights.weights import WeightsContent
from ...drawing import tiles
from ...drawing.border import Keys
from ...drawing.lines import Line, Lines, clamp, joined, length, seg, width_of
from ...drawing.text import number
from ..pane import SIDEWAYS, Action, Pane
from .pages import Pages
from .tables import WIDEST_UNIT, Grid, Lists, Table

UNIT_KEYS = {"u": 1, "U": -1}
PAGE_KEYS = {",": -1, ".": 1}
OVERHANG = 2  # tables this much too long are still better than heat maps
BELOW_LISTS = 4  # rows that the lists leave for the layers above
HEAD, GAP = -1, -2  # these stand for a table's heading and the blank line above it


class WeightsPane(Pane[WeightsContent]):
    _layer = _row = _column = 0  # the cursor, in the layer as it is drawn
    _top, _width = 0, 80
    _made: tuple[object, ...] = ()  # the content and size that the layout below was made for
    _tables: list[Table | Lists]
    _maps: Pages | None = None
    _turned: Sequence[bool] = ()  # for each layer, whether its inputs were last drawn as rows

    def title(self, name: str) -> str:
        return "gradients" if self.content.gradients else name

    def keys(self) -> Keys:
        content, keys = self.content, [("enter", "blame")]
        if content.listed and content.layers[0].shape[1] > 1:
            keys.append(("u", "next unit"))
        if self._maps and self._maps.are_several:
            keys.insert(0, (", .", "layers"))
        other = "weights" if content.gradients else "gradients"
        return [*keys, ("=", "edit"), ("d", other), ("arrows", "move")]

    def heading(self, width: int) -> Line:
        about = self._about()
        if not (self._maps and self._maps.are_several):
            return about
        shown, total = self._maps.around(self._layer), len(self.content.layers)
        which = "-".join(dict.fromkeys(map(str, (shown.start + 1, shown.stop)))) + f" of {total}"
        if not self.focused or length(about) + len(f"  layers {which}") <= width:
            which = f"layer{'s' * (len(shown) > 1)} {which}"
        page = [seg(which, self.palette.dim)]
        return joined(filter(None, (about, page) if self.focused else (page, about)), "  ", width)

    def _about(self) -> Line:
        content, palette = self.content, self.palette
        if self.focused and (chosen := self._chosen()):
            name, value = chosen
            return [seg(f"{name} {number(value, 9, sign=True)}", palette.text)]
        if content.gradients:
            return [seg("of the next batch", palette.dim)]
        if content.listed:
            first = content.layers[0]
            parts = [f"strongest of {first.shape[0]:,}", *["chars last"] * bool(first.fragments)]
            return [seg(", ".join(parts), palette.dim)]
        if self._maps and not self._maps.has_key:
            return [seg("units ↓  inputs →", palette.dim)]
        moved = any(layer.moves.any() for layer in content.layers)
        return [seg("▲▼ last update", palette.dim)] if moved else []

    def wanted_height(self, width: int) -> int | None:
        if self.content.listed:
            return None
        tables = self._as_tables(width)
        return sum(table.rows + (0 if table.layer.is_given else 2) for table in tables)

    def needed_height(self, width: int) -> int:
        """The tables can do without the gaps between them."""
        gaps = sum(not layer.is_given for layer in self.content.layers)
        return max((self.wanted_height(width) or 0) - gaps, 0)

    def press(self, key: str) -> Action | None:
        if (distance := self.moved(key)) is not None:
            self._move(distance, 0)
        elif key in SIDEWAYS:
            self._move(0, SIDEWAYS[key])
        elif key in PAGE_KEYS and self._maps and self._maps.are_several:
            shown = self._maps.around(self._layer)
            beside = shown.stop if PAGE_KEYS[key] > 0 else shown.start - 1
            self._layer = self._maps.around(beside % len(self.content.layers)).start
            self._row = self._column = 0
        elif key in UNIT_KEYS:
            return [
                f"unit {(self.content.unit + UNIT_KEYS[key]) % self.content.layers[0].shape[1] + 1}"
            ]
        elif key in ("enter", "=") and (chosen := self._chosen()):
            name = chosen[0].replace("→", "->")
            return [f"blame {name}" if key == "enter" else f":set {name} "]
        else:
            return None
        return ()

    def click(self, column: int, row: int) -> Action:
        grids = self._grids()
        found = self._maps.cell_at(column, row) if self._maps else self._table_cell(column, row)
        if found is None:
            return ()
        layer, row, column = found
        if not (0 <= row < grids[layer].rows and 0 <= column < grids[layer].columns):
            return ()
        if self.focused and found == (self._layer, self._row, self._column):
            return self.press("enter") or ()
        self._layer, self._row, self._column = found
        return ()

    def draw(self, width: int, height: int) -> Lines:
        self._width, self.page = width, height
        self._move(0, 0)
        if self._maps:
            return self._maps.lines(
                self._layer, (self._row, self._column) if self.focused else None
            )
        stack, cursor = self._stack(), (self._layer, self._row)
        self._top = self.window(
            self._top, stack.index(cursor) if self.focused else 0, height, len(stack)
        )
        lines: Lines = []
        # A tall row stands in the stack once for each of its lines, but is drawn only once.
        for (layer, row), _ in groupby(stack[self._top : self._top + height]):
            table = self._tables[layer]
            if row >= 0:
                lit = self.focused and (layer, row) == cursor
                lines += table.lines(row, self._column if lit else None)
            else:
                lines.append(table.head() if row == HEAD else [])
        return lines

    def _grids(self) -> list[Grid] | list[Table | Lists]:
        """The layers as they are laid out, which is worked out once for each content and size."""
        content = self.content
        wanted = content, self._width, self.page, self.focused, self.palette
        if wanted != self._made:
            self._made, self._tables, self._maps = wanted, self._as_tables(self._width), None
            rows = sum(table.rows + 1 for table in self._tables)
            readable = all(isinstance(table, Table) and table.has_numbers for table in self._tables)
            # With the focus, tables scroll. Heat maps do better for deep layers that are wide too.
            scrolls = self.focused and not any(table.turned for table in self._tables[1:])
            shallow = len(content.layers) == 1 or content.layers[0].is_given
            fits = rows <= self.page + OVERHANG or scrolls or shallow
            if not (content.listed or (readable and fits)):
                self._maps = Pages(content.layers, self._width, self.page, self.palette)
            elif readable:
                self._enlarge()
            # The cursor stays on its weight if the layer is now drawn the other way round.
            grids = self._maps.grids if self._maps else self._tables
            turned = [grid.turned for grid in grids]
            if (
                len(turned) == len(self._turned)
                and turned[self._layer] != self._turned[self._layer]
            ):
                self._row, self._column = self._column, self._row
            self._turned = turned
            self._layer = min(self._layer, len(grids) - 1)
        return self._maps.grids if self._maps else self._tables

    def _enlarge(self) -> None:
        """A few weights grow into tiles, as far as all of them stay in sight."""
        tables = [table for table in self._tables if isinstance(table, Table)]
        heads = max(sum(2 for table in tables if not table.layer.is_given) - 1, 0)
        tall = min((self.page - heads) // sum(table.rows for table in tables), tiles.TALLEST)
        if tall > 1:
            for table in tables:
                table.enlarge(tall)

    def _as_tables(self, width: int) -> list[Table | Lists]:
        content, palette = self.content, self.palette
        label = (
            min(max(width_of(u) for layer in content.layers for u in layer.units), WIDEST_UNIT) + 2
        )
        if not content.listed:
            return [Table(layer, label, width, palette) for layer in content.layers]
        first, *above = content.layers
        most = max(self.page - BELOW_LISTS, BELOW_LISTS) if above else len(first.inputs)
        tables = (Table(layer, label, width, palette) for layer in above)
        return [Lists(first, content.sides, most, width, palette), *tables]

    def _stack(self) -> list[tuple[int, int]]:
        """The layer and the row on each line, with the tables one below another."""
        spaced = sum(table.rows + 2 for table in self._tables) - 1 <= self.page
        stack: list[tuple[int, int]] = []
        for layer, table in enumerate(self._tables):
            if not table.layer.is_given:
                stack += [(layer, GAP), (layer, HEAD)] if layer and spaced else [(layer, HEAD)]
            stack += [(layer, row) for row in range(table.rows) for _ in range(table.tall)]
        return stack

    def _table_cell(self, x: int, y: int) -> tuple[int, int, int] | None:
        for layer, row in self._stack()[self._top + y :][:1]:
            return layer, row, self._tables[layer].column_at(x)
        return None

    def _move(self, down: int, across: int) -> None:
        """Past the end of one layer comes the next: below it for tables, and beside it for maps."""
        grids = self._grids()
        layer = min(self._layer, len(grids) - 1)
        row = min(self._row, grids[layer].rows - 1) + down
        column = min(self._column, grids[layer].columns - 1) + across
        if self._maps:
            layer, column = _carry(layer, column, [grid.columns for grid in grids])
        else:
            layer, row = _carry(layer, row, [grid.rows for grid in grids])
        self._layer = layer
        self._row = clamp(row, 0, grids[layer].rows - 1)
        self._column = clamp(column, 0, grids[layer].columns - 1)

    def _chosen(self) -> tuple[str, float] | None:
        """The name and the value of the weight under the cursor."""
        self._move(0, 0)
        grid = self._grids()[self._layer]
        if not (found := grid.weight(self._row, self._column)):
            return None
        layer, (unit, source) = grid.layer, found
        return layer.weight_name(source, unit), layer.values[unit, source]


def _carry(layer: int, offset: int, sizes: list[int]) -> tuple[int, int]:
    """Turn an offset that may run past its layer into a layer and an offset within it."""
    offset = clamp(sum(sizes[:layer]) + offset, 0, sum(sizes) - 1)
    layer = 0
    while offset >= sizes[layer]:
        layer, offset = layer + 1, offset - sizes[layer]
    return layer, offset
