"""A small map of each feature's value over the two inputs."""

from ..weights.units import UnitsPane


class MapsPane(UnitsPane):
    MAPPED = "value"
    TALLEST = 30
    GROW = (1.5, 1.5)
