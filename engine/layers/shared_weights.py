"""An op that uses its weights at many positions, and can say what each example made of one."""

from collections.abc import Callable
from dataclasses import dataclass

from ..autograd import Array, Op


@dataclass(frozen=True, eq=False)
class SharedWeightsOp(Op):
    """Blame needs each row's part of a weight's gradient.

    For any op, that can be found by running its backward rule once for each row. `by_row` is only
    a quicker way. It is called as `by_row(position, i, j, grad, out, *inputs)`, for the weight in
    row i and column j of the input at that position.

    `linear` says that doubling all of its weights doubles its output, and that it adds in the same
    way. It only makes `influence` quicker.
    """

    by_row: Callable[..., Array] | None = None
    linear: bool = False
