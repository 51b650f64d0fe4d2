"""Three dimensions on a flat screen: a cube from -1 to 1, seen from afar and cut by a plane."""

from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from ....engine.arrays import Array

CORNERS = np.array(list(product((-1.0, 1.0), repeat=3)))
EDGES = np.array([pair for pair in combinations(CORNERS, 2) if np.sum(pair[0] != pair[1]) == 1])
FLOOR = EDGES[(EDGES[..., 2] < 0).all(axis=1)]


class Camera(NamedTuple):
    """In degrees: how far it has gone round the upright axis, and how far it looks down."""

    turn: float
    tilt: float

    def project(self, points: Array) -> Array:
        """From (..., 3) to (..., 2): across the screen, and up it."""
        turn, tilt = np.radians(self)
        across = np.array([np.cos(turn), np.sin(turn), 0])
        away = np.array([-np.sin(turn), np.cos(turn), 0])
        up = np.sin(tilt) * away + np.cos(tilt) * np.array([0, 0, 1])
        return points @ np.column_stack((across, up))

    def distances(self, points: Array) -> Array:
        """How far behind the cube's middle each point is, along the floor."""
        turn = np.radians(self.turn)
        return points @ np.array([-np.sin(turn), np.cos(turn), 0])


def edge_on(normal: Array) -> Camera:
    """A level camera that sees a plane as a line."""
    return Camera(float(np.degrees(np.arctan2(normal[1], normal[0]))), 0)


def section(normal: Array, offset: float) -> Array:
    """The corners, in order, of the cube's part where `point @ normal + offset` is 0, if any."""
    heights = EDGES @ normal + offset
    crossed = (heights[:, 0] < 0) != (heights[:, 1] < 0)
    (start, end), (before, after) = EDGES[crossed].swapaxes(0, 1), heights[crossed].T[..., None]
    corners = start + (end - start) * before / (before - after)
    if not len(corners):
        return corners
    # Seen along the axis that is nearest its normal, the polygon keeps the order of its corners.
    flat = np.delete(corners - corners.mean(axis=0), np.abs(normal).argmax(), axis=1)
    return corners[np.arctan2(*flat.T).argsort()]


def within_cube(points: Array) -> Array:
    """Those outside become NaN, which a path leaves out."""
    return np.where((np.abs(points) <= 1).all(axis=-1, keepdims=True), points, np.nan)


def inside(polygon: Array, across: Array, up: Array) -> Array:
    """Which points of the screen a convex polygon covers."""
    sides = np.array(
        [
            (x1 - x0) * (up - y0) - (y1 - y0) * (across - x0)
            for (x0, y0), (x1, y1) in zip(polygon, np.roll(polygon, -1, axis=0), strict=True)
        ]
    )
    return np.asarray((sides >= 0).all(axis=0) ^ (sides <= 0).all(axis=0))


def strokes(lines: Array) -> Array:
    """Lines of shape (count, points, 2) as one path, with a gap after each."""
    gaps = np.full((len(lines), 1, 2), np.nan)
    return np.concatenate((lines, gaps), axis=1).reshape(-1, 2)
