"""How people write single weights: `x1→h2` is the weight from input x1 to unit h2.

Features and classes are the user's own words, so they may be anything. One that would make a name
mean something else is put in double quotes: `bias→"h1"` is the bias of a class called h1.
"""

import json
import re
from collections.abc import Iterator

from ..errors import UserError, suggest
from ..layers.weights import LayerWeights
from .parameters import Parameters

OFFERED = 300  # the most inputs of one layer whose weights are offered by name
_ARROW = re.compile("->|→")
# Commands are split at arrows and bars, and their white space is tidied.
_NEEDS_QUOTES = re.compile(r'->|→|\||^"|^\s|\s$|\s\s|[^\S ]|^$')
_EXPORTED = re.compile(r"(\d{1,9}), *(\d{1,9}), *(.+)")


def name_of(parameters: Parameters, index: int) -> str:
    weight = parameters.at(index)
    source = input_label(weight.parameter.rows[weight.row])
    if not weight.layer.has_units:
        return source
    return f"{source}→{unit_label(parameters, weight.layer, weight.column)}"


def input_label(name: str) -> str:
    return _quoted(name) if _NEEDS_QUOTES.search(name) else name


def unit_label(parameters: Parameters, layer: LayerWeights, unit: int) -> str:
    name = layer.units[unit]
    return input_label(name) if parameters.first_with_unit[name] is layer else _quoted(name)


def find_weight(parameters: Parameters, text: str) -> int:
    """The index of the weight that a user typed."""
    if (index := typed_weight(parameters, text)) is None:
        hint = suggest(text.strip(), some_names(parameters, text))
        raise UserError(f"There is no weight {text.strip()!r}. {hint}")
    return index


def typed_weight(parameters: Parameters, text: str) -> int | None:
    for layer, source, unit in _readings(parameters, text.strip()):
        if source == "bias" and layer.bias:
            return parameters.index(layer.bias, 0, unit)
        if source in layer.inputs:
            return parameters.index(layer.matrix, layer.inputs.index(source), unit)
    return None


def has_arrow(text: str) -> bool:
    return bool(_ARROW.search(text))


def some_names(parameters: Parameters, near: str = "") -> list[str]:
    """Names to offer, typed with `->`. Of a wide layer, only those that start like `near`."""
    names: list[str] = []
    for layer in parameters.layers:
        sources = list(layer.inputs)
        if len(sources) > OFFERED:
            stem = near.strip().partition("->")[0]
            starts = (stem, stem[: max(len(stem) - 2, 1)], "")
            sources = next(filter(None, ([s for s in sources if s.startswith(x)] for x in starts)))
        sources = [*map(input_label, sources[:OFFERED]), *["bias"] * bool(layer.bias)]
        units = [unit_label(parameters, layer, unit) for unit in range(min(layer.shape[1], 32))]
        names += [f"{s}->{u}" for s in sources for u in units] if layer.has_units else sources
    return names


def _readings(parameters: Parameters, text: str) -> Iterator[tuple[LayerWeights, str, int]]:
    """Each layer, input and unit that some text could mean, the likeliest first."""
    layers = parameters.layers
    # INPUT->UNIT. Either side may hold arrows of its own.
    for arrow in reversed(list(_ARROW.finditer(text))):
        written = text[arrow.end() :].strip()
        for unit in _spellings(written):
            # Quotes set a class apart from a hidden unit of its name, so look from the end.
            for layer in layers if unit == written else reversed(layers):
                if unit in layer.units:
                    for source in _spellings(text[: arrow.start()].strip()):
                        yield layer, source, layer.units.index(unit)
    # INPUT alone, if it has only one weight.
    for layer in (layer for layer in layers if len(layer.units) == 1):
        yield from ((layer, source, 0) for source in _spellings(text))
    # LAYER,UNIT,INPUT, as exported.
    if (cell := _EXPORTED.fullmatch(text)) and 0 < (number := int(cell[1])) <= len(layers):
        layer, unit, source = layers[number - 1], int(cell[2]), cell[3]
        if number > 1 and source.isdecimal() and 0 < int(source[:9]) <= len(layer.inputs):
            source = layer.inputs[int(source[:9]) - 1]
        if 0 < unit <= len(layer.units):
            yield from ((layer, each, unit - 1) for each in _spellings(source))


def _quoted(name: str) -> str:
    """As a JSON string, with escapes for whatever a command would otherwise act on."""
    text = json.dumps(name, ensure_ascii=False)
    return re.sub(r"\s(?=\s)|[^\S ]|[|→]", lambda found: f"\\u{ord(found[0]):04x}", text)


def _spellings(written: str) -> list[str]:
    """What it says inside its quotes, if it has some; and what it says as it stands."""
    try:
        return [json.loads(written), written] if written.startswith('"') else [written]
    except ValueError:
        return [written]
