"""The examples as the last layer sees them, and the flat boundary that it draws among them.

The last layer is always linear. So however the boundary bends over the inputs, it is a line or a
plane in the space of that layer's own inputs: the features, or the last hidden units.
"""

from dataclasses import dataclass

import numpy as np

from ...arrays import Array, Rows
from ...data.inputs import Inputs
from ...debugger.debugger import Debugger
from ...debugger.work import SLICE, Work
from ...layers.signal import Form
from ...models.learner import Learner
from ..grid import can_map, grid
from ..pane import Pane
from ..picking import affordable
from ..subject import subject
from ..trail import trail
from ..weights.units import hidden_blocks

POINTS = 200  # the most examples that are plotted
FEW, PATH = 12, 48  # Up to so many examples leave paths, of up to so many points.
LATTICE = 81  # samples along each input, among which the boundary is looked for
MARGIN = 0.15  # of an axis's length, at each end
MOST_CLASSES = 10
HUGE = 1e15  # A diverged model's numbers are clipped to this.


@dataclass(frozen=True)
class SpaceContent:
    names: list[str]  # two axes, or three, of which the last points up
    bounds: list[tuple[float, float]]
    size: int  # the space's dimensions. If there are more than `names`, this is a projection.
    hidden: bool  # whether the axes are hidden units, or else features
    classes: list[str]
    points: Array  # (examples, axes)
    labels: Array
    selected: Array
    selected_label: int | None  # None for typed input
    # The answer at a point is the class with the highest `point @ weights + biases`.
    weights: Array
    biases: Array
    paths: Array  # (steps, examples, axes), as far as the cursor; there may be no steps
    # In three dimensions, the features lift the plane of the inputs into a curved sheet.
    sheet: Array  # (lines, points, 3): the lines through that plane's middle, once lifted
    cut: Array  # (points, 3): where the boundary's plane cuts the sheet


def content(debugger: Debugger) -> Work[SpaceContent]:
    learner, dataset, tracer = debugger.learner, debugger.dataset, debugger.tracer
    below, now, which = tracer.blocks[-1].below, debugger.state.weights, subject(debugger)
    rows, classes = affordable(learner, POINTS, 2 * SLICE), dataset.task.class_names

    def seen(weights: Array, inputs: Inputs = dataset.inputs, rows: Rows = rows) -> Array:
        return _tamed(tracer.activations(weights, inputs, rows)[below.node])

    points, selected = seen(now), seen(now, which.inputs, np.array([which.row]))[0]
    weights, biases = _last_layer(learner, now)
    names, size, hidden = list(below.units), len(below.units), len(tracer.blocks) > 1
    paths, limits = np.zeros((0, *points.shape)), _limits(learner)
    lines, cut = np.zeros((0, LATTICE, 3)), np.zeros((0, 3))
    yield 0.2
    if size > 3 or (size == 3 and len(classes) > 2):
        axes = _edge_on(points, weights)
        points, selected, weights = points @ axes, selected @ axes, axes.T @ weights
        names, limits, paths = ["mix 1", "mix 2"], None, paths[..., :2]
    elif size == 2 and hidden and len(rows) <= FEW:
        steps, paths = yield from trail(debugger, "space", None, seen, PATH)
        paths = np.concatenate((paths[steps < debugger.state.step], points[None]))
    elif (
        size == 3
        and not hidden
        and can_map(dataset)
        and (lattice := grid(dataset, LATTICE, LATTICE))
    ):
        sheet = seen(now, lattice.inputs, lattice.rows).reshape(*lattice.shape, 3)
        cut = _crossings(sheet, np.diff(sheet @ weights + biases)[..., 0])
        middle = LATTICE // 2
        lines = np.stack((sheet[middle], sheet[:, middle])) if len(sheet) > 1 else sheet
    return SpaceContent(
        names=names,
        bounds=_bounds(np.vstack((points, *paths)), limits, moving=hidden),
        size=size,
        hidden=hidden,
        classes=classes,
        points=points,
        labels=dataset.labels[rows].astype(int),
        selected=selected,
        selected_label=None if which.typed else int(dataset.labels[which.row]),
        weights=weights,
        biases=biases,
        paths=paths,
        sheet=lines,
        cut=cut,
    )


def _tamed(values: Array) -> Array:
    return np.nan_to_num(values.astype(float)).clip(-HUGE, HUGE)


