"""The weights: as numbers where they fit, as heat maps where they do not, and as lists for text."""

from ...engine.debugger.views.weights import WeightsView
from ...engine.models.weights import weight_name
from ..text import number
from ..widgets.frame import Keys
from ..widgets.lines import Line, Lines, seg
from ..widgets.pane import Action, Pane
from ..widgets.weight_tables import NUMBER, Sheet, Spot


class Widget(Pane[WeightsView]):
    def __init__(self) -> None:
        self._row = self._column = self._top = 0
        self._spots: dict[tuple[int, int], Spot] = {}  # by where they were drawn

    def title(self, name: str) -> str:
        return "gradients" if self.view.gradients else name

    def keys(self) -> Keys:
        view = self.view
        keys = [
            ("enter", "blame"),
            ("=", "edit"),
            ("d", "weights" if view.gradients else "gradients"),
        ]
        if view.listed and view.layers[0].shape[1] > 1:
            keys.insert(1, ("u", "next unit"))
        return [*keys, ("arrows", "move")]

    def heading(self, width: int) -> Line:
        view, palette = self.view, self.palette
        if self.focused and (spot := self._spot()):
            value = view.layers[spot[0]].values[spot[1:]]
            return [seg(f"{self._name(spot)} {number(value, 9, True)}", palette.text)]
        if view.gradients:
            return [seg("of the next batch", palette.dim)]
        if view.listed:
            return [seg(f"strongest of {view.layers[0].shape[0]:,}", palette.dim)]
        moved = any(layer.moves.any() for layer in view.layers)
        return [seg("▲▼ last update", palette.dim)] if moved else []

    def wanted_height(self, width: int) -> int | None:
        return (
            None
            if self.view.listed
            else sum(len(layer.units) + 2 for layer in self.view.layers) - 1
        )

    def press(self, key: str) -> Action | None:
        if (distance := self.moved(key)) is not None:
            self._row += distance
        elif key in ("left", "right"):
            self._column += 1 if key == "right" else -1
        elif key in ("u", "U"):
            unit = self.view.unit + (1 if key == "u" else -1)
            return [f"unit {unit % self.view.layers[0].shape[1] + 1}"]
        elif key in ("enter", "=") and (spot := self._spot()):
            name = self._name(spot).replace("→", "->")
            return [f"blame {name}" if key == "enter" else f":set {name} "]
        else:
            return None
        self._spot()
        return ()

    def click(self, column: int, row: int) -> Action:
        spot = self._spots.get((row + self._top, column))
        if spot and self.focused and spot == self._spot():
            return self.press("enter") or ()
        for place, spots in enumerate(self._grid()):
            if spot in spots:
                self._row, self._column = place, spots.index(spot)
        return ()

    def draw(self, width: int, height: int) -> Lines:
        view, sheet = self.view, Sheet(self.palette, width, self._spot() if self.focused else None)
        label = min(max(len(unit) for layer in view.layers for unit in layer.units), 10) + 2
        matrices = list(enumerate(view.layers))[1 if view.listed else 0 :]
        narrow = all(label + NUMBER * len(layer.inputs) <= width for _, layer in matrices)
        rows = sum(len(layer.units) + 1 for _, layer in matrices)
        if view.listed:
            sheet.add_lists(view.layers[0], self._listed(), view.sides)
        if view.listed or (narrow and (rows <= height + 2 or self.focused)):
            for place, layer in matrices:
                if sheet.lines and rows + len(matrices) <= height + 1:
                    sheet.lines.append([])
                sheet.add_matrix(place, layer, label)
        else:
            sheet.add_pictures(view.layers, height)
        self._spots = sheet.spots
        here = next((row for (row, _), spot in sheet.spots.items() if spot == sheet.chosen), 0)
        self._top = self.window(self._top, here, height, len(sheet.lines))
        return sheet.lines[self._top : self._top + height]

    def _name(self, spot: Spot) -> str:
        layer = self.view.layers[spot[0]]
        return weight_name(layer.inputs[spot[2]], layer.units[spot[1]])

    def _spot(self) -> Spot | None:
        """The weight under the cursor, which is first brought back within bounds."""
        if not (grid := self._grid()):
            return None
        self._row = max(0, min(self._row, len(grid) - 1))
        self._column = max(0, min(self._column, len(grid[self._row]) - 1))
        return grid[self._row][self._column]

    def _grid(self) -> list[list[Spot]]:
        """The weights as the arrow keys reach them."""
        grid = self._listed() if self.view.listed else []
        for place, layer in list(enumerate(self.view.layers))[1 if self.view.listed else 0 :]:
            sources = range(len(layer.inputs))
            grid += [
                [(place, unit, source) for source in sources] for unit in range(len(layer.units))
            ]
        return grid

    def _listed(self) -> list[list[Spot]]:
        """Row by row, the next strongest positive and negative weights of the first layer."""
        values = self.view.layers[0].values[0].tolist()
        order = sorted(range(len(values)), key=lambda source: -abs(values[source]))
        sides = [
            [(0, 0, source) for source in order if values[source] * sign > 0] for sign in (1, -1)
        ]
        count = max(map(len, sides))
        if len(self.view.layers) > 1:  # leave room for the layers above
            count = min(count, max(self.page - 4, 4))
        return [[side[row] for side in sides if row < len(side)] for row in range(count)]
