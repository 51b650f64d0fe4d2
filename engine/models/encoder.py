"""Layers ahead of the hidden ones, which turn an image or a sequence into one vector."""

from collections.abc import Sequence
from dataclasses import replace

from ..dataset import Dataset
from ..errors import UserError
from . import ops
from .convolution import Conv
from .embedding import Embedding
from .lstm import Lstm
from .pooling import Pool
from .recurrence import LAST, Rnn
from .stages import Form, Signal, place_names
from .wiring import Wiring

AnyEncoderLayer = Embedding | Conv | Pool | Rnn | Lstm

_WANTED: dict[Form, str] = {
    "tokens": "a sequence of words",
    "sequence": "a sequence of tokens x units",
    "image": "an image of units@height x width",
}
_EMBED = 'Start model.encoder with { kind = "embedding" }.'


def encode(
    wiring: Wiring, layers: Sequence[AnyEncoderLayer], dataset: Dataset, bias: bool
) -> tuple[int, Sequence[str]]:
    """Add the layers after `wiring.x`. Gives the last node, (rows, units), and its units' names."""
    if not layers and dataset.inputs.lengths is None:
        return wiring.x, dataset.pipeline.names
    signal, kinds = _start(wiring, dataset), [layer.kind for layer in layers]
    for number, layer in enumerate(layers, 1):
        tag = str(kinds[:number].count(layer.kind)) if kinds.count(layer.kind) > 1 else ""
        try:
            if signal.form not in layer.takes:
                wanted = " or ".join(_WANTED[form] for form in layer.takes)
                raise UserError(
                    f"{layer.kind} takes {wanted}, but is given {signal}. {_cure(signal, number)}"
                )
            wiring.stages.append(layer.wire(wiring, signal, tag, bias))
        except UserError as error:
            raise UserError(f"model.encoder.{number}: {error}") from None
        signal = wiring.stages[-1].out
    signal = _finish(wiring, signal, layers)
    wiring.encoded = signal.node
    return signal.node, signal.units


def _start(wiring: Wiring, dataset: Dataset) -> Signal:
    names, grid = dataset.pipeline.names, dataset.pipeline.image_shape
    if dataset.inputs.lengths is not None:
        del wiring.labels[wiring.x]  # its columns are positions, not features
        return Signal("tokens", wiring.x, names, lengths=wiring.feed("lengths"))
    if grid:
        node = wiring.apply("image", ops.regroup(*grid, 1), wiring.x, units=["pixel"])
        return Signal("image", node, ["pixel"], grid)
    return Signal("vector", wiring.x, names)


def _cure(signal: Signal, number: int) -> str:
    if signal.form == "tokens":
        return _EMBED
    if number > 1:
        return "Remove this layer, or move it earlier."
    if signal.form == "image":
        return "Use conv and pool layers on an image."
    return 'Use one [[features]] table alone, of kind "pixels" or "tokens".'


def _finish(wiring: Wiring, signal: Signal, layers: Sequence[AnyEncoderLayer]) -> Signal:
    """An image is laid out flat, and a recurrent layer gives its last state."""
    if signal.form == "vector":
        return signal
    if signal.form == "image":
        units = place_names(signal.units, signal.grid)
        node = wiring.apply("flat", ops.regroup(len(units)), signal.node, units=units)
        return Signal("vector", node, units)
    if not layers:
        raise UserError(f"model.encoder: the model takes a vector, but is given {signal}. {_EMBED}")
    if not isinstance(layers[-1], Rnn | Lstm):
        raise UserError(
            f"model.encoder.{len(layers)}: {layers[-1].kind} gives {signal}, but the next layer "
            f"takes a vector of {len(signal.units)}. "
            'End with { kind = "pool" }, { kind = "rnn" } or { kind = "lstm" }.'
        )
    node = wiring.apply("last", LAST, signal.node, *signal.extras, units=signal.units)
    return replace(signal, form="vector", node=node, lengths=None)