def _last_layer(learner: Learner, flat: Array) -> tuple[Array, Array]:
    """Its weights and biases, with a column for each class."""
    layer, view = learner.parameters.layers[-1], learner.parameters.view
    weights = _tamed(view(layer.matrix, flat))
    biases = _tamed(view(layer.bias, flat)[0]) if layer.bias else np.zeros(weights.shape[1])
    if len(biases) == 1:  # One score speaks for the second class, against a 0 for the first.
        weights, biases = np.column_stack((0 * weights, weights)), np.append(0, biases)
    if (threshold := learner.model.threshold) is not None:
        biases = biases + np.log(np.maximum([threshold, 1 - threshold], 1 / HUGE))
    return weights, biases


def _edge_on(points: Array, weights: Array) -> Array:
    """(dimensions, 2): two directions at right angles, which hold all that decides the answer.

    They are those in which one class gains on another. Two classes need only one, and the other is
    then the direction in which the points are most spread out.
    """
    axes, rest = np.zeros((len(weights), 0)), points - points.mean(axis=0)
    for gain in (weights[:, 1:] - weights[:, :1]).T:
        across = gain - axes @ (gain @ axes)
        if (length := np.linalg.norm(across)) > 1e-9 * np.linalg.norm(gain):
            axes = np.column_stack((axes, across / length))
    least = 1e-9 * np.abs(points).max()  # Any less of a spread is rounding, as among twin units.
    while axes.shape[1] < 2:
        rest = rest - rest @ axes @ axes.T
        # Power iteration from a fixed start keeps its sign from step to step, as an SVD would not.
        along = rest[(np.abs(rest).max(axis=1) > least).argmax()] * (np.abs(rest).max() > least)
        for _ in range(12):
            along = rest @ along @ rest
            along = along / (np.linalg.norm(along) or 1)
        axes = np.column_stack((axes, along))
    return axes


def _crossings(sheet: Array, scores: Array) -> Array:
    """The points between neighbours of a lattice at which the score passes through 0."""
    found = []
    for places, values in (sheet, scores), (sheet.swapaxes(0, 1), scores.T):
        crossed = (values[:-1] < 0) != (values[1:] < 0)
        before, after = values[:-1][crossed, None], values[1:][crossed, None]
        start, end = places[:-1][crossed], places[1:][crossed]
        found.append(start + (end - start) * before / (before - after))
    return np.concatenate(found)


def _limits(learner: Learner) -> tuple[float, float] | None:
    """The range of the last layer's inputs, if an activation confines them."""
    hidden, blocks = hidden_blocks(learner), learner.tracer.blocks if learner.tracer else []
    is_last = hidden and hidden[-1].out.units == blocks[-1].below.units
    return hidden[-1].traits.limits if is_last else None


def _bounds(
    points: Array, limits: tuple[float, float] | None, moving: bool
) -> list[tuple[float, float]]:
    low, high = points.min(axis=0), points.max(axis=0)
    if limits:
        low, high = np.minimum(low, limits[0]), np.maximum(high, limits[1])
    elif moving:  # With round limits, the points are seen to move and the axes to stand still.
        unit = 2 ** np.ceil(np.log2(max((high - low).max() / 4, 0.25)))
        low, high = np.floor(low / unit) * unit, np.ceil(high / unit) * unit
    room = np.where(high - low > 1e-6 * np.abs(high), high - low, np.maximum(np.abs(high), 1))
    room = room * (MARGIN if len(low) == 2 else MARGIN / 5)
    return list(zip((low - room).tolist(), (high + room).tolist(), strict=True))


def _applies(learner: Learner) -> bool:
    dataset, tracer = learner.dataset, learner.tracer
    classes = len(dataset.task.class_names)
    if not tracer or learner.language or not 2 <= classes <= MOST_CLASSES:
        return False
    below = tracer.blocks[-1].below
    size = len(below.units)
    # Two dimensions can hold the boundaries of three classes, and no more.
    if below.form is not Form.VECTOR or size < 2 or (size > 2 and classes > 3):
        return False
    if len(tracer.blocks) > 1:
        return True
    # Two features that are the inputs themselves are what `boundary` shows.
    is_plain = size == 2 and list(below.units) == list(dataset.pipeline.reads)
    return size <= 3 and not dataset.inputs.sparse and not is_plain


PANE = Pane(content, _applies)
