"""One update as `step` walks it: the features, each node, each edge back, and the new weights."""

from dataclasses import dataclass
from typing import Literal

from ....autograd import Node
from ....models.edges import Edge
from ....models.tracer import Tracer
from .shown_graph import shown_graph


@dataclass(frozen=True)
class Substep:
    phase: Literal["features", "forward", "backward", "update"]
    node: Node | None = None  # going backward, the one that receives the gradient
    edge: Edge | None = None


def substeps(tracer: Tracer) -> list[Substep]:
    shown = shown_graph(tracer)
    return [
        Substep("features", tracer.x),
        *(Substep("forward", node) for node in shown.graph.nodes if node.op),
        *(Substep("backward", edge.input, edge) for edge in shown.edges),
        Substep("update"),
    ]
