"""The examples in the space of the features or the hidden units, parted by a line or a plane."""

import numpy as np

from ....engine.arrays import Array
from ....engine.autograd.losses import probabilities
from ....engine.views.features.space import FEW, SpaceContent
from ...drawing import picture
from ...drawing.border import Keys
from ...drawing.fields import has_halves
from ...drawing.figures import class_marks, key_entry
from ...drawing.lines import (
    Line,
    Lines,
    cell,
    clamp,
    fit,
    indent,
    joined,
    length,
    overlay,
    seg,
    width_of,
)
from ...drawing.maps import Map, Mark
from ..overview.boundary import CROWDING, LARGE, TRIED, shade_classes
from ..pane import EXAMPLE_KEYS, Action, Pane
from . import solid

START = solid.Camera(turn=25, tilt=12)  # low, so that the plane hides little on either side
TURNS = {"left": (15, 0), "right": (-15, 0), "up": (0, 6), "down": (0, -6)}
SAMPLES = 32  # along each side of the shading
PLANE = 0.22  # the plane's grey
WIDEST = 4  # columns for each row. The axes have units of their own, so the cube may be stretched.
WIDE = 60  # A pane this wide names the upright axis beside it.
NAME = 14  # the most columns for an axis's name


class SpacePane(Pane[SpaceContent]):
    GROW = (1.0, 1.3)
    _camera = START
    _is_edge_on = False

    def title(self, name: str) -> str:
        return "hidden space" if self.content.hidden else "feature space"

    def keys(self) -> Keys:
        if len(self.content.names) == 2:
            return [("←→", "example")]
        return [("←→↑↓", "turn"), ("enter", "at an angle" if self._is_edge_on else "edge-on")]

    def heading(self, width: int) -> Line:
        content, palette = self.content, self.palette
        parts = [[key_entry(n, name, palette)] for n, name in enumerate(content.classes)]
        if content.size > len(content.names):
            parts.append([seg(f"{content.size} dimensions, edge-on", palette.dim)])
        if len(content.paths) > 1:
            parts.append([seg("paths since step 0", palette.dim)])
        if len(content.cut):
            parts.append([seg("⠒⠒ the boundary", palette.good)])
        return joined(parts, "  ", width)

    def press(self, key: str) -> Action | None:
        if len(self.content.names) == 2:
            return [EXAMPLE_KEYS[key]] if key in EXAMPLE_KEYS else None
        if key == "enter":
            self._camera, self._is_edge_on = START, not self._is_edge_on
        elif key in TURNS:
            (turn, tilt), (round_by, up_by) = self._view(), TURNS[key]
            self._camera = solid.Camera(turn + round_by, clamp(int(tilt) + up_by, 0, 90))
            self._is_edge_on = False
        else:
            return None
        return ()

    def draw(self, width: int, height: int) -> Lines:
        return (self._flat if len(self.content.names) == 2 else self._solid)(width, height)

    def _flat(self, width: int, height: int) -> Lines:
        content, palette = self.content, self.palette
        sheet = Map(palette, content.names, content.bounds, width, height)
        across, up = (np.linspace(*limits, SAMPLES) for limits in content.bounds)
        lattice = np.stack(np.meshgrid(across, up[::-1]), axis=-1).reshape(-1, 2)
        scores, few = lattice @ content.weights + content.biases, len(content.points) <= FEW
        # Very large scores would round to certainty, and the line would lose its place.
        scores *= min(1, 60 / (np.ptp(scores, axis=1).max() or 1))
        field = probabilities(scores).reshape(SAMPLES, SAMPLES, -1)
        shade_classes(sheet, field, thick=few and sheet.rows >= LARGE)
        for n in range(len(content.classes)) if len(content.paths) > 1 else ():
            own = content.paths[:, content.labels == n].swapaxes(0, 1)
            sheet.path(solid.strokes(own), palette.series(n))
        sheet.mark(content.points, self._marks(content.labels), under=not few)
        self._mark_selected(sheet, content.selected)
        return sheet.lines()

    def _solid(self, width: int, height: int) -> Lines:
        content, camera = self.content, self._view()
        margin = min(width_of(content.names[2]), NAME) + 1 if width >= WIDE else 0
        columns = max(min(width - 2 - margin, WIDEST * height), 1)
        corners = camera.project(solid.CORNERS)
        bounds = [(-far, far) for far in (np.abs(corners).max(axis=0) * 1.01).tolist()]
        sheet = Map(self.palette, None, bounds, columns, max(height - 1, 1), equal=False)
        # The upright axis stands at the corner that is furthest left.
        pole = _stems(solid.CORNERS[corners[:, 0].argmin(), None] * (1, 1, 0) + (0, 0, 1))
        sheet.path(solid.strokes(camera.project(np.vstack((solid.FLOOR, pole)))), self.palette.line)
        self._draw_examples(sheet, camera)
        self._draw_plane(sheet, camera)

        left = margin + max(width - margin - columns, 0) // 2
        lines = [fit(line, width) for line in (*indent(sheet.lines(), left), [])]
        # Each axis of the floor is named below its nearer edge, and the upright one at its top.
        for axis, name in enumerate(content.names[:2]):
            middles = solid.FLOOR[np.diff(solid.FLOOR[..., axis])[:, 0] != 0].mean(axis=1)
            nearer = middles[camera.distances(middles).argmin()]
            ((row, column),) = sheet.cells_of(camera.project(nearer))
            lines = self._named(lines, name, left + column - min(len(name), NAME) // 2, row + 1)
        ((row, _),) = sheet.cells_of(camera.project(pole[0, 0]))
        corner = (left - margin, row) if margin else (left, 0)
        return self._named(lines, content.names[2], *corner)

    def _draw_examples(self, sheet: Map, camera: solid.Camera) -> None:
        content, count = self.content, max(FEW, int(sheet.columns * sheet.rows * CROWDING))
        points = self._in_cube(content.points[:count])
        if len(points) <= FEW:  # A stem down to the floor tells how far back a point is.
            sheet.path(solid.strokes(camera.project(_stems(points))), self.palette.line)
        order = np.argsort(-camera.distances(points))  # The nearer hide the further.
        sheet.mark(camera.project(points[order]), self._marks(content.labels[order]))
        self._mark_selected(sheet, camera.project(self._in_cube(content.selected)))

    def _draw_plane(self, sheet: Map, camera: solid.Camera) -> None:
        """The lifted inputs, the plane, and the curve in which they meet."""
        content, palette = self.content, self.palette
        plane = camera.project(solid.section(*self._plane()))
        lifted = camera.project(solid.within_cube(self._in_cube(content.sheet)))
        if len(plane):  # It hides the lines that pass it, so that the curve on it stands out.
            lifted[solid.inside(plane, lifted[..., 0], lifted[..., 1])] = np.nan
        sheet.path(solid.strokes(lifted), palette.dim)
        if len(plane) and has_halves(palette):
            across = np.linspace(*sheet.bounds[0], sheet.columns)
            up = np.linspace(*sheet.bounds[1], 2 * sheet.rows)[::-1, None]
            sheet.shade(picture.grey, PLANE * solid.inside(plane, across, up))
        sheet.path(np.vstack((plane, plane[:1])), palette.title)
        # Its points are in no order, so each is a stroke too short to be more than a dot.
        cut = camera.project(solid.within_cube(self._in_cube(content.cut)))
        sheet.path(solid.strokes(np.stack((cut, cut + 1e-6), axis=1)), palette.good)

    def _named(self, lines: Lines, name: str, left: int, row: int) -> Lines:
        width = length(lines[0])
        label = cell(name, min(width_of(name), NAME, width), self.palette.text)
        left, row = clamp(left, 0, width - label.cell_length), clamp(row, 0, len(lines) - 1)
        return overlay(lines, [[label]], left, row)

    def _view(self) -> solid.Camera:
        return solid.edge_on(self._plane()[0]) if self._is_edge_on else self._camera

    def _in_cube(self, points: Array) -> Array:
        low, high = np.transpose(self.content.bounds)
        return (2 * points - low - high) / (high - low)

    def _plane(self) -> tuple[Array, float]:
        """Its normal and its offset, in the cube's units."""
        content, (low, high) = self.content, np.transpose(self.content.bounds)
        normal, offset = np.diff(content.weights)[:, 0], np.diff(content.biases)[0]
        return normal * (high - low) / 2, float(offset + normal @ (low + high) / 2)

    def _marks(self, labels: Array) -> list[Mark]:
        return class_marks(labels.tolist(), self.palette)

    def _mark_selected(self, sheet: Map, point: Array) -> None:
        label = self.content.selected_label
        glyph = TRIED if label is None else self.palette.marker(label)
        sheet.mark(point, (glyph, self.palette.badge))


def _stems(points: Array) -> Array:
    """A line from each point of the cube down to its floor."""
    return np.stack((points, points * (1, 1, 0) - (0, 0, 1)), axis=1)
