"""The names of single weights: `x1→h2` is the weight from input x1 to unit h2."""

import re
from dataclasses import dataclass

from ..errors import UserError, suggest
from .wiring import Layer, Wiring


@dataclass(frozen=True)
class Weight:
    name: str
    place: int  # in the flat vector of parameters
    node: int  # the leaf that holds it
    cell: tuple[int, int]  # in that leaf
    is_bias: bool


def weight_name(source: str, unit: str) -> str:
    # The inputs of a [graph] are weights that lead to no unit.
    return source if unit == "value" else f"{source}→{unit}"


def weight_at(wiring: Wiring, place: int) -> Weight:
    for layer in wiring.layers:
        for node in (layer.node, layer.bias_node):
            slot = None if node is None else wiring.slots[node]
            if slot and slot.start <= place < slot.stop:
                row, unit = divmod(place - slot.start, slot.shape[1])
                is_bias = node != layer.node
                name = weight_name("bias" if is_bias else layer.inputs[row], layer.units[unit])
                return Weight(name, place, slot.node, (row, unit), is_bias)
    raise IndexError(place)


def find_weight(wiring: Wiring, text: str) -> Weight:
    """`INPUT->UNIT`; `LAYER,UNIT,INPUT` as exported; or `INPUT`, if it has only one weight."""
    text = text.strip()
    readings = [(layer, text, 0) for layer in wiring.layers if len(layer.units) == 1]
    if arrow := re.fullmatch(r"(.+)(?:->|→)(.+)", text):
        source, unit = arrow[1].strip(), arrow[2].strip()
        readings += [(x, source, x.units.index(unit)) for x in wiring.layers if unit in x.units]
    if cell := re.fullmatch(r"(\d{1,9}), *(\d{1,9}), *(.+)", text):
        number, unit, source = int(cell[1]), int(cell[2]), cell[3]
        for layer in wiring.layers[max(number - 1, 0) : number]:
            if number > 1 and source.isdecimal() and 0 < int(source[:9]) <= len(layer.inputs):
                source = layer.inputs[int(source[:9]) - 1]
            if 0 < unit <= len(layer.units):
                readings.append((layer, source, unit - 1))
    for layer, source, unit in readings:
        if (place := _place(wiring, layer, source, unit)) is not None:
            return weight_at(wiring, place)
    raise UserError(f"There is no weight {text!r}. {suggest(text, some_names(wiring, text))}")


def some_names(wiring: Wiring, near: str = "", most: int = 300) -> list[str]:
    """Names to offer, typed with `->`. Of a wide layer, only those that start like `near`."""
    names: list[str] = []
    for layer in wiring.layers:
        sources = list(layer.inputs)
        if len(sources) > most:
            stem = near.partition("->")[0]
            starts = (stem, stem[: max(len(stem) - 2, 1)], "")
            sources = next(filter(None, ([s for s in sources if s.startswith(x)] for x in starts)))
        sources = sources[:most]
        if layer.bias_node is not None:
            sources.append("bias")
        names += [weight_name(source, unit) for source in sources for unit in layer.units[:32]]
    return [name.replace("→", "->") for name in names]


def _place(wiring: Wiring, layer: Layer, source: str, unit: int) -> int | None:
    if source == "bias" and layer.bias_node is not None:
        return wiring.slots[layer.bias_node].start + unit
    if source in layer.inputs:
        return wiring.slots[layer.node].start + layer.inputs.index(source) * len(layer.units) + unit
    return None
