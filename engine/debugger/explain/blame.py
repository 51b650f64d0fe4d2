"""Which examples made a weight? The run is replayed, and each one's pushes are added up."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Array
from ...models.parameters import Weight
from ...models.row_gradients import gradient_by_row
from ...models.tracer import Trace, Tracer
from ..timeline.timeline import Timeline
from ..work import Work, part


@dataclass(frozen=True)
class Blame:
    """Under plain SGD: end − start = pushes.sum() + penalty + edits."""

    step: int
    start: float
    end: float
    exact: bool  # If not, a push is minus the example's summed gradient, and they do not add up.
    pushes: Array  # for each row of the table
    hardest: Array  # for each row, the step from which it pushed hardest
    penalty: float
    edits: float
    curve: tuple[list[int], list[float]]  # steps, and the weight's values there


def blame(timeline: Timeline, tracer: Tracer, weight: Weight) -> Work[Blame]:
    """Replay the run from step 0 to the cursor, and watch what each update does to the weight."""
    learner, stop, index = timeline.learner, timeline.step, weight.index
    count, exact = len(learner.dataset.labels), learner.train.optimizer == "sgd"
    pushes, peaks, hardest = np.zeros(count), np.zeros(count), np.zeros(count, np.intp)
    state = yield from timeline.state_at(0)
    start, stride = float(state.weights[index]), max(1, stop // 400)
    steps: list[int] = []
    values: list[float] = []
    penalty = 0.0

    def watch(trace: Trace) -> None:
        nonlocal penalty
        step, value, train = state.step, float(state.weights[index]), timeline.train_at(state.step)
        if step % stride == 0:
            steps.append(step)
            values.append(value)
        rate = train.rate_at(step, learner.batches.per_epoch) if exact else 1.0
        by_row, moved = gradient_by_row(tracer, trace, weight), 0.0
        if by_row is not None:
            push = by_row * -rate
            if exact and train.clip:
                push *= min(1, train.clip / max(np.linalg.norm(tracer.gradient(trace)), 1e-300))
            rows, sizes, moved = trace.rows, np.abs(push), push.sum()
            pushes[rows] += push
            harder = sizes > peaks[rows]
            if harder.any():
                peaks[rows[harder]], hardest[rows[harder]] = sizes[harder], step
        if exact and weight.parameter.penalised:
            # L2 shrinks the weight in proportion. L1 then moves it toward 0, but never past it.
            l2, l1_reach = -rate * train.l2 * value, rate * train.l1
            penalty += l2 - min(max(value + moved + l2, -l1_reach), l1_reach)

    edits = 0.0
    for pause in sorted({e.step for e in timeline.edits if 0 < e.step <= stop} | {stop}):
        # An edit lands on the same step as an update. To tell their effects apart, that update is
        # also made on a copy, without the edit.
        done, total = state.step, max(stop, 1)
        yield from part(
            timeline.walk(state, pause - 1, watch), done / total, (pause - done) / total
        )
        if state.step < pause:
            unedited = state.copy()
            learner.advance(unedited, pause, timeline.train_at(state.step))
            yield from part(timeline.walk(state, pause, watch), pause / total, 0)
            edits += float(state.weights[index] - unedited.weights[index])
    end = float(state.weights[index])
    curve = ([*steps, stop], [*values, end])
    return Blame(stop, start, end, exact, pushes, hardest, float(penalty), edits, curve)
