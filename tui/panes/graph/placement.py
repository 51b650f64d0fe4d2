"""Where the nodes of a graph stand, from left to right, and how its edges run between them.

Each node gets a column to the right of its inputs. An edge that skips columns gets a waypoint in
each, so every link joins two neighbouring columns. In the gap between those, a link leaves its
source on a track of its own, where its label goes, and then turns along its target's bus:

    source ─┬─ label ─╮
            ╰─ label ─┴─▶ target
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from itertools import accumulate, pairwise
from statistics import fmean


@dataclass(eq=False)
class Vertex:
    """A node or a waypoint. Its links meet it on `row`, and it takes rows above and below that."""

    node: int | None
    above: int = 0
    below: int = 0
    row: int = 0
    ins: list[Link] = field(default_factory=list)
    outs: list[Link] = field(default_factory=list)
    bus: int | None = None  # the column, among its gap's buses, in which its links turn


@dataclass(eq=False)
class Link:
    edge: int  # its position in the list of edges
    source: Vertex
    target: Vertex
    offset: int = 0

    @property
    def track(self) -> int:
        return self.source.row + self.offset


Column = list[Vertex]


def place(
    extents: Mapping[int, tuple[int, int]],
    edges: Mapping[int, tuple[int, int]],
    gap: int,
    level: bool,
) -> list[Column]:
    """`extents` has each node's rows above and below. Nodes come after their inputs.

    `gap` rows are left between two nodes of a column. With `level`, the longest chain runs straight
    along the top, and all else hangs beneath it.
    """
    columns = _columns(extents, edges)
    for vertex in (vertex for column in columns for vertex in column):
        offsets = _offsets(len(vertex.outs), level)
        vertex.above, vertex.below = max(vertex.above, -offsets[0]), max(vertex.below, offsets[-1])
    if level:
        _level(columns, gap)
    else:
        _balance(columns, gap)
    for before, column in pairwise(columns):
        for vertex in before:
            vertex.outs.sort(key=lambda link: link.target.row)
            for link, offset in zip(vertex.outs, _offsets(len(vertex.outs), level), strict=False):
                link.offset = offset
        while not _lay_buses(column):
            for vertex in column:
                vertex.row += 1
    return columns


def height_of(columns: Iterable[Column]) -> int:
    return max(column[-1].row + column[-1].below + 1 for column in columns)


def _columns(
    extents: Mapping[int, tuple[int, int]], edges: Mapping[int, tuple[int, int]]
) -> list[Column]:
    depths = dict.fromkeys(extents, 0)
    for source, target in sorted(edges.values(), key=lambda edge: edge[1]):
        depths[target] = max(depths[target], depths[source] + 1)
    *others, last = extents
    depths[last] = max(depths[node] for node in others) + 1  # The loss has a column to itself.
    for node in reversed(others):  # A node stands as near to its first use as it can.
        uses = [depths[target] - 1 for source, target in edges.values() if source == node]
        depths[node] = min(uses, default=depths[node])

    vertices = {node: Vertex(node, *extent) for node, extent in extents.items()}
    found = {vertices[node]: depth for node, depth in depths.items()}
    for edge, (source, target) in edges.items():
        between = {Vertex(None): depth for depth in range(depths[source] + 1, depths[target])}
        found |= between
        for start, end in pairwise([vertices[source], *between, vertices[target]]):
            start.outs.append(link := Link(edge, start, end))
            end.ins.append(link)

    # Taken depth first from the loss, the branches of a tree never cross.
    order: dict[Vertex, None] = {}
    waiting = list(vertices.values())
    while waiting:
        if (vertex := waiting.pop()) not in order:
            order[vertex] = None
            waiting += (link.source for link in reversed(vertex.ins))
    every = (
        [vertex for vertex in order if found[vertex] == depth] for depth in range(depths[last] + 1)
    )
    return [column for column in every if column]


def _offsets(count: int, level: bool) -> Sequence[int]:
    """The tracks of a vertex's links, counted from its own row."""
    if count < 2:
        return [0]
    if level:
        return range(count)
    return [-1, 1] if count == 2 else range(-1, count - 1)


def _level(columns: list[Column], gap: int) -> None:
    top = max(vertex.above for column in columns for vertex in column)
    for column in columns:
        column.sort(key=lambda vertex: (vertex.node is None, not vertex.ins))
        for vertex, row in zip(column, _packed(column, gap), strict=True):
            vertex.row = row + top - column[0].above


def _balance(columns: list[Column], gap: int) -> None:
    """Sweep to and fro, moving each vertex toward the middle of those that it is linked to."""
    for column in columns:
        for vertex, row in zip(column, _packed(column, gap), strict=True):
            vertex.row = row
    height = height_of(columns)
    for forward in (True, False, True):
        for column in columns if forward else columns[::-1]:
            wanted = {}
            for vertex in column:
                ends = [link.source for link in vertex.ins] if forward else []
                ends = ends or [link.target for link in vertex.outs if not forward]
                wanted[vertex] = fmean(end.row for end in ends or [vertex])
            column.sort(key=wanted.__getitem__)
            _settle(column, [wanted[vertex] for vertex in column], height, gap)


def _packed(column: Column, gap: int) -> list[int]:
    """Each vertex's row, if they stood at the top, as close together as they may."""
    steps = (
        upper.below + 1 + lower.above + gap * (None not in (upper.node, lower.node))
        for upper, lower in pairwise(column)
    )
    return list(accumulate(steps, initial=column[0].above))


def _settle(column: Column, wanted: list[float], height: int, gap: int) -> None:
    """Vertices that would overlap move as one group, by the mean of what each of them wants."""
    packed, groups = _packed(column, gap), []
    for row, wish in zip(packed, wanted, strict=True):
        groups.append([wish - row])
        while len(groups) > 1 and fmean(groups[-2]) > fmean(groups[-1]):
            groups[-2:] = [groups[-2] + groups[-1]]
    spare = max(height - packed[-1] - column[-1].below - 1, 0)
    shifts = (min(max(round(fmean(group)), 0), spare) for group in groups for _ in group)
    for vertex, row, shift in zip(column, packed, shifts, strict=True):
        vertex.row = row + shift


def _lay_buses(column: Column) -> bool:
    """Give a bus to each vertex whose links must turn. False if two links would share a row."""
    spans = {vertex: [vertex.row, *(link.track for link in vertex.ins)] for vertex in column}
    turning = [vertex for vertex in column if len(set(spans[vertex])) > 1]
    # A track on another vertex's row must turn off before that vertex's own links arrive there.
    earlier = {
        vertex: [other for other in turning if other is not vertex and vertex.row in spans[other]]
        for vertex in turning
    }
    try:
        order = list(TopologicalSorter(earlier).static_order())
    except CycleError:
        return False
    buses: dict[Vertex, int] = {}
    for vertex in order:
        low, high = min(spans[vertex]), max(spans[vertex])
        beside = (bus for o, bus in buses.items() if min(spans[o]) <= high and low <= max(spans[o]))
        buses[vertex] = max(beside, default=-1) + 1
    for vertex in column:
        vertex.bus = buses.get(vertex)
    return True
