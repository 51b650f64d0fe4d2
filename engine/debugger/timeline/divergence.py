"""Says where and why the numbers stopped being finite."""

from dataclasses import dataclass

import numpy as np

from ...models.learner import Learner
from ...models.settings import Train
from ...models.state import State

MODEST = 1e3  # an op that fails on inputs below this size was not given runaway weights


@dataclass(frozen=True)
class Divergence:
    step: int  # the last step whose weights are all finite
    message: str


def diagnose(learner: Learner, state: State, train: Train) -> Divergence:
    """`state` is the one whose update failed."""
    start, tensor = f"Diverged after step {state.step}", "the weights"
    if tracer := learner.tracer:
        trace = tracer.trace(state.weights, state.step)
        forward = [(node, node.name, trace.values[node]) for node in tracer.graph.nodes if node.op]
        backward = [
            (edge.node, f"the gradient of {edge.input.name}", trace.gradients[edge.input])
            for edge in tracer.edges
        ]
        failed = (each for each in forward + backward if not np.isfinite(each[2]).all())
        node, tensor, _ = next(failed, (None, tensor, None))
        given = [trace.values[source] for source in node.inputs] if node and not tracer.x else []
        if given and all(np.abs(value).max() < MODEST for value in given):
            return Divergence(
                state.step,
                f"{start}: {tensor} has no finite value here, as with the log of a negative "
                "number or a division by 0. Start from other inputs, or lower train.rate.",
            )
    cause = likely_cause(train)
    return Divergence(state.step, f"{start}: the next update overflows in {tensor}. {cause}")


def likely_cause(train: Train) -> str:
    """Why the weights grow without bound, and what to do."""
    # The penalty multiplies each weight by 1 − rate × l2, whose size must stay below 1.
    if train.rate * train.l2 >= 2:
        return (
            f"The learning rate times train.l2 is {train.rate * train.l2:g}, so the penalty "
            "overshoots 0 by more each time. Keep that product below 1."
        )
    return (
        f"The learning rate, {train.rate:g}, is probably too high, so that each update overshoots "
        f"by more than the last. Try train.rate {train.rate / 10:g}."
    )
