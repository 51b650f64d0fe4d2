"""Says where the numbers stopped being finite. Why they grew is for the findings to say."""

from dataclasses import dataclass

import numpy as np

from ...models.learner import Learner
from ...models.state import State

MODEST = 1e3  # an op that fails on inputs below this size was not given runaway weights


@dataclass(frozen=True)
class Divergence:
    step: int  # the last step whose weights are all finite
    message: str


def diagnose(learner: Learner, state: State) -> Divergence:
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
    return Divergence(state.step, f"{start}: the next update overflows in {tensor}.")
