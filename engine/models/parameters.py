"""The table of a model's parameters, which lays them all out in one flat vector.

A weight is known by its index in that vector. Its name is only for people: see weight_names.py.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate

import numpy as np
from msgspec import Struct

from ..arrays import Array, stream
from ..autograd import Node, Values
from ..errors import UserError
from ..layers.embedding import Embedding
from ..layers.weights import LayerWeights, Parameter
from .settings import Model


class Weight(Struct, frozen=True):
    index: int
    layer: LayerWeights
    parameter: Parameter
    row: int
    column: int


class Parameters:
    def __init__(self, layers: Sequence[LayerWeights] = ()) -> None:
        self.layers = list(layers)
        self._owners = {each: layer for layer in layers for each in layer.parameters}
        # Those that are penalised come first, so that a penalty acts on one slice. Saved runs
        # depend on this order.
        self.ordered = sorted(self._owners, key=lambda each: not each.penalised)
        ends = [0, *accumulate(each.size for each in self.ordered)]
        self.offsets = dict(zip(self.ordered, ends, strict=False))
        self.size = ends[-1]
        self.penalised = sum(each.size for each in self.ordered if each.penalised)
        self.by_node: dict[Node, Parameter] = {each.node: each for each in self.ordered}

    @cached_property
    def first_with_unit(self) -> dict[str, LayerWeights]:
        """For each unit's name, the first layer that has a unit of that name."""
        return {name: layer for layer in reversed(self.layers) for name in layer.units}

    def view(self, parameter: Parameter, flat: Array) -> Array:
        """One parameter's part of a flat vector, in its own shape. It is no copy."""
        offset = self.offsets[parameter]
        return flat[offset : offset + parameter.size].reshape(parameter.shape)

    def leaves(self, flat: Array) -> Values:
        """A value for each parameter's node. They are views, so they follow changes to `flat`."""
        return {each.node: self.view(each, flat) for each in self.ordered}

    def index(self, parameter: Parameter, row: int, column: int) -> int:
        return self.offsets[parameter] + row * parameter.shape[1] + column

    def at(self, index: int) -> Weight:
        for parameter, offset in self.offsets.items():
            if offset <= index < offset + parameter.size:
                row, column = divmod(index - offset, parameter.shape[1])
                return Weight(index, self._owners[parameter], parameter, row, column)
        raise IndexError(index)

    def initial(self, model: Model, seed: int) -> Array:
        """The first values, as `model.init` asks for them."""
        init, flat = model.init, np.zeros(self.size)
        if init is None:
            # A tied embedding is two layers in one, and at zero would get no gradient.
            is_deep = len(self.layers) > 1 or any(isinstance(e, Embedding) for e in model.encoder)
            init = "random" if is_deep or model.init_scale else "zeros"
        if isinstance(init, list):
            self._write_out(init, flat)
        elif init == "random":
            for number, layer in enumerate(self.layers):
                random = stream(seed, "init", number)
                for each in layer.parameters:
                    noise = random.standard_normal(each.shape) if each.std else 0
                    self.view(each, flat)[:] = each.mean + noise * (model.init_scale or each.std)
        elif init != "zeros":
            flat[:] = init
        return flat

    def _write_out(self, init: list[list[list[float]]], flat: Array) -> None:
        if len(init) != len(self.layers):
            raise UserError(
                f"it lists {len(init)} layers, and the model has {len(self.layers)}. "
                'Write them all out, or set model.init to "random".',
                key="model.init",
            )
        for number, (layer, written) in enumerate(zip(self.layers, init, strict=True), 1):
            inputs, units = layer.shape
            if len(written) != units or {len(unit) for unit in written} != {
                inputs + bool(layer.bias)
            }:
                raise UserError(
                    f"layer {number} needs {units} lists of {inputs} weights"
                    f"{' and a bias' if layer.bias else ''}, one list for each unit.",
                    key="model.init",
                )
            self.view(layer.matrix, flat)[:] = np.array(written).T[:inputs]
            if layer.bias:
                self.view(layer.bias, flat)[:] = np.array(written)[:, -1]
