"""One weight's curve, and the examples that pushed it most each way."""

from dataclasses import dataclass

import numpy as np

from ...errors import UserError
from ...models.weights import Weight, find_weight, weight_at
from ..blame import blame
from ..debugger import Debugger
from ..work import Work
from .listing import true_label
from .pane import Pane, has_examples, has_weights
from .weights import strongest

LISTED = 25  # each way


@dataclass(frozen=True)
class Push:
    example: int
    size: float
    step: int  # from which it pushed hardest
    label: str
    caption: str


@dataclass(frozen=True)
class BlameView:
    name: str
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


def chosen_weight(debugger: Debugger) -> Weight:
    """The one that the user named, if this run has it; else the largest."""
    wiring = debugger.network.wiring
    if name := debugger.display.weight:
        try:
            return find_weight(wiring, name)
        except UserError:
            pass
    return weight_at(wiring, int(np.abs(debugger.state.weights[: wiring.penalised]).argmax()))


def look(debugger: Debugger) -> Work[BlameView]:
    network, dataset, weight = debugger.network, debugger.dataset, chosen_weight(debugger)
    key = debugger.moment, weight
    if known := debugger.kept("blame", key):
        return known
    found = yield from blame(debugger.timeline, network, weight)

    def pushes(sign: int) -> list[Push]:
        return [
            Push(
                row + 1,
                float(found.pushes[row]),
                int(found.hardest[row]),
                true_label(dataset, row),
                dataset.caption(row)[:200],
            )
            for row in strongest(sign * found.pushes, LISTED).tolist()
        ]

    view = BlameView(
        weight.name, network.train.optimizer, found.exact, found.start, found.end, found.curve,
        pushes(1), pushes(-1), float(found.pushes.sum()), found.penalty, found.edits,
    )  # fmt: skip
    return debugger.keep("blame", key, view)


PANE = Pane(look, lambda learner: has_weights(learner) and has_examples(learner))
