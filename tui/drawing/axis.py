"""The axes of a chart: their ranges, and round ticks with short labels."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, islice

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...engine.figures import LARGEST
from .text import LARGE_UNITS

Range = tuple[float, float]
HUGE = 1e300  # Values stop here, so that their differences stay finite.
_FAR = 1e6  # lengths of the axis. Whatever lies further out is drawn as if it lay here.
_MOST_SPANS = 6
_SLACK = 1.15  # how much longer an axis may be, for the sake of more labels


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    ticks: list[tuple[float, str]]

    def shares(self, values: ArrayLike) -> NDArray:
        """How far along the axis each value lies: 0 at its low end, and 1 at its high end."""
        with np.errstate(all="ignore"):
            shares = (np.asarray(values, float) - self.low) / (self.high - self.low)
        return shares.clip(-_FAR, _FAR)


def across_axis(xs: list[NDArray], limits: Range | None, columns: int) -> Axis:
    low, high = limits or _extent(xs) or (0, 1)
    steps = high - low >= 10 or all((x == np.rint(x)).all() for x in [np.array([low, high]), *xs])
    spans = min(columns // 9, 8)
    axis = linear_axis(low, high, spans, whole=steps)
    if len(axis.ticks) < 2:  # One label gives no scale.
        return linear_axis(low, high, max(spans, 2) + 2, whole=steps)
    return axis


def upright_axis(
    ys: list[NDArray], limits: Range | None, log: bool, rows: int
) -> tuple[list[NDArray], Axis]:
    """The values as they are plotted, and their axis. It runs between the middles of two rows."""
    every = [*ys, np.array(limits or [])]
    positive = _extent([y[y > 0] for y in every]) if log else None
    if positive is None:
        return ys, _even_axis(*(limits or _extent(ys) or (0, 1)), rows, bounded=bool(limits))
    floor = max(positive[0] / 10, 1 / HUGE)
    *ys, ends = (np.log10(np.maximum(y, floor)) for y in every)
    return ys, _log_axis(*(_extent([ends]) or _extent(ys) or (0, 1)), rows)


def linear_axis(low: float, high: float, spans: int, *, whole: bool = False) -> Axis:
    """At most `spans` gaps between round ticks."""
    low, high = _widened(low, high)
    steps = _round_steps((high - low) / max(spans, 2), whole)
    every = (_ticks(low, high, step) for step in steps)
    return Axis(low, high, next(ticks for ticks in every if len(ticks) <= max(spans, 2) + 1))


def _even_axis(low: float, high: float, rows: int, *, bounded: bool, whole: bool = False) -> Axis:
    """Widened until each tick lies on a row, with the same number of rows from each to the next.

    If it is `bounded`, ticks beyond the limits are left off, so that no accuracy reads 120%.
    """
    low, high = _widened(low, high)
    # With more steps to choose from than 1, 2 and 5, less of the height is wasted.
    gaps, found, digits = rows - 1, [], (1, 2, 3, 4, 5) if whole else (1, 2, 2.5, 4, 5)
    for step in islice(_round_steps((high - low) / _MOST_SPANS, whole, digits), 2 * len(digits)):
        for apart in range(min(int(step / (high - low) * gaps + 1e-9), gaps), rows > 3, -1):
            unit = step / apart
            bottom = math.floor(round(low / unit, 9)) * unit
            if (top := bottom + gaps * unit) >= high - unit * 1e-9:
                ticks = _ticks(bottom, top, step)
                within = _ticks(low, high, step) if bounded else ticks
                if 1 < len(ticks) <= _MOST_SPANS + 1:
                    found.append(Axis(bottom, top, within if len(within) > 1 else ticks))
                break
    shortest = min((axis.high - axis.low for axis in found), default=0)
    # The first has the most labels, which is worth a little of the height.
    even = [axis for axis in found if axis.high - axis.low <= _SLACK * shortest]
    # A label on the upper limit, such as 1 for a probability, is worth a little more.
    roomy = (axis for axis in found if axis.high - axis.low <= _SLACK**2 * shortest)
    topped = [axis for axis in roomy if math.isclose(axis.ticks[-1][0], high)]
    return [*topped, *even][0] if even else linear_axis(low, high, 2, whole=whole)


def _log_axis(low: float, high: float, rows: int) -> Axis:
    """An axis for base-10 logarithms, labelled with the values that they stand for."""
    if high - low < 1e-4:
        low, high = low - 0.3, high + 0.3
    if high - low > 1.5:
        axis = _even_axis(low, high, rows, bounded=False, whole=True)
        return Axis(axis.low, axis.high, [(power, _power(power)) for power, _ in axis.ticks])
    # Within a decade or so, powers of ten are too few.
    decades = range(math.floor(low) - 1, math.ceil(high) + 2)
    values = [digit * 10.0**power for power in decades for digit in (1, 2, 5)]
    ticks = [(math.log10(value), _label(value)) for value in values]
    low = max(at for at, _ in ticks if at <= low)
    high = min(at for at, _ in ticks if at >= high)
    return Axis(low, high, [(at, label) for at, label in ticks if low <= at <= high])


def _extent(arrays: Sequence[NDArray]) -> Range | None:
    ends = [float(end) for values in arrays if len(values) for end in (values.min(), values.max())]
    return (min(ends), max(ends)) if ends else None


def _widened(low: float, high: float) -> Range:
    """A range that is too narrow to label gets some room on both sides."""
    size = max(abs(low), abs(high))
    if size < 1e-200:
        return 0.0, 1.0
    return (low - size / 2, high + size / 2) if high - low < size * 1e-5 else (low, high)


def _round_steps(least: float, whole: bool, digits: Sequence[float] = (1, 2, 5)) -> Iterator[float]:
    """The digits times each power of ten, from just below `least`."""
    start = math.floor(math.log10(least))
    powers = count(max(start, 0) if whole else start)
    return (digit * 10.0**power for power in powers for digit in digits)


def _ticks(low: float, high: float, step: float) -> list[tuple[float, str]]:
    first, last = math.ceil(round(low / step, 9)), math.floor(round(high / step, 9))
    return [(index * step, _label(index * step)) for index in range(first, last + 1)]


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
