"""A recurrent layer along the selected example: its state, its gates, and the gradient's size."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Array
from ...models.graph import Graph
from ...models.lstm import PARTS
from ...models.stages import Stage
from ..debugger import Debugger
from .inside import Pass, has, scored_pass, stages_of, state_gradients, written_words
from .listing import gives_chances
from .pane import Pane
from .subject import subject

UNITS = 48
TOKENS = 300  # of a longer text the last are kept, since the gradient starts there


@dataclass(frozen=True)
class Recurrent:
    name: str
    size: int
    tokens: list[str]
    skipped: int  # earlier tokens that are not shown
    parts: dict[str, Array]  # (tokens, units): "state"; and for an LSTM, its gates and its cell
    gradients: Array  # for each token, the length of ∂score/∂state


@dataclass(frozen=True)
class MemoryView:
    name: str
    prediction: str
    confidence: float | None
    layers: list[Recurrent]


def look(debugger: Debugger) -> MemoryView:
    network, found, words = debugger.network, scored_pass(debugger), written_words(debugger)
    stages = stages_of(network, "sequence", "rnn", "lstm")
    layers = [_recurrent(network.graph, stage, found, words) for stage in stages]
    which, task = subject(debugger), network.dataset.task
    scores = network.scores(debugger.state, which.inputs, np.array([which.row]))
    confidence = float(network.chances(scores).max()) if gives_chances(network) else None
    return MemoryView(which.name, task.name(task.predict(scores)[0]), confidence, layers)


def _recurrent(graph: Graph, stage: Stage, found: Pass, words: list[str]) -> Recurrent:
    assert stage.inner is not None and stage.weights
    values = found.values
    count, size = int(values[stage.out.extras[0]][0, 0]), len(stage.out.units)
    shown = slice(max(count - TOKENS, 0), count)
    at_states = state_gradients(graph, stage, values, found.gradients)[shown]
    with np.errstate(all="ignore"):
        gradients = np.hypot.reduce(np.abs(at_states), axis=1)
    names = PARTS if stage.spec.kind == "lstm" else ("state",)
    columns = np.split(values[stage.inner][0, shown], len(names), axis=1)
    parts = {name: part[:, :UNITS].copy() for name, part in zip(names, columns, strict=True)}
    if count != len(words):  # a window below has merged tokens, so the steps are numbered
        words = [f"#{step}" for step in range(1, count + 1)]
    return Recurrent(stage.weights.name, size, words[shown], shown.start, parts, gradients)


PANE = Pane(look, has("sequence", "rnn", "lstm"))
