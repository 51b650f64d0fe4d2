"""One weight's curve, and the examples that pushed it most each way."""

from dataclasses import dataclass

import numpy as np

from ...data.dataset import Dataset
from ...debugger.debugger import Debugger
from ...debugger.explain.pushes.blame import blame
from ...debugger.explain.pushes.pushes import Pushes
from ...debugger.work import Work
from ...models.weight_names import name_of
from ..mentions import Mention, mention
from ..pane import Pane, traces_examples
from ..picking import SCANNED, strongest

LISTED = 25  # how many examples are shown for each direction


@dataclass(frozen=True)
class Push:
    example: Mention
    size: float
    step: int  # the step at which it pushed hardest


@dataclass(frozen=True)
class BlameContent:
    name: str
    named: bool  # whether the user named the weight; if not, the largest is shown
    start: float
    end: float
    curve: tuple[list[int], list[float]]
    up: list[Push]
    down: list[Push]
    total: float  # the sum of every example's push
    other_causes: list[tuple[str, float]]


def content(debugger: Debugger) -> Work[BlameContent]:
    parameters, chosen = debugger.parameters, debugger.display.weight
    named = chosen is not None and debugger.still_has(chosen)
    index = chosen.position if chosen and named else (yield from _largest_weight(debugger))
    key = debugger.moment, index, named
    if known := debugger.kept("blame", key):
        return known
    found = yield from blame(debugger.timeline, debugger.tracer, parameters.at(index))
    up = _pushes(debugger.dataset, found, 1)
    yield 1.0
    shown = BlameContent(
        name=name_of(parameters, index),
        named=named,
        start=found.start,
        end=found.end,
        curve=found.curve,
        up=up,
        down=_pushes(debugger.dataset, found, -1),
        total=float(found.pushes.sum()),
        other_causes=found.notable_causes,
    )
    return debugger.keep("blame", key, shown)


def _largest_weight(debugger: Debugger) -> Work[int]:
    """The index of the weight furthest from 0. Biases and gains say less, so they are left out."""
    weights, peaks = debugger.state.weights[: debugger.parameters.penalised], []
    for start in range(0, len(weights), SCANNED):
        peaks.append(start + int(np.abs(weights[start : start + SCANNED]).argmax()))
        yield 0.0
    return max(peaks, key=lambda index: abs(weights[index]))


def _pushes(dataset: Dataset, found: Pushes, sign: int) -> list[Push]:
    return [
        Push(mention(dataset, row), float(found.pushes[row]), int(found.hardest[row]))
        for row in strongest(sign * found.pushes, LISTED).tolist()
    ]


PANE = Pane(content, traces_examples)
