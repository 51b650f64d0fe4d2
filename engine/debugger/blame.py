"""Which examples made a weight? The run is replayed, and each one's pushes are added up."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..models.network import Network, Trace
from ..models.weights import Weight
from .timeline import Timeline
from .work import Work, part


@dataclass(frozen=True)
class Blame:
    """Under plain SGD: end − start = pushes.sum() + penalty + edits."""

    weight: Weight
    step: int
    start: float
    end: float
    exact: bool  # if not, a push is the example's summed gradient, negated, and nothing adds up
    pushes: Array  # for each row of the table
    hardest: Array  # for each row, the step from which it pushed hardest
    penalty: float
    edits: float
    curve: tuple[list[int], list[float]]  # steps, and the weight's values there


def blame(timeline: Timeline, network: Network, weight: Weight) -> Work[Blame]:
    """From step 0 to the cursor."""
    stop, place, count = timeline.step, weight.place, len(network.dataset.truth)
    exact = network.train.optimizer == "sgd"
    pushes, peaks, hardest = np.zeros(count), np.zeros(count), np.zeros(count, np.intp)
    state = yield from timeline.state_at(0)
    start, stride = float(state.weights[place]), max(1, stop // 400)
    steps: list[int] = []
    values: list[float] = []
    penalty = 0.0

    @np.errstate(all="ignore")  # an overflow in these sums is not the run's
    def watch(trace: Trace) -> None:
        nonlocal penalty
        step, value, train = state.step, float(state.weights[place]), timeline.train_at(state.step)
        if step % stride == 0:
            steps.append(step)
            values.append(value)
        rate = train.rate_at(step, network.batches.per_epoch) if exact else 1.0
        shares, moved = gradient_by_row(network, trace, weight), 0.0
        if shares is not None:
            push = shares * -rate
            if exact and train.clip:
                push *= min(1, train.clip / max(np.linalg.norm(network.gradient(trace)), 1e-300))
            rows, sizes, moved = trace.rows, np.abs(push), push.sum()
            pushes[rows] += push
            harder = sizes > peaks[rows]
            if harder.any():
                peaks[rows[harder]], hardest[rows[harder]] = sizes[harder], step
        if exact and not weight.is_bias:
            decay, pull = -rate * train.l2 * value, rate * train.l1
            penalty += decay - min(max(value + moved + decay, -pull), pull)

    edits = 0.0
    for pause in sorted({e.step for e in timeline.edits if 0 < e.step <= stop} | {stop}):
        # An update and an edit can land on the same step, so the last update is made apart.
        done, total = state.step, max(stop, 1)
        yield from part(
            timeline.walk(state, pause - 1, watch), done / total, (pause - done) / total
        )
        if state.step < pause:
            unedited = state.copy()
            network.advance(unedited, pause, timeline.train_at(state.step))
            yield from part(timeline.walk(state, pause, watch), pause / total, 0)
            edits += float(state.weights[place] - unedited.weights[place])
    end = float(state.weights[place])
    curve = ([*steps, stop], [*values, end])
    return Blame(weight, stop, start, end, exact, pushes, hardest, float(penalty), edits, curve)


def gradient_by_row(network: Network, trace: Trace, weight: Weight) -> Array | None:
    """Each example's part of the batch's gradient for one weight; None if none uses it."""
    row, unit = weight.cell
    if trace.used is not None and weight.node == network.wiring.layers[0].node:
        found = np.flatnonzero(trace.used == row)
        if not len(found):
            return None
        row = found[0]
    if len(trace.rows) == 1:
        return trace.gradients[weight.node][row, unit : unit + 1]
    edge = next(edge for edge in network.graph.edges if edge.input == weight.node)
    node, g = network.graph.nodes[edge.node], trace.gradients[edge.node]
    assert node.op and edge.rule.by_row
    operands = [trace.values[index] for index in (edge.node, *node.inputs)]
    if node.op.prepare:
        g = node.op.prepare(g, *operands)
    # A weight may be used at several places in one example.
    return edge.rule.by_row(row, unit, g, *operands).reshape(len(trace.rows), -1).sum(axis=1)
