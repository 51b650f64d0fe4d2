"""What each text filter finds: the phrases that fire it most, here and in training."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...arrays import Array, Rows
from ...models.graph import Values
from ...models.stages import Stage
from ...models.windows import real_tokens
from ..debugger import Debugger
from ..work import Work
from .inside import has, scored_pass, stages_of, words_of, written_words
from .pane import Pane
from .picking import affordable
from .subject import subject

MOST = 64  # filters of a layer
PHRASES = 8  # for each filter
SEARCH = 60_000  # about how many microseconds to search for; a tenth of that while playing


@dataclass(frozen=True)
class TextFilter:
    name: str
    part: float  # of the selected example's score: its activations × their gradients
    here: str  # the phrase of that example that fires it most; empty if none does
    best: list[str]  # and those of the training rows


@dataclass(frozen=True)
class PhrasesView:
    name: str
    towards: str
    searched: int  # training rows
    filters: list[TextFilter]  # the largest part first


def look(debugger: Debugger) -> Work[PhrasesView]:
    network, dataset = debugger.network, debugger.dataset
    stages = stages_of(network, "sequence", "conv")
    budget = SEARCH / 10 if debugger.display.playing else SEARCH
    rows = affordable(network, len(dataset.truth), budget)
    key = debugger.moment, len(rows)
    peaks = debugger.kept("peaks", key) or debugger.keep(
        "peaks", key, (yield from _search(debugger, stages, rows))
    )
    found, written, filters = scored_pass(debugger), written_words(debugger), []
    for stage, (heights, positions) in zip(stages, peaks, strict=True):
        node, reach = stage.out.node, _Reach.of(network.wiring.stages, stage)
        with np.errstate(all="ignore"):
            parts = np.nan_to_num((found.values[node] * found.gradients[node])[0].sum(axis=0))
        height, position = (each[0] for each in _peaks(stage, found.values))
        for unit in np.argsort(-np.abs(parts), kind="stable")[:MOST].tolist():
            best: dict[str, None] = {}
            for at in np.argsort(-heights[:, unit], kind="stable")[: 5 * PHRASES].tolist():
                if heights[at, unit] > 0 and len(best) < PHRASES:
                    tokens = dataset.inputs.row(int(rows[at]))[0][reach.at(positions[at, unit])]
                    best[" ".join(words_of(dataset, tokens)).replace("<unseen word>", "?")] = None
            here = " ".join(written[reach.at(position[unit])]) if height[unit] > 0 else ""
            filters.append(
                TextFilter(stage.out.units[int(unit)], float(parts[unit]), here, list(best))
            )
    filters.sort(key=lambda each: -abs(each.part))
    return PhrasesView(subject(debugger).name, found.towards, len(rows), filters)


@dataclass(frozen=True)
class _Reach:
    """The tokens that a position of some layer sees, through the windows of all those below."""

    first: int
    stride: int
    size: int

    @classmethod
    def of(cls, stages: Sequence[Stage], top: Stage) -> "_Reach":
        first, stride, size = 0, 1, 1
        for window in filter(None, (stage.window for stage in stages[: stages.index(top) + 1])):
            first, size = first - window.padding * stride, size + (window.size - 1) * stride
            stride *= window.stride
        return cls(first, stride, size)

    def at(self, position: int) -> slice:
        start = self.first + int(position) * self.stride
        return slice(max(start, 0), max(start + self.size, 0))


def _peaks(stage: Stage, values: Values) -> tuple[Array, Array]:
    """(rows, filters): each filter's highest activation in each row, and its position."""
    maps = values[stage.out.node]
    real = real_tokens(maps, values[stage.out.extras[0]])
    maps = np.where(real[:, :, None], maps, -np.inf)
    return maps.max(axis=1), maps.argmax(axis=1)


def _search(debugger: Debugger, stages: list[Stage], rows: Rows) -> Work[list[Array]]:
    """For each layer, `_peaks` of all these rows."""
    network, inputs = debugger.network, debugger.dataset.inputs
    peaks = [np.empty((2, len(rows), len(stage.out.units))) for stage in stages]
    blocks = network.costs.blocks(inputs, rows)
    for done, block in enumerate(blocks):
        values = network.look(debugger.state, inputs, rows[block])
        for stage, found in zip(stages, peaks, strict=True):
            found[:, block] = _peaks(stage, values)
        yield done / len(blocks)
    return peaks


PANE = Pane(look, has("sequence", "conv"))
