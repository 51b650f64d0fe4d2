"""An axis of a chart: its range, and round ticks with short labels."""

import math
from dataclasses import dataclass
from itertools import count

import numpy as np
from numpy.typing import NDArray

from ...engine.figures import LARGEST
from .text import LARGE_UNITS


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    ticks: list[tuple[float, str]]

    def offsets(self, values: NDArray | float, size: int) -> NDArray:
        """Values as whole positions from 0 to `size - 1`. Those out of range stop at the ends."""
        share = (np.clip(values, self.low, self.high) - self.low) / (self.high - self.low)
        return (share * (size - 1) + 0.5).astype(np.intp)


def linear_axis(low: float, high: float, spans: int, *, grow: bool, whole: bool = False) -> Axis:
    """At most `spans` gaps between ticks. With `grow`, the range widens to end on ticks.

    That also keeps the axis still while the data moves a little.
    """
    size = max(abs(low), abs(high))
    if size < 1e-200:
        low, high = 0.0, 1.0
    elif high - low < size * 1e-5:
        low, high = low - size / 2, high + size / 2
    step = _round_step(low, high, spans, grow, whole)
    first, last = _tick_range(low, high, step, grow)
    ticks = [(index * step, _label(index * step)) for index in range(first, last + 1)]
    return Axis(first * step, last * step, ticks) if grow else Axis(low, high, ticks)


def log_axis(low: float, high: float, spans: int, *, grow: bool) -> Axis:
    """An axis for base-10 logarithms, labelled with the values that they stand for."""
    if high - low < 1e-4:
        low, high = low - 0.3, high + 0.3
    if high - low > 1.5:
        axis = linear_axis(low, high, spans, grow=grow, whole=True)
        return Axis(axis.low, axis.high, [(power, _power(power)) for power, _ in axis.ticks])
    # Within a decade or so, powers of ten are too few.
    decades = range(math.floor(low) - 1, math.ceil(high) + 2)
    values = [digit * 10.0**power for power in decades for digit in (1, 2, 5)]
    ticks = [(math.log10(value), _label(value)) for value in values]
    if grow:
        low = max(at for at, _ in ticks if at <= low)
        high = min(at for at, _ in ticks if at >= high)
    return Axis(low, high, [(at, label) for at, label in ticks if low <= at <= high])


def _round_step(low: float, high: float, spans: int, grow: bool, whole: bool) -> float:
    spans = max(spans, 2)  # A range across zero cannot end on ticks with fewer.
    start = math.floor(math.log10((high - low) / spans))
    powers = count(max(start, 0) if whole else start)
    steps = (digit * 10.0**power for power in powers for digit in (1, 2, 5))
    ranges = ((step, *_tick_range(low, high, step, grow)) for step in steps)
    return next(step for step, first, last in ranges if last - first <= spans)


def _tick_range(low: float, high: float, step: float, grow: bool) -> tuple[int, int]:
    first, last = round(low / step, 9), round(high / step, 9)
    return (math.floor(first), math.ceil(last)) if grow else (math.ceil(first), math.floor(last))


def _power(exponent: float) -> str:
    return _label(10.0**exponent) if abs(exponent) < 9 else f"1e{exponent:.0f}"


def _label(value: float) -> str:
    size = abs(value)
    if size and not 0.999e-3 <= size < LARGEST:
        digits, exponent = f"{value:.6e}".split("e")
        return f"{float(digits):.7g}e{int(exponent)}"
    reached = [(unit, suffix) for suffix, unit in LARGE_UNITS.items() if size >= unit]
    unit, suffix = max(reached, default=(1, ""))
    return f"{value / unit:.7g}{suffix}"
