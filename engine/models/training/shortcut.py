"""A graph's two passes written out as one function, with a line for each op and each rule.

In a small network, a third of an update goes on walking the graph and looking up its values. The
walk is the same every time, so it is made once. The function calls the same ops in the same order
as `Graph.evaluate` and `Graph.backward`, and gives the same bits.
"""

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import Any

from ...arrays import Array
from ...autograd import Graph, Node, Values
from ...autograd.graph import unbroadcast
from ..edges import edges_of

# From the leaves' values and the output's gradient, to one node's value and the wanted gradients.
Shortcut = Callable[[Values, Array], tuple[Array, Values]]


def shortcut(graph: Graph, given: Sequence[Node], kept: Node, wanted: Sequence[Node]) -> Shortcut:
    """The `given` nodes are not worked out: their values come with the leaves'.

    In the function's text, v3 is the value of node 3 and g3 its gradient. No user's text is in it.
    """
    number = {node: n for n, node in enumerate(graph.nodes)}
    names: dict[str, Any] = {"unbroadcast": unbroadcast}

    def name(thing: object) -> str:
        names[key := f"_{len(names)}"] = thing
        return key

    def values(nodes: Sequence[Node]) -> str:
        return ", ".join(f"v{number[node]}" for node in nodes)

    lines = []
    for node, n in number.items():
        if node.op and node not in given:
            lines.append(f"v{n} = {name(node.op.forward)}({values(node.inputs)})")
        else:
            lines.append(f"v{n} = leaves[{name(node)}]")

    reached = {graph.output}
    for node, edges in groupby(edges_of(graph), lambda edge: edge.node):
        n = number[node]
        operands = f"g{n}, v{n}, {values(node.inputs)}"
        if node.op and node.op.prepare:
            lines.append(f"g{n} = {name(node.op.prepare)}({operands})")
        for edge in edges:
            source = number[edge.input]
            lines += [
                f"part = {name(edge.op.backward[edge.position])}({operands})",
                f"if part.shape != v{source}.shape:",
                f"    part = unbroadcast(part, v{source}.shape, {name(edge.op)})",
                f"g{source} = g{source} + part" if edge.input in reached else f"g{source} = part",
            ]
            reached.add(edge.input)
        lines.append(f"del g{n}")  # Its memory is then used again while it is still in the cache.

    gradients = ", ".join(f"{name(node)}: g{number[node]}" for node in wanted)
    lines.append(f"return {values([kept])}, {{{gradients}}}")
    head = f"def both_passes(leaves, g{number[graph.output]}):"
    exec(compile("\n    ".join([head, *lines]), "<both passes>", "exec"), names)
    return names["both_passes"]
