"""Spreads a diagram across a pane. If it is too wide, some columns are in sight, and the loss."""

from ....engine.debugger.explain.stepping.numerals import Numerals
from ....engine.views.graph.diagram import Arrow, Diagram
from ...drawing.lines import clamp, width_of
from .boxes import Shape, Sizes, steady
from .numbers import EXACT, short
from .plan import Plan

# From roomy to tight. The first with which the whole graph fits is used.
SIZES = (
    Sizes(number=8, formula=24, flat=10, padding=3),
    Sizes(number=8, formula=24, flat=10, padding=1),
    Sizes(number=7, formula=20, flat=4, padding=1),
    Sizes(number=7, formula=20, flat=4, padding=0),
    Sizes(number=6, formula=20, flat=4, padding=0),
    Sizes(number=6, formula=9, flat=4, padding=0),
    Sizes(number=6, formula=9, flat=3, padding=0),
    Sizes(number=6, formula=9, flat=2, padding=0),
    Sizes(number=6, formula=6, flat=4, padding=0),
    Sizes(number=6, formula=6, flat=2, padding=0),
)
SCROLLED = Sizes(number=6, formula=9, flat=3, padding=0)  # if there is none
LONGEST_SYMBOL = 8  # A longer formula for a local derivative is left to the account.
STUB = "┄┄▶"  # stands for the columns that are out of sight


class Spread:
    def __init__(self, diagram: Diagram, plan: Plan, numerals: Numerals, width: int) -> None:
        self.diagram, self.plan, self.columns, self.width = diagram, plan, plan.columns, width
        self._numerals = numerals
        self.count = len(plan.columns) - 1  # how many columns come before the loss
        for sizes in (*SIZES, SCROLLED):
            self._measure(sizes._replace(number=EXACT) if numerals.more_digits else sizes)
            if self.ends[-1] <= width:
                break

    def _measure(self, sizes: Sizes) -> None:
        plan, self.sizes = self.plan, sizes
        self.shapes = {
            box.node: Shape(box, plan.forms[box.node], plan.rows, sizes, self._numerals)
            for box in self.diagram.boxes
        }
        self.widths = [
            max(1 if vertex.node is None else self.shapes[vertex.node].width for vertex in column)
            for column in self.columns
        ]
        self.lefts: list[int] = []
        self.starts: list[int] = []  # These two take in the flat boxes, which jut out.
        self.ends: list[int] = []
        left = taken = 0
        for index, (column, width) in enumerate(zip(self.columns, self.widths, strict=True)):
            start, end = left, left + width
            for vertex in column:
                if vertex.node is not None:
                    self.shapes[vertex.node].width = width
            if (node := column[0].node) in plan.perched and node is not None:
                arrow = self.diagram.arrows[plan.perched[node]]
                label = max(self._label_width(arrow, by_row=False), 1)
                # The arrow comes down at the box's left; or, if that is taken, at its right.
                drop = left + 1
                if drop - label < taken:
                    left = max(left, taken + label + 2 - width)
                    drop = left + width - 2
                self.shapes[node].entry = drop - left
                taken = drop - 1 + self.shapes[arrow.source].width
                start, end = min(left, drop - label), max(left + width, taken)
            self.lefts.append(left)
            self.starts.append(start)
            self.ends.append(max([end, *self.ends[-1:]]))
            left += width + (self._gap(index) if index < self.count else 0)

    def _gap(self, index: int) -> int:
        """An arrowhead at each end, the labels, and a column for each bus."""
        links = [link for vertex in self.columns[index] for link in vertex.outs]
        labels = (
            self._label_width(self.diagram.arrows[link.edge], len(link.source.outs) == 1)
            for link in links
            if link.source.node is not None
        )
        turns = self.splits(index) + self.buses(index + 1)
        return 2 + max(labels, default=0) + 2 * self.sizes.padding + turns

    def splits(self, index: int) -> bool:
        return any(len(vertex.outs) > 1 for vertex in self.columns[index])

    def buses(self, index: int) -> int:
        return max((s.bus + 1 for s in self.columns[index] if s.bus is not None), default=0)

    def labels(self, arrow: Arrow, by_row: bool) -> list[str]:
        """The local derivative of each value in sight, or else one label for them all."""
        shape = self.shapes[arrow.source]
        size, numerals = self.sizes.number, self._numerals
        slopes = [f"×{short(slope, size, numerals)}" for slope in arrow.slopes[shape.window]]
        if slopes and (by_row or len(set(arrow.slopes)) == 1):
            return slopes if by_row else slopes[:1]
        return [f"× {arrow.symbol}"] if 0 < width_of(arrow.symbol) <= LONGEST_SYMBOL else []

    def _label_width(self, arrow: Arrow, by_row: bool) -> int:
        labels = self.labels(arrow, by_row)
        longest = max(map(width_of, labels), default=0)
        if arrow.slopes and by_row:
            return 1 + steady(longest - 1, self.sizes.number)
        return longest

    @property
    def fits(self) -> bool:
        """Whether the whole fits; or else any one column, with the loss."""
        spans = [end - start for start, end in zip(self.starts, self.ends, strict=True)]
        least = max(spans[:-1]) + 2 * len(STUB) + spans[-1]
        before_loss = self.ends[-1] - self.starts[-2] + len(STUB)
        return min(self.ends[-1] - self.starts[0], max(least, before_loss)) <= self.width

    def last_from(self, first: int) -> int:
        """The last column before the loss that is in sight, if this is the first."""
        start = self.starts[first] - len(STUB) * bool(first)
        if self.ends[-1] - start <= self.width:
            return self.count - 1
        room = self.width - len(STUB) - (self.ends[-1] - self.starts[-1])
        ends = range(first, self.count - 1)
        return max((n for n in ends if self.ends[n] - start <= room), default=first)

    def first_for(self, first: int, nodes: list[int | None]) -> int:
        """The column to start from: as near `first` as keeps these nodes in sight."""
        homes = {vertex.node: n for n, column in enumerate(self.columns) for vertex in column}
        for node, number in self.plan.perched.items():
            homes[self.diagram.arrows[number].source] = homes[node]
        for node in nodes:
            if node is not None and node in homes:
                wanted = min(homes[node], self.count - 1)
                first = clamp(first, 0, wanted)
                while self.last_from(first) < wanted:
                    first += 1
        furthest = next(n for n in range(self.count) if self.last_from(n) == self.count - 1)
        return clamp(first, 0, furthest)
