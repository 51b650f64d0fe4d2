"""Fits an op of the user's to its part: an activation, a loss, or a node of a [graph]."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np

from ..autograd import Array, Node, Op
from ..autograd.losses import Loss
from ..autograd.ops import ACTIVATIONS
from ..data.dataset import Dataset
from ..errors import UserError, suggest

HOW_TO_GIVE = "For an op of your own, add --plugin FILE.py."


def plugin_op(name: str, built_in: Collection[str], ops: Mapping[str, Op]) -> Op | None:
    """The user's op of that name, or None if the name is built in."""
    if name in ops and name in built_in:
        # A run file holds only the name, so it could not say which of the two was meant.
        raise UserError(f"{name!r} is both built in and your own op. Call yours 'my-{name}'.")
    if name not in ops and name not in built_in:
        hint = suggest(name, [*built_in, *ops])
        raise UserError(f"{name!r} is not a choice. {hint} {HOW_TO_GIVE}")
    return ops.get(name)


def op_choices(dataset: Dataset) -> dict[str, Sequence[str]]:
    """What to offer for each key that names an op."""
    task, own = dataset.task, dataset.pipeline.resources.ops.values()
    bends = [op.name for op in own if len(op.backward) == 1]
    losses = [op.name for op in own if len(op.backward) == 2 and task.takes_any_loss]
    return {"model.activation": [*ACTIVATIONS, *bends], "train.loss": [*task.losses, *losses]}


@np.errstate(all="ignore")
def _output_shape(op: Op, *shapes: tuple[int, int]) -> tuple[int, ...]:
    return op.forward(*(np.full(shape, 0.5) for shape in shapes)).shape


def require_activation(op: Op) -> None:
    if len(op.backward) != 1 or not op.backward[0]:
        raise UserError(f"{op.name!r} is no activation, which has one input and a rule for it.")
    if (shape := _output_shape(op, (3, 2))) != (3, 2):
        raise UserError(
            f"an activation keeps its input's shape, but {op.name!r} turns (3, 2) into {shape}."
        )


def as_loss(op: Op) -> Loss:
    """An op that gives a loss for each score gets signs as y. One that sums a row gets one-hot."""
    if len(op.backward) != 2 or not op.backward[0]:
        raise UserError(
            f"{op.name!r} is no loss, which takes (score, y) and has backward=[rule, None]."
        )
    if (shape := _output_shape(op, (3, 2), (3, 2))) not in ((3, 2), (3, 1)):
        raise UserError(
            f"for scores of shape (3, 2), a loss must have shape (3, 2) or (3, 1), but that of "
            f"{op.name!r} has {shape}. Take no mean over the rows, and sum with keepdims=True."
        )
    encoding = "sign" if shape == (3, 2) else "one-hot"
    return Loss(op.name, lambda score, y: Node("loss", op, score, y), encoding)


def on_columns(op: Op, lengths: Sequence[int]) -> tuple[Op, int]:
    """The op for a [graph], and the length of its output.

    A [graph] keeps a vector as a column. The op is given it as one row, as it would be in a batch.
    """
    shape = _output_shape(op, *((1, length) for length in lengths))

    def forward(*inputs: Array) -> Array:
        return op.forward(*(each.T for each in inputs)).reshape(-1, 1)

    def turned(rule: Callable[..., Array]) -> Callable[..., Array]:
        return lambda grad, out, *inputs: (
            rule(grad.reshape(shape), out.reshape(shape), *(each.T for each in inputs)).T
        )

    rules = [rule and turned(rule) for rule in op.backward]
    return replace(op, forward=forward, backward=rules), int(np.prod(shape))
