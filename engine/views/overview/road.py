"""Two oncoming cars, and where along the width of the road each unit would be on."""

from dataclasses import dataclass
from functools import lru_cache
from math import ceil, floor, log10

import numpy as np

from ...arrays import Array
from ...data.dataset import Dataset
from ...data.table import Table
from ...debugger.debugger import Debugger
from ...debugger.timeline.measuring import scored
from ...debugger.work import Work
from ...errors import UserError
from ...models.learner import Learner
from ..grid import can_map
from ..pane import Pane
from ..subject import subject
from .lamps import hidden_lamps
from .verdict import Verdict, verdict

COLLIDE, SAFE = "collide", "safe"
PLACES = 161  # Each car is tried at so many places across the road.
MOST_UNITS = 16


@dataclass(frozen=True)
class Road:
    columns: list[str]  # the position of each car's centre
    bounds: tuple[float, float]  # how far to the left and to the right a centre goes
    car_width: float  # Cars collide if their centres are closer than this.


@dataclass(frozen=True)
class Lamp:
    name: str
    value: float
    on: bool
    # (cars, PLACES): from 0 to 1, how far on it would be if that car alone were moved there.
    levels: Array


@dataclass(frozen=True)
class RoadContent:
    road: Road
    positions: list[float]
    hidden: list[Lamp]
    more_units: int
    safe: Lamp  # the output: the probability of passing safely, or else the answer as 0 or 1
    verdict: Verdict


def content(debugger: Debugger) -> Work[RoadContent]:
    learner, dataset, which = debugger.learner, debugger.dataset, subject(debugger)
    road = road_of(dataset)
    assert road
    positions = [float(which.table.numbers(name)[0]) for name in road.columns]
    # The first row is the cars as they stand. Then the first car crosses the road, then the second.
    points = np.tile(positions, (1 + 2 * PLACES, 1))
    points[1 : 1 + PLACES, 0] = points[1 + PLACES :, 1] = np.linspace(*road.bounds, PLACES)
    inputs = dataset.pipeline.transform(Table(dict(zip(road.columns, points.T, strict=True))))
    rows, safe = np.arange(len(points)), _classes(dataset).index(SAFE)
    scores = yield from scored(learner, debugger.state, rows, inputs, fewest=16)
    with np.errstate(all="ignore"):
        is_safe = dataset.task.predict(scores) == safe
        output = learner.probabilities(scores)[:, safe] if learner.gives_probabilities else is_safe

    def lamp(name: str, values: Array, on: Array, levels: Array) -> Lamp:
        levels = np.nan_to_num(levels[1:].astype(np.float32)).reshape(2, PLACES)
        return Lamp(name, float(values[0]), bool(on[0]), levels)

    layers = hidden_lamps(debugger, inputs, rows)
    units = [(layer, unit) for layer in layers for unit in range(len(layer.names))]
    return RoadContent(
        road,
        positions,
        hidden=[
            lamp(layer.names[unit], layer.values[:, unit], layer.on[:, unit], layer.levels[:, unit])
            for layer, unit in units[:MOST_UNITS]
        ],
        more_units=max(len(units) - MOST_UNITS, 0),
        safe=lamp(SAFE, output, is_safe, output),
        verdict=verdict(debugger),
    )


def _classes(dataset: Dataset) -> list[str]:
    return [name.casefold() for name in dataset.task.class_names]


def road_of(dataset: Dataset) -> Road | None:
    """The data is about cars if two numbers decide between `collide` and `safe`."""
    is_cars = sorted(_classes(dataset)) == [COLLIDE, SAFE] and len(dataset.pipeline.reads) == 2
    return _measured(dataset) if is_cars and can_map(dataset) else None


@lru_cache(maxsize=2)  # Only data about cars comes here, so no other is kept in memory.
def _measured(dataset: Dataset) -> Road | None:
    columns, rows = dataset.pipeline.reads, dataset.splits["train"]
    points = np.column_stack([dataset.table.numbers(name) for name in columns])
    gaps, collided = np.abs(points[rows, 0] - points[rows, 1]), dataset.labels[rows]
    collided = collided == _classes(dataset).index(COLLIDE)
    if not (np.isfinite(points).all() and (width := _car_width(gaps, collided))):
        return None
    # The road ends at round numbers, unless a template such as log refuses them.
    unit, low, high = 10.0 ** floor(log10(width)), float(points.min()), float(points.max())
    bounds = floor(low / unit) * unit, ceil(high / unit) * unit
    try:
        dataset.pipeline.transform(Table({name: np.array(bounds) for name in columns}))
    except UserError:
        bounds = low, high
    return Road(columns, bounds, width)


def _car_width(gaps: Array, collided: Array) -> float:
    """The roundest gap that best parts the collisions from the rest; or 0 if none is any use."""
    gap = float(np.quantile(gaps, collided.mean()))
    widths = [float(f"{gap:.{digits}g}") for digits in (1, 2, 3)]
    right = [float(np.mean((gaps < width) == collided)) for width in widths]
    if collided.all() or not collided.any() or gaps[collided].mean() >= gaps[~collided].mean():
        return 0
    # A rounder width is preferred unless it gets at least one row in a hundred more wrong.
    return next(w for w, share in zip(widths, right, strict=True) if share > max(right) - 0.01)


def _applies(learner: Learner) -> bool:
    return road_of(learner.dataset) is not None


PANE = Pane(content, _applies)
