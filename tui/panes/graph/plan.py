"""Chooses the form of a diagram's boxes, and how many values they show, to suit the height."""

from collections import Counter
from dataclasses import dataclass

from ....engine.views.graph.diagram import Diagram
from ...drawing.lines import clamp
from .boxes import FLAT_ROWS, Form, extent
from .placement import Column, height_of, place

MOST_ROWS, FEWEST_ROWS = 10, 2  # of a vector's values that are shown
# From roomy to tight: whether given numbers lose their boxes, and the blank rows between boxes,
# which show whose gradient is whose.
SQUEEZES = (False, 1), (False, 0), (True, 1), (True, 0)


@dataclass(frozen=True)
class Plan:
    """Which row everything stands on. That does not depend on the pane's width."""

    columns: list[Column]
    forms: dict[int, Form]
    perched: dict[int, int]  # for a node with a flat box above it, the arrow from that box
    rows: int

    @property
    def height(self) -> int:
        return height_of(self.columns)


def plan_for(diagram: Diagram, height: int) -> Plan | None:
    """The fullest plan that fits, if any does."""
    most = clamp(max(box.count for box in diagram.boxes), 1, MOST_ROWS)
    for rows in range(most, min(most, FEWEST_ROWS) - 1, -1):
        for plain, gap in SQUEEZES[:1] if diagram.is_chain else SQUEEZES:
            if (plan := _plan(diagram, rows, plain, gap)).height <= height:
                return plan
    return None


def _plan(diagram: Diagram, rows: int, plain: bool, gap: int) -> Plan:
    boxes, arrows = {box.node: box for box in diagram.boxes}, dict(enumerate(diagram.arrows))
    forms: dict[int, Form] = {
        node: "plain" if plain and not box.op and box.count == 1 else "upright"
        for node, box in boxes.items()
    }
    perched: dict[int, int] = {}
    if diagram.is_chain:
        uses, fed = Counter(arrow.source for arrow in diagram.arrows), set()
        for number, arrow in enumerate(diagram.arrows):
            is_given = not boxes[arrow.source].op and uses[arrow.source] == 1
            if is_given and arrow.target in fed and arrow.target not in perched:
                perched[arrow.target], forms[arrow.source] = number, "flat"
                del arrows[number]
            fed.add(arrow.target)
    extents = {}
    for node, box in boxes.items():
        if forms[node] != "flat":
            above, below = extent(box, forms[node], rows)
            extents[node] = above + FLAT_ROWS * (node in perched), below
    edges = {number: (arrow.source, arrow.target) for number, arrow in arrows.items()}
    return Plan(place(extents, edges, gap, level=diagram.is_chain), forms, perched, rows)
