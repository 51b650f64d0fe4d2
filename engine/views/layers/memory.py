"""A recurrent layer along the selected example: its state, its gates, and the gradient's size."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Array
from ...debugger.debugger import Debugger
from ...layers import recurrence
from ...layers.affine import as_rows
from ...layers.layer import Block
from ...layers.signal import Form
from ...models.tracer import Trace
from ..pane import Pane
from ..subject import subject
from .inside import has, or_numbered, state_gradients, subject_trace, written_words

UNITS = 48  # the most units of one layer that are shown
TOKENS = 300  # A longer text shows only its last tokens, since the gradient starts at the end.


@dataclass(frozen=True)
class Recurrent:
    name: str
    size: int
    tokens: list[str]
    skipped: int  # earlier tokens that are not shown
    parts: dict[str, Array]  # (tokens, units): "state"; and for an LSTM, its gates and its cell
    gradients: Array  # for each token, the length of ∂score/∂state


@dataclass(frozen=True)
class MemoryContent:
    name: str
    prediction: str
    confidence: float | None
    layers: list[Recurrent]


def content(debugger: Debugger) -> MemoryContent:
    trace, words, which = subject_trace(debugger), written_words(debugger), subject(debugger)
    blocks = debugger.tracer.blocks_of(recurrence.Recurrent, Form.SEQUENCE)
    layers = [_recurrent(block, trace, words) for block in blocks]
    task, scores = debugger.dataset.task, as_rows(trace.values[debugger.tracer.scores])[-1:]
    confidence = debugger.learner.confidence(scores)
    confidence_here = None if confidence is None else float(confidence[0])
    return MemoryContent(which.name, task.name(task.predict(scores)[0]), confidence_here, layers)


def _recurrent(block: Block, trace: Trace, words: list[str]) -> Recurrent:
    assert block.sums and block.weights and isinstance(block.layer, recurrence.Recurrent)
    values = trace.values
    count, size = int(values[block.out.extras[0]][0, 0]), len(block.out.units)
    shown = slice(max(count - TOKENS, 0), count)
    at_states = state_gradients(block, trace)[shown]
    with np.errstate(all="ignore"):
        gradients = np.hypot.reduce(np.abs(at_states), axis=1)
    names = block.layer.parts
    columns = np.split(values[block.sums][0, shown], len(names), axis=1)
    parts = {name: part[:, :UNITS].copy() for name, part in zip(names, columns, strict=True)}
    words = or_numbered(words, count)
    return Recurrent(block.weights.name, size, words[shown], shown.start, parts, gradients)


PANE = Pane(content, has(recurrence.Recurrent, Form.SEQUENCE))
