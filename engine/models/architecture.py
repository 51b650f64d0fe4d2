"""From `[model]` to a graph: the input, the encoder, the hidden layers, the output and the loss."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..autograd import Graph, Node, ops
from ..autograd.losses import Loss
from ..data.dataset import Dataset
from ..errors import UserError
from ..layers.bigram import Bigram
from ..layers.dense import Hidden, Output
from ..layers.dropout import Dropout
from ..layers.layer import EMBED_FIRST, Block, Builder, Layer
from ..layers.recurrence import LAST, Recurrent
from ..layers.reshape import reshape
from ..layers.signal import Form, Signal, position_names
from .notation import name_by_layer
from .parameters import Parameters
from .plugin_ops import on_rows
from .settings import Model


@dataclass(frozen=True, eq=False)
class Architecture:
    """A finished graph, with the nodes that play a part in training."""

    built: Builder
    x: Signal | None  # A [graph] has neither x nor y.
    y: Node | None
    scores: Node
    loss: Node
    given: dict[Node, np.ndarray] = field(default_factory=dict)  # leaves that never change
    dtype: str = "float64"  # the precision that it trains in

    @cached_property
    def parameters(self) -> Parameters:
        return Parameters(self.built.layer_weights)

    @cached_property
    def graph(self) -> Graph:
        return Graph(*self.built.nodes, wrt=self.parameters.by_node)

    @property
    def blocks(self) -> Sequence[Block]:
        return self.built.blocks


def build_network(dataset: Dataset, model: Model, loss: Loss) -> Architecture:
    task, inputs = dataset.task, dataset.inputs
    score_names, per_token = task.score_names(loss), task.per_token
    hidden = [Hidden(size=size, activation=model.activation) for size in model.hidden]
    encoder, dense = model.encoder, [*hidden, Output(units=score_names)]
    if per_token and not encoder and not hidden:
        encoder = [Bigram()]
    if any(isinstance(layer, Bigram) for layer in encoder):
        _check_bigram(per_token, layers=len(encoder) + len(hidden))
        dense = []
    own_ops = on_rows(dataset.pipeline.resources.ops)
    builder = Builder([*encoder, *dense], model.bias, per_token, inputs.context, own_ops)

    x = _features(builder, dataset)
    signal = _encode(builder, x, encoder, dataset.pipeline.image_shape)
    for layer in dense:
        try:
            if model.dropout and signal.node is not x.node:
                signal = builder.add(Dropout(share=model.dropout), signal)
            signal = builder.add(layer, signal)
        except UserError as error:
            raise (error if error.key else error.within("model.hidden")) from None

    if model.notation:
        name_by_layer(builder, model)

    scores = signal.node
    if dataset.task.ranks:
        # Each candidate was scored as a row of its own. Those that do not exist get a huge minus.
        rivals = builder.node("rivals", reshape(inputs.candidates), scores)
        scores = builder.node("scores", ops.ADD, rivals, builder.feed("absent"))
    y = builder.node("y")
    last = loss.build(scores, y)
    for node in Graph(last).nodes:
        if node.serial_number > y.serial_number:
            builder.nodes.append(node)
        if node.serial_number >= y.serial_number and not dataset.task.ranks:
            builder.signals[node] = replace(signal, node=node)
    if per_token:
        builder.signals[y] = Signal(y, Form.TOKENS, score_names)
    return Architecture(builder, x, y, scores, last, dtype=model.dtype)


def _check_bigram(per_token: bool, layers: int) -> None:
    if not per_token:
        message = f'a bigram table is for data.task = "next-token". {EMBED_FIRST}'
        raise UserError(message, key="model.encoder")
    if layers > 1:
        message = f"a bigram table gives the scores itself, so no layer can follow. {EMBED_FIRST}"
        raise UserError(message, key="model.encoder")


def _features(builder: Builder, dataset: Dataset) -> Signal:
    node, names = builder.node("x"), dataset.pipeline.names
    builder.sparse_input = node if dataset.inputs.sparse else None
    if dataset.inputs.lengths is None:
        return Signal(node, Form.VECTOR, names)
    return Signal(node, Form.TOKENS, names, lengths=builder.feed("lengths"))


def _encode(
    builder: Builder, x: Signal, layers: Sequence[Layer], grid: tuple[int, int] | None
) -> Signal:
    """Add the encoder's layers, and turn what they give into one vector, or one for each token."""
    signal = x
    if layers and grid:
        image = Signal(x.node, Form.IMAGE, ["pixel"], grid)
        signal = builder.apply("image", reshape(*grid, 1), x.node, like=image)
    signal = builder.chain(layers, signal, "model.encoder")

    if signal.form is Form.VECTOR or (builder.causal and signal.form is Form.SEQUENCE):
        return signal
    if signal.form is Form.IMAGE:
        units = position_names(signal.units, signal.grid)
        return builder.apply("flat", reshape(len(units)), signal.node, like=signal.as_vector(units))
    if not layers:
        message = f"the model takes a vector, but is given {signal}. {EMBED_FIRST}"
        raise UserError(message, key="model.encoder")
    if not isinstance(layers[-1], Recurrent):
        raise UserError(
            f"{layers[-1].kind} gives {signal}, but the next layer takes a vector of "
            f'{len(signal.units)}. End with {{ kind = "pool" }}, {{ kind = "rnn" }} or '
            '{ kind = "lstm" }.',
            key=f"model.encoder.{len(layers)}",
        )
    return builder.apply("last", LAST, signal.node, *signal.extras, like=signal.as_vector())
