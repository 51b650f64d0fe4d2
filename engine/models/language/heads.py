"""A network's heads of attention: where each one looks, and the model without one of them."""

from collections.abc import Iterable

import numpy as np
from msgspec import Struct

from ...arrays import Array
from ...data.inputs import Inputs
from ...layers.attention import AttentionBlock
from ..tracer import Tracer


class Head(Struct, frozen=True):
    block: AttentionBlock
    layer: int  # among the layers of attention, from 0
    index: int  # among that layer's heads, from 0
    name: str  # "head 2"; or "head 1.2", the second of the first layer, if there are several


def heads(tracer: Tracer) -> list[Head]:
    """From the lowest layer to the highest. `head N` counts through this list."""
    blocks = [block for block in tracer.blocks if isinstance(block, AttentionBlock)]
    return [
        Head(block, layer, index, f"head {f'{layer + 1}.' * (len(blocks) > 1)}{index + 1}")
        for layer, block in enumerate(blocks)
        for index in range(block.heads)
    ]


def attention_maps(tracer: Tracer, weights: Array, inputs: Inputs, row: int) -> list[Array]:
    """For each of `heads`, (tokens, tokens): how each token shares out its attention."""
    values = tracer.activations(weights, inputs, np.array([row]))
    return [values[head.block.shares][0, head.index].copy() for head in heads(tracer)]


def silenced(tracer: Tracer, weights: Array, silent: Iterable[Head]) -> Array:
    """A copy of the weights in which these heads add nothing.

    A head reaches the rest of the network only through its own rows of the output matrix, so those
    are set to 0. Whatever takes weights can then score, measure or generate without the head.
    """
    weights = weights.copy()
    for head in silent:
        assert head.block.weights
        matrix = tracer.parameters.view(head.block.weights.matrix, weights)
        np.split(matrix, head.block.heads)[head.index][:] = 0
    return weights
