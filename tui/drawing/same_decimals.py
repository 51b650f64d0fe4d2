"""Figures that stand in one column, and are meant to be added up or compared."""

import math

from ...engine.figures import decimals_for
from .text import number

LARGE = 1e7  # From here on, numbers are shortened to 12.3M, and so are those too small to show.


class SameDecimals:
    """Writes all the figures with the same decimals, so that they can be added up by eye."""

    def __init__(self, ends: list[float], parts: list[float], unit: str) -> None:
        largest = max(map(abs, [*ends, *parts]))
        # The parts decide the decimals, since they may be small beside the prediction.
        telling = max(*map(abs, parts), largest / 1e4) if any(parts) else largest
        self._fixed = telling > 1e-3 and largest < LARGE
        self._decimals = decimals_for(telling, 3) if self._fixed else 0
        if unit == "log-odds":  # A hundredth of these is nothing to anyone.
            self._fixed, self._decimals = largest < LARGE, 2 if largest < 100 else 0
        self.width = 1 + max(len(self(value, True)) for value in [*ends, *parts])

    def __call__(self, value: float, sign: bool = False) -> str:
        if not (self._fixed and math.isfinite(value)):
            return number(value, 7, sign)
        return f"{value:{'+' * bool(sign and value)}z,.{self._decimals}f}"
