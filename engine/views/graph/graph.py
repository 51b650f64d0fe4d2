"""One example's way through the graph: every node's value and gradient, and an account of one."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...debugger.debugger import Debugger
from ...debugger.explain.arithmetic import figure
from ...debugger.explain.substeps import Substep, substeps
from ...layers.signal import Form
from ..pane import Pane, has_graph
from . import accounts
from .accounts import Account
from .reader import Reader
from .rows import Row, rows


class Among(NamedTuple):
    """One of several, as in "token 3 of 12"."""

    position: int  # counted from 0
    total: int


@dataclass(frozen=True)
class GraphContent:
    rows: list[Row]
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
    source: int | None  # going backward, the node that the gradient comes from
    account: Account


def content(debugger: Debugger) -> GraphContent:
    tracer, state, display = debugger.tracer, debugger.state, debugger.display
    batch = debugger.learner.batches.after(state.step)
    # If the selected example is not in the batch, argmax gives 0, and the batch's first is shown.
    index = int(np.argmax(batch == debugger.example))
    row = int(batch[index])
    every = substeps(tracer)
    passed = every[: debugger.substep] if debugger.substep else every
    substep = passed[-1] if debugger.substep else None
    phase = [other for other in every if substep and other.phase == substep.phase]
    forward = substep is not None and substep.phase in ("features", "forward")
    # A nudge is lost in the rounding of float32, so this pass is always made in float64.
    trace = tracer.trace(state.weights.astype(float, copy=False), state.step, index)
    reader = Reader(tracer, trace, display, forward)
    if substep and substep.node:
        with np.errstate(all="ignore"):
            reader.follow(substep.node, substep.edge)
    node, words = substep.node if substep else None, reader.words
    # The arrow keys walk along the last axis, which in attention's scores is the token looked at.
    axis = 0 if reader.is_expression else 1  # The inputs of a [graph] are columns.
    units = max(layer.shape[axis] for layer in tracer.parameters.layers)
    if node and (
        reader.form(node) is not Form.VECTOR and node is not tracer.loss and node is not tracer.x
    ):
        units = trace.values[node].shape[-1]
    with np.errstate(all="ignore"):
        account = _account(debugger, reader, substep, row) if substep else Account()
    return GraphContent(
        rows=rows(reader, passed, every[len(passed) :], substep),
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
        source=reader.number[substep.edge.node] if substep and substep.edge else None,
        account=account,
    )


def describe_substep(debugger: Debugger) -> str:
    """What the pane says of the substep, as plain text for a caller with no screen."""
    if not debugger.substep:
        return f"step {debugger.state.step}, before the update"
    shown = content(debugger)
    account, (index, total) = shown.account, shown.progress
    heading = f"step {debugger.state.step}, {shown.phase}"
    if total > 1 and shown.node is not None:
        heading += f" {index + 1}/{total}: {debugger.tracer.graph.nodes[shown.node].name}"
    lines = [*account.formulas, *(f"{name} = {figure(value)}" for name, value in account.features)]
    if strip := account.strip:
        for name, cells in [(strip.corner, strip.columns), *strip.rows]:
            lines.append(
                f"{name}: {', '.join(c if isinstance(c, str) else figure(c) for c in cells)}"
            )
    if account.updates:
        updates = account.updates.weights
        lines += [f"{each.name}: from {figure(each.old)} to {figure(each.new)}" for each in updates]
    return "\n  ".join(filter(None, [heading, *lines, account.remark]))


def _account(debugger: Debugger, reader: Reader, substep: Substep, row: int) -> Account:
    if substep.phase == "features":
        return accounts.of_features(reader, debugger.learner, row)
    if substep.phase == "forward" and substep.node:
        return accounts.of_forward(reader, substep.node)
    if substep.edge:
        return accounts.of_backward(reader, substep.edge)
    return accounts.of_update(debugger)


PANE = Pane(content, has_graph)
