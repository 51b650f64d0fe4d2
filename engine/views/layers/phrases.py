"""What each text filter finds: the phrases that fire it most, here and in training."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...arrays import Array, Rows
from ...autograd import Values
from ...debugger.debugger import Debugger
from ...debugger.work import Work
from ...layers.convolution import Conv
from ...layers.layer import Block
from ...layers.signal import Form
from ...layers.windows import real_tokens
from ...models.training.costs import row_groups
from ..pane import Pane
from ..picking import affordable
from ..subject import subject
from .inside import has, subject_trace, token_names, written_words

MOST = 64  # the most filters of one layer that are shown
PHRASES = 8  # how many phrases are shown for each filter
SEARCH = 60_000  # about how many microseconds to search for; a tenth of that while playing


@dataclass(frozen=True)
class TextFilter:
    name: str
    part: float  # its part of the selected example's score: activations × their gradients
    here: str  # the phrase of that example that fires it most; empty if none does
    best: list[str]  # the phrases of the training rows that fire it most


@dataclass(frozen=True)
class PhrasesContent:
    name: str
    towards: str
    searched: int  # how many training rows were searched
    filters: list[TextFilter]  # the largest part first


def content(debugger: Debugger) -> Work[PhrasesContent]:
    tracer, dataset = debugger.tracer, debugger.dataset
    blocks = tracer.blocks_of(Conv, Form.SEQUENCE)
    budget = SEARCH / 10 if debugger.display.playing else SEARCH
    rows = affordable(debugger.learner, len(dataset.labels), budget)
    key = debugger.moment, len(rows)
    peaks = debugger.kept("peaks", key) or debugger.keep(
        "peaks", key, (yield from _search(debugger, blocks, rows))
    )
    found, written, filters = subject_trace(debugger), written_words(debugger), []
    for block, (heights, positions) in zip(blocks, peaks, strict=True):
        node, reach = block.out.node, _Reach.of(tracer.blocks, block)
        with np.errstate(all="ignore"):
            parts = np.nan_to_num((found.values[node] * found.gradients[node])[0].sum(axis=0))
        height, position = (each[0] for each in _peaks(block, found.values))
        for unit in np.argsort(-np.abs(parts), kind="stable")[:MOST].tolist():
            best: dict[str, None] = {}
            for at in np.argsort(-heights[:, unit], kind="stable")[: 5 * PHRASES].tolist():
                if heights[at, unit] > 0 and len(best) < PHRASES:
                    tokens = dataset.inputs.row(int(rows[at]))[0][reach.at(positions[at, unit])]
                    best[" ".join(token_names(dataset, tokens)).replace("<unseen word>", "?")] = (
                        None
                    )
            here = " ".join(written[reach.at(position[unit])]) if height[unit] > 0 else ""
            filters.append(
                TextFilter(block.out.units[int(unit)], float(parts[unit]), here, list(best))
            )
    filters.sort(key=lambda each: -abs(each.part))
    which = subject(debugger)
    towards = debugger.learner.explain(debugger.state, which.inputs, which.row).towards
    return PhrasesContent(which.name, towards, len(rows), filters)


@dataclass(frozen=True)
class _Reach:
    """A layer's receptive field: the tokens that a position sees, through all the windows below."""

    first: int
    stride: int
    size: int

    @classmethod
    def of(cls, blocks: Sequence[Block], top: Block) -> "_Reach":
        first, stride, size = 0, 1, 1
        for window in filter(None, (block.window for block in blocks[: blocks.index(top) + 1])):
            first, size = first - window.padding * stride, size + (window.size - 1) * stride
            stride *= window.stride
        return cls(first, stride, size)

    def at(self, position: int) -> slice:
        start = self.first + int(position) * self.stride
        return slice(max(start, 0), max(start + self.size, 0))


def _peaks(block: Block, values: Values) -> tuple[Array, Array]:
    """(rows, filters): each filter's highest activation in each row, and its position."""
    maps = values[block.out.node]
    real = real_tokens(maps, values[block.out.extras[0]])
    maps = np.where(real[:, :, None], maps, -np.inf)
    return maps.max(axis=1), maps.argmax(axis=1)


def _search(debugger: Debugger, blocks: list[Block], rows: Rows) -> Work[list[Array]]:
    """For each layer, `_peaks` of all these rows."""
    tracer, inputs = debugger.tracer, debugger.dataset.inputs
    peaks = [np.empty((2, len(rows), len(block.out.units))) for block in blocks]
    groups = row_groups(tracer, inputs, rows)
    for done, group in enumerate(groups):
        values = tracer.activations(debugger.state.weights, inputs, rows[group])
        for block, found in zip(blocks, peaks, strict=True):
            found[:, group] = _peaks(block, values)
        yield done / len(groups)
    return peaks


PANE = Pane(content, has(Conv, Form.SEQUENCE))
