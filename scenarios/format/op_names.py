"""Checks the activations and the loss that a scenario names, which may be ops of the user's."""

from collections.abc import Iterator, Mapping
from typing import Any

from ...engine.autograd import Op
from ...engine.autograd.losses import LOSSES
from ...engine.autograd.ops import ACTIVATIONS
from ...engine.errors import UserError
from ...engine.models.plugin_ops import as_loss, plugin_op, require_activation
from .document import Document


def check_op_names(document: Document, ops: Mapping[str, Op]) -> None:
    """A name is only ever looked up among `ops`, so a scenario cannot make any code run."""
    found = _activations(document.values.get("model", {}), "model")
    named = [(key, name, ACTIVATIONS, require_activation) for key, name in found]
    loss = document.values.get("train", {}).get("loss")
    for key, name, built_in, fit in [*named, ("train.loss", loss, LOSSES, as_loss)]:
        try:
            if name is not None and (op := plugin_op(name, built_in, ops)):
                fit(op)
        except UserError as error:
            raise document.locate(error.within(key)) from None


def _activations(value: Any, key: str) -> Iterator[tuple[str, str]]:
    """Each activation in a table and the layers inside it, with its dotted key."""
    if isinstance(value, dict):
        for name, inner in value.items():
            if name == "activation":
                yield f"{key}.{name}", inner
            elif name != "init":  # It holds only numbers, and may hold very many.
                yield from _activations(inner, f"{key}.{name}")
    elif isinstance(value, list | tuple):
        for number, inner in enumerate(value, 1):
            yield from _activations(inner, f"{key}.{number}")
