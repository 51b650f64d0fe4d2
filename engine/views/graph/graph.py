"""One example's way through the graph, with each value, local derivative and gradient."""

from collections.abc import Generator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...debugger.debugger import Debugger
from ...debugger.explain.stepping.numerals import Numerals
from ...debugger.explain.stepping.shown_graph import shown_graph
from ...debugger.explain.stepping.substeps import Substep, substeps
from ...debugger.work import as_work, finish
from ...layers.signal import Form
from ...models.tracer import Trace
from ..pane import Pane, has_graph
from .account import Account
from .backward import of_backward
from .diagram import Diagram, diagram, is_small
from .forward import of_features, of_forward
from .progress import Progress
from .reader import Reader
from .rows import Row, rows
from .update import PIECE, of_update


class Among(NamedTuple):
    """One of several, as in "token 3 of 12"."""

    position: int  # counted from 0
    total: int


@dataclass(frozen=True)
class GraphContent:
    rows: list[Row]
    diagram: Diagram | None  # if the graph is small enough to draw
    wants_table: bool
    numerals: Numerals
    parameters: int
    has_encoder: bool
    example: int | None  # counted from 1; a [graph] has none
    in_batch: Among
    unit: Among
    token: Among | None  # for a sequence
    word: str  # the word at that token
    head: Among | None  # inside attention
    axes: str  # what those of the substep's node count
    phase: str  # empty until the user steps into the update
    progress: Among  # which substep of the phase this is
    node: int | None
    focus: int | None  # the index of that node's value that the account spells out
    source: int | None  # going backward, the node that the gradient comes from
    account: Account


def content(debugger: Debugger) -> Generator[float | GraphContent, None, GraphContent]:
    with np.errstate(all="ignore"):
        shown = _of_example(debugger)
    if shown.phase != "update":
        return shown
    # The whole batch takes a while, so the graph goes first.
    if debugger.learner.step_cost > PIECE:
        yield replace(shown, account=Account(remark="Working out the whole batch's update…"))
    return replace(shown, account=(yield from of_update(debugger)))


def _of_example(debugger: Debugger) -> GraphContent:
    tracer, state, display = debugger.tracer, debugger.state, debugger.display
    batch = debugger.learner.batches.after(state.step)
    # If the selected example is not in the batch, argmax gives 0, and the batch's first is shown.
    index = int(np.argmax(batch == debugger.example))
    row = int(batch[index])
    every = substeps(tracer)
    substep = every[debugger.substep - 1] if debugger.substep else None
    phase = [other for other in every if substep and other.phase == substep.phase]
    forward = substep is not None and substep.phase in ("features", "forward")
    trace = _trace(debugger, index)
    reader = Reader(tracer, trace, display, forward)
    if substep and substep.node:
        reader.follow(substep.node, substep.edge)
    progress = Progress(reader, every, debugger.substep)
    node, words = substep.node if substep else None, reader.words
    # The arrow keys walk along the last axis, which in attention's scores is the token looked at.
    axis = 0 if reader.is_expression else 1  # The inputs of a [graph] are columns.
    units = max(layer.shape[axis] for layer in tracer.parameters.layers)
    if node and (
        reader.form(node) is not Form.VECTOR and node is not reader.loss and node is not tracer.x
    ):
        units = trace.values[node].shape[-1]
    return GraphContent(
        rows=rows(reader, progress),
        diagram=diagram(reader, progress) if is_small(reader) else None,
        wants_table=display.table,
        numerals=reader.numerals,
        parameters=tracer.parameters.size,
        has_encoder=bool(debugger.learner.model.encoder),
        example=None if reader.is_expression else row + 1,
        in_batch=Among(index, len(batch)),
        unit=Among(reader.unit % units, units),
        token=Among(reader.token, len(words)) if words else None,
        word=words[reader.token] if words else "",
        head=Among(reader.head(node), reader.attention[node].heads)
        if node in reader.attention
        else None,
        axes=reader.axes(node) if node else "",
        phase=substep.phase if substep else "",
        progress=Among(phase.index(substep) if substep else 0, len(phase)),
        node=reader.number.get(substep.node) if substep and substep.node else None,
        focus=progress.focus,
        source=reader.number[substep.edge.node] if substep and substep.edge else None,
        account=_account(debugger, reader, substep, row) if substep else Account(),
    )


def _trace(debugger: Debugger, index: int) -> Trace:
    """The pass of one row of the batch. It is the same at every substep, so it is kept."""
    tracer, state, key = debugger.tracer, debugger.state, (debugger.moment, index)
    if known := debugger.kept("graph", key):
        return known
    # A nudge is lost in the rounding of float32, so this pass is always made in float64.
    trace = tracer.trace(state.weights.astype(float), state.step, index)
    return debugger.keep("graph", key, shown_graph(tracer).completed(trace))


def describe_substep(debugger: Debugger) -> str:
    """What the pane says of the substep, as plain text for a caller with no screen."""
    if not debugger.substep:
        return f"step {debugger.state.step}, before the update"
    shown = finish(as_work(PANE.content(debugger)))
    account, (index, total), figure = shown.account, shown.progress, shown.numerals.figure
    heading = f"step {debugger.state.step}, {shown.phase}"
    if total > 1 and shown.node is not None:
        heading += (
            f" {index + 1}/{total}: {shown_graph(debugger.tracer).graph.nodes[shown.node].name}"
        )
    lines = [*account.formulas, *(f"{name} = {figure(value)}" for name, value in account.features)]
    if strip := account.strip:
        for name, cells in [(strip.corner, strip.columns), *strip.rows]:
            lines.append(
                f"{name}: {', '.join(c if isinstance(c, str) else figure(c) for c in cells)}"
            )
    if account.updates:
        updates, figure = account.updates.weights, account.updates.numerals(shown.numerals).figure
        lines += [f"{each.name}: from {figure(each.old)} to {figure(each.new)}" for each in updates]
    return "\n  ".join(filter(None, [heading, *lines, account.remark]))


def describe_graph(debugger: Debugger) -> str:
    """The pane's table as plain text: each node, with what the pass has worked out so far."""
    shown = finish(as_work(PANE.content(debugger)))
    lines, figure = [], shown.numerals.figure
    for row in shown.rows:
        parts = ("value", row.values), ("gradient", row.gradients)
        said = (f"{name} {' '.join(map(figure, numbers))}" for name, numbers in parts if numbers)
        lines.append(f"{row.text.removesuffix('  ?')}: {', '.join(said)}")
    return "\n".join(lines)


def _account(debugger: Debugger, reader: Reader, substep: Substep, row: int) -> Account:
    if substep.phase == "features":
        return of_features(reader, debugger.learner, row)
    if substep.phase == "forward" and substep.node:
        account = of_forward(reader, substep.node)
        # Its remark and its nudge give a local derivative, which the drill is about to ask for.
        return Account(account.formulas) if reader.display.asked else account
    return of_backward(reader, substep.edge) if substep.edge else Account()


PANE = Pane(content, has_graph)
