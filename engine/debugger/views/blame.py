"""One weight's curve, and the examples that pushed it most each way."""

from dataclasses import dataclass

import numpy as np

from ...dataset import Dataset
from ...errors import UserError
from ...models.weights import Weight, find_weight, weight_at
from ..blame import Blame, blame
from ..debugger import Debugger
from ..work import Work
from .listing import Mention, mention
from .pane import Pane, learns_from_examples
from .picking import SCANNED, strongest

LISTED = 25  # each way


@dataclass(frozen=True)
class Push:
    example: Mention
    size: float
    step: int  # from which it pushed hardest


@dataclass(frozen=True)
class BlameView:
    name: str
    named: bool  # by the user; if not, it is the largest
    optimizer: str
    exact: bool
    start: float
    end: float
    curve: tuple[list[int], list[float]]
    up: list[Push]
    down: list[Push]
    total: float  # of every example's push
    penalty: float
    edits: float


def look(debugger: Debugger) -> Work[BlameView]:
    network, named = debugger.network, _named_weight(debugger)
    weight = named or (yield from _largest_weight(debugger))
    key = debugger.moment, weight, named
    if known := debugger.kept("blame", key):
        return known
    found = yield from blame(debugger.timeline, network, weight)
    up = _pushes(debugger.dataset, found, 1)
    yield 1.0
    view = BlameView(
        name=weight.name,
        named=named is not None,
        optimizer=network.train.optimizer,
        exact=found.exact,
        start=found.start,
        end=found.end,
        curve=found.curve,
        up=up,
        down=_pushes(debugger.dataset, found, -1),
        total=float(found.pushes.sum()),
        penalty=found.penalty,
        edits=found.edits,
    )
    return debugger.keep("blame", key, view)


def _named_weight(debugger: Debugger) -> Weight | None:
    name = debugger.display.weight
    try:
        return find_weight(debugger.network.wiring, name) if name else None
    except UserError:  # it was another run's
        return None


def _largest_weight(debugger: Debugger) -> Work[Weight]:
    """Biases aside."""
    wiring = debugger.network.wiring
    weights, peaks = debugger.state.weights[: wiring.penalised], []
    for start in range(0, len(weights), SCANNED):
        peaks.append(start + int(np.abs(weights[start : start + SCANNED]).argmax()))
        yield 0.0
    return weight_at(wiring, max(peaks, key=lambda place: abs(weights[place])))


def _pushes(dataset: Dataset, found: Blame, sign: int) -> list[Push]:
    return [
        Push(mention(dataset, row), float(found.pushes[row]), int(found.hardest[row]))
        for row in strongest(sign * found.pushes, LISTED).tolist()
    ]


PANE = Pane(look, learns_from_examples)
