"""Made-up data: points in the plane, with `data.size` rows and `data.noise` from 0 to 1."""

from collections.abc import Callable

import numpy as np

from ....engine.arrays import Array, stream
from ....engine.data.table import Table
from ...format.schema import Data
from ..raw_data import RawData

Random = np.random.Generator
GENERATORS: dict[str, Callable[[Data], RawData]] = {}


def _points(make: Callable[[Random, int], tuple[Array, Array]]) -> None:
    """Register a set of points. Noise moves each one after its answer is fixed."""

    def generate(data: Data) -> RawData:
        random = stream(data.seed, "generate")
        x, y = make(random, data.size)
        x = x + random.normal(0, 1, x.shape) * data.noise * x.std(axis=0)
        # Rounding keeps the data the same on machines whose sines differ in the last bit.
        names = ["x1", "x2"] if x.shape[1] == 2 else ["x"]
        columns = dict(zip(names, x.round(3).T, strict=True))
        name = data.generator or ""
        if y.dtype.kind == "f":
            return RawData(Table(columns | {"y": y.round(3)}, name), "y", "regress")
        return RawData(Table(columns | {"label": y.tolist()}, name), "label", "classify")

    GENERATORS[make.__name__.replace("_", "-")] = generate


def _polar(radius: Array | float, angle: Array) -> Array:
    return np.column_stack((radius * np.cos(angle), radius * np.sin(angle)))


@_points
def circle(random: Random, size: int) -> tuple[Array, Array]:
    inside = np.arange(size) % 2 == 0
    radius = np.where(inside, random.uniform(0, 2.5, size), random.uniform(3.5, 5, size))
    return _polar(radius, random.uniform(0, 2 * np.pi, size)), np.where(inside, "inner", "edge")


@_points
def quadrants(random: Random, size: int) -> tuple[Array, Array]:
    x = random.uniform(0.3, 5, (size, 2)) * random.choice([-1, 1], (size, 2))
    return x, np.where(x[:, 0] * x[:, 1] > 0, "same", "mixed")


@_points
def gaussians(random: Random, size: int) -> tuple[Array, Array]:
    side = np.arange(size) % 2
    return random.normal(0, 1, (size, 2)) + (4 * side - 2)[:, None], np.array(["a", "b"])[side]


@_points
def lopsided(random: Random, size: int) -> tuple[Array, Array]:
    """Two measurements of each part from a factory. One part in twenty is faulty."""
    faulty = np.arange(size) % 20 == 0
    x = random.normal(0, 1, (size, 2)) + 1.4 * faulty[:, None]
    return x, np.where(faulty, "faulty", "good")


@_points
def spiral(random: Random, size: int) -> tuple[Array, Array]:
    arm, along = np.arange(size) % 2, random.uniform(0.03, 1, size)
    return _polar(5 * along, (1.75 * 2 * along + arm) * np.pi), np.array(["a", "b"])[arm]


@_points
def moons(random: Random, size: int) -> tuple[Array, Array]:
    upper = np.arange(size) % 2
    arc = _polar(3.0, random.uniform(0, np.pi, size)) - (1.5, 0.75)
    return arc * (2 * upper - 1)[:, None], np.array(["lower", "upper"])[upper]


@_points
def three_classes(random: Random, size: int) -> tuple[Array, Array]:
    kind = np.arange(size) % 3
    centres = _polar(3.0, np.pi * (0.5 + kind * 2 / 3))
    return centres + random.normal(0, 1, (size, 2)), np.array(["a", "b", "c"])[kind]


@_points
def plane(random: Random, size: int) -> tuple[Array, Array]:
    x = random.uniform(-5, 5, (size, 2))
    return x, x.sum(axis=1) / 10


@_points
def bumps(random: Random, size: int) -> tuple[Array, Array]:
    x = random.uniform(-5, 5, (size, 2))
    hills = [(3.3 * i, 2.5 * j, (-1.0) ** i * j) for i in (-1, 0, 1) for j in (-1, 1)]
    heights = [sign * np.exp(-np.square(x - (a, b)).sum(axis=1) / 2.5) for a, b, sign in hills]
    return x, np.sum(heights, axis=0)


@_points
def wave(random: Random, size: int) -> tuple[Array, Array]:
    x = random.uniform(-3, 3, (size, 1))
    return x, np.sin(1.5 * x[:, 0])


@_points
def cars(random: Random, size: int) -> tuple[Array, Array]:
    """Two oncoming cars pass safely if their positions across the road differ by 1 or more."""
    # The gap varies more than the midpoint. Over a square, two units often chase its corners.
    gap, middle = random.uniform(-5, 5, size), random.uniform(-1.5, 1.5, size)
    x = np.column_stack((middle + gap / 2, middle - gap / 2)).round(3)
    return x, np.where(np.abs(x[:, 0] - x[:, 1]) >= 1, "safe", "collide")
