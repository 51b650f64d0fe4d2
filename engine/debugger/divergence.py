"""Says where and why the numbers overflowed."""

from dataclasses import dataclass

import numpy as np

from ..models.learner import Learner, State
from ..models.network import Network
from ..models.settings import Train


@dataclass(frozen=True)
class Divergence:
    step: int  # the last step whose weights are all finite
    message: str


def diagnose(learner: Learner, state: State, train: Train) -> Divergence:
    """`state` is the one whose update failed."""
    tensor = "the weights"
    if isinstance(learner, Network):
        trace, graph = learner.trace(state), learner.graph
        forward = [(n.name, v) for n, v in zip(graph.nodes, trace.values, strict=True) if n.op]
        backward = [
            (f"the gradient of {graph.nodes[edge.input].name}", trace.gradients[edge.input])
            for edge in graph.edges
        ]
        tensor = next((name for name, x in forward + backward if not np.isfinite(x).all()), tensor)
    where = f"Diverged after step {state.step}: the next update overflows in {tensor}."
    return Divergence(state.step, f"{where} {likely_cause(train)}")


def likely_cause(train: Train) -> str:
    """Why the weights grow without bound, and what to do."""
    # The penalty multiplies each weight by 1 − rate × l2, whose size must stay below 1.
    if train.rate * train.l2 >= 2:
        return (
            f"The rate times train.l2 is {train.rate * train.l2:g}, so the penalty overshoots 0 "
            "by more each time. Keep that product below 1."
        )
    return (
        f"The rate, {train.rate:g}, is probably too high, so that each update overshoots by "
        f"more than the last. Try train.rate {train.rate / 10:g}."
    )
