"""The stops of one update, in order: features, forward nodes, backward edges, the update."""

from dataclasses import dataclass
from typing import Literal

from ..models.graph import Edge
from ..models.network import Network


@dataclass(frozen=True)
class Stop:
    phase: Literal["features", "forward", "backward", "update"]
    node: int = -1  # going backward, the one that receives the gradient
    edge: Edge | None = None


def stops(network: Network) -> list[Stop]:
    graph, wiring = network.graph, network.wiring
    return [
        Stop("features", wiring.x),
        *(
            Stop("forward", index)
            for index, node in enumerate(graph.nodes)
            if node.op and index not in wiring.constants
        ),
        *(Stop("backward", edge.input, edge) for edge in graph.edges),
        Stop("update"),
    ]
