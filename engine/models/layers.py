"""Builds a network's graph, layer by layer, and chooses its first weights."""

from collections.abc import Sequence

import numpy as np

from .. import limits
from ..arrays import Array, stream
from ..dataset import Dataset
from ..errors import UserError
from ..tasks import Rank
from . import ops
from .encoder import encode
from .losses import LOSSES
from .settings import Model
from .wiring import Wiring


def wire_network(dataset: Dataset, model: Model, loss: str) -> Wiring:
    wiring, task = Wiring(), dataset.task
    graph, depth = wiring.graph, len(model.hidden)
    wiring.x = graph.leaf("x")
    wiring.labels[wiring.x] = dataset.pipeline.names
    below, names = encode(wiring, model.encoder, dataset, model.bias)
    sizes = [len(names), *model.hidden, len(task.units(loss))]
    count = sum((sizes[i] + model.bias) * sizes[i + 1] for i in range(depth + 1))
    count += sum(layer.shape[0] * layer.shape[1] for layer in wiring.layers)
    limits.require(count, limits.PARAMETERS, "parameters", "Make model.hidden smaller.")

    for number, width in enumerate(model.hidden, 1):
        tag = str(number) if depth > 1 else ""
        units = [f"h{tag}.{unit}" if tag else f"h{unit}" for unit in range(1, width + 1)]
        gain = 2.0 if model.activation == "relu" else 1.0  # ReLU silences half of its inputs
        sums = _dense(wiring, model, f"hidden {tag}".strip(), below, names, units, tag, gain)
        below = wiring.apply(f"h{tag}", ops.ACTIVATIONS[model.activation], sums, units=units)
        wiring.hidden[below], names = wiring.layers[-1], units
    wiring.scores = _dense(wiring, model, "output", below, names, task.units(loss), None, 1.0)

    if isinstance(task, Rank):
        # Each candidate was scored as a row of its own. Those that do not exist get no chance.
        rivals = graph.apply("rivals", ops.regroup(dataset.inputs.candidates), wiring.scores)
        absent = wiring.feed("absent")
        wiring.scores = graph.apply("scores", ops.ADD, rivals, absent)
    wiring.y = graph.leaf("y")
    last = LOSSES[loss](graph, wiring.scores, wiring.y)
    if not isinstance(task, Rank):
        # Cross-entropy is one number for all the units; any other loss has one for each.
        for node in range(wiring.y, last if loss == "cross-entropy" else last + 1):
            wiring.labels[node] = task.units(loss)
    return wiring


def _dense(
    wiring: Wiring,
    model: Model,
    name: str,
    below: int,
    inputs: Sequence[str],
    units: Sequence[str],
    tag: str | None,
    gain: float,
) -> int:
    """below · weights + bias. `tag` tells hidden layers apart, and is None for the output."""
    if model.dropout and below != wiring.x:
        mask = wiring.graph.leaf("mask")
        wiring.dropouts.append((mask, len(inputs)))
        kept = f"kept {wiring.graph.nodes[below].name}"
        below = wiring.apply(kept, ops.MULTIPLY, below, mask, units=inputs)
    symbols, total = (("w", "b"), "score") if tag is None else ((f"V{tag}", f"c{tag}"), f"z{tag}")
    deviation = (gain / max(len(inputs), 1)) ** 0.5
    layer = wiring.weights(
        name, inputs, units, bias=model.bias, deviation=deviation, symbols=symbols
    )
    if layer.bias_node is None:
        return wiring.apply(total, ops.DOT, below, layer.node, units=units)
    product = f"{symbols[0]}·{wiring.graph.nodes[below].name.removeprefix('kept ')}"
    weighted = wiring.apply(product, ops.DOT, below, layer.node, units=units)
    return wiring.apply(total, ops.BIAS, weighted, layer.bias_node, units=units)


def initial_weights(wiring: Wiring, model: Model, seed: int) -> Array:
    init = model.init
    if init is None:
        init = "random" if len(wiring.layers) > 1 or model.init_scale else "zeros"
    weights = np.full(wiring.size, init if isinstance(init, int | float) else 0.0, float)
    if isinstance(init, list) and len(init) != len(wiring.layers):
        raise UserError(
            f"model.init: it lists {len(init)} layers, and the model has {len(wiring.layers)}. "
            'Write them all out, or set model.init to "random".'
        )
    for number, layer in enumerate(wiring.layers):
        matrix = wiring.slots[layer.node].view(weights)
        biases = None if layer.bias_node is None else wiring.slots[layer.bias_node].view(weights)
        if init == "random":
            noise = stream(seed, "init", number).standard_normal(layer.shape)
            matrix[:] = noise * (model.init_scale or layer.deviation)
            if biases is not None:
                biases[:] = layer.bias_start
        elif isinstance(init, list):
            (inputs, units), written = layer.shape, init[number]
            length = inputs if biases is None else inputs + 1
            if len(written) != units or any(len(unit) != length for unit in written):
                raise UserError(
                    f"model.init: layer {number + 1} needs {units} lists of {inputs} weights"
                    f"{'' if biases is None else ' and a bias'}, one list for each unit."
                )
            matrix[:] = np.array(written).T[:inputs]
            if biases is not None:
                biases[:] = np.array(written)[:, -1]
    return weights


def describe(wiring: Wiring, model: Model) -> str:
    """Such as "2-4-1 tanh"."""
    layers = wiring.layers
    dense = layers[-1 - len(model.hidden) :]
    sizes = "-".join(map(str, [dense[0].shape[0], *(layer.shape[1] for layer in dense)]))
    encoder = "".join(f"{layer.name}, " for layer in layers[: -len(dense)])
    return f"{encoder}{sizes} {model.activation if model.hidden else 'linear'}"
