"""How the graph's tables write a number."""

import math

from ....engine.debugger.explain.arithmetic import figure
from ....engine.figures import brief
from ...drawing.text import number


def short(value: float, size: int) -> str:
    """For a column of this size, which includes the space before it."""
    if math.isinf(value):
        return figure(value)
    if float(value).is_integer() and len(whole := brief(value, 6, commas=False)) < size:
        return whole
    # The sign has a column of its own, so that the decimal points line up.
    digits = number(abs(value), size - 2)
    return f"-{digits}" if value < 0 else digits
