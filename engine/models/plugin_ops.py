"""Fits an op of the user's to its part: an activation, a loss, or a node of a [graph]."""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from ..autograd import Array, Node, Op
from ..autograd.losses import LOSSES, Loss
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


def own_activations(dataset: Dataset) -> dict[str, Op]:
    return _that_fit(dataset, ACTIVATIONS, require_activation)


def own_losses(dataset: Dataset) -> dict[str, Op]:
    return _that_fit(dataset, LOSSES, as_loss) if dataset.task.takes_any_loss else {}


def _that_fit(dataset: Dataset, taken: Collection[str], fit: Callable[[Op], Any]) -> dict[str, Op]:
    found = {}
    for name, op in dataset.pipeline.resources.ops.items():
        with suppress(UserError):
            fit(op)
            found[name] = op
    return {name: op for name, op in found.items() if name not in taken}


def op_choices(dataset: Dataset) -> dict[str, Sequence[str]]:
    """What to offer for each key that names an op."""
    return {
        "model.activation": [*ACTIVATIONS, *own_activations(dataset)],
        "train.loss": [*dataset.task.losses, *own_losses(dataset)],
    }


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
    _require_finite(op, "an activation must take any weighted sum")


@np.errstate(all="ignore")
def _require_finite(op: Op, duty: str, *others: Array) -> None:
    """Otherwise the first update would diverge, and the learning rate would get the blame."""
    x = np.array([[-0.5, 0.5], [0.5, -1.5], [1.5, 0.5]])
    if not np.isfinite(op.forward(x, *others)).all():
        raise UserError(f"{duty}, but {op.name!r} is not finite for some between -1.5 and 1.5.")


def on_rows(ops: Mapping[str, Op]) -> dict[str, Op]:
    """For use as activations. Each token or pixel is given as a row, with a value for each unit."""

    def by_row(function: Callable[..., Array]) -> Callable[..., Array]:
        def call(*arrays: Array) -> Array:
            if (last := arrays[-1]).ndim == 2:
                return function(*arrays)
            rows = (each.reshape(-1, *last.shape[-1:]) for each in arrays)
            return function(*rows).reshape(last.shape)

        return call

    return {
        name: replace(op, forward=by_row(op.forward), backward=[by_row(rule)])
        for name, op in ops.items()
        if (rule := op.backward[0])
    }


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
    duty = "a loss must take any score, and not only a probability"
    _require_finite(op, duty, np.ones((3, 2)) if shape == (3, 2) else np.eye(2)[[0, 1, 0]])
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
