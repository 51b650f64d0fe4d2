"""One example's way through the graph: every node's value and gradient, and the stop in words."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..debugger import Debugger
from ..stops import Stop, stops
from . import graph_stops
from .graph_reader import Reader
from .graph_rows import Row, rows
from .graph_stops import Account
from .inside import words_of
from .pane import Pane, has_weights


class Among(NamedTuple):
    place: int  # counted from 0
    total: int


@dataclass(frozen=True)
class GraphView:
    rows: list[Row]
    parameters: int
    has_encoder: bool
    example: int | None  # counted from 1; a [graph] has none
    in_batch: Among
    unit: Among
    token: Among | None  # for a sequence
    word: str  # at that token
    phase: str  # nothing, before stepping in
    progress: Among  # within the phase
    node: int | None
    source: int | None  # going backward, the node that the gradient comes from
    account: Account


def look(debugger: Debugger) -> GraphView:
    network, state, display = debugger.network, debugger.state, debugger.display
    batch = network.batches.after(state.step)
    place = int(np.argmax(batch == debugger.example))  # the first, if it is not in the batch
    row = int(batch[place])
    every = stops(network)
    passed = every[: debugger.stop] if debugger.stop else every
    stop = passed[-1] if debugger.stop else None
    phase = [other for other in every if stop and other.phase == stop.phase]
    forward = stop is not None and stop.phase in ("features", "forward")
    reader = Reader(network, network.trace(state, place), display, forward)
    if stop and stop.node >= 0:
        reader.follow(stop.node)
    token, word = _token(debugger, row)
    # The inputs of a [graph] are columns, so there the arrow keys walk down them.
    axis = 0 if reader.is_expression else 1
    with np.errstate(all="ignore"):
        account = _account(debugger, reader, stop, row) if stop else Account()
    return GraphView(
        rows=rows(reader, passed, every[len(passed) :], stop),
        parameters=network.size,
        has_encoder=bool(network.model.encoder),
        example=None if reader.is_expression else row + 1,
        in_batch=Among(place, len(batch)),
        unit=Among(reader.unit, max(layer.shape[axis] for layer in network.wiring.layers)),
        token=token,
        word=word,
        phase=stop.phase if stop else "",
        progress=Among(phase.index(stop) if stop else 0, len(phase)),
        node=stop.node if stop else None,
        source=stop.edge.node if stop and stop.edge else None,
        account=account,
    )


def _token(debugger: Debugger, row: int) -> tuple[Among | None, str]:
    if debugger.network.wiring.embedded is None:
        return None, ""
    words = words_of(debugger.dataset, debugger.dataset.inputs.row(row)[0])
    if not words:
        return None, ""
    place = min(debugger.display.token, len(words) - 1)
    return Among(place, len(words)), words[place]


def _account(debugger: Debugger, reader: Reader, stop: Stop, row: int) -> Account:
    if stop.phase == "features":
        return graph_stops.of_features(reader, row)
    if stop.phase == "forward":
        return graph_stops.of_forward(reader, stop.node)
    if stop.edge:
        return graph_stops.of_backward(reader, stop.edge)
    return graph_stops.of_update(debugger)


PANE = Pane(look, has_weights)
