"""The input image, and beside it each filter's weights and its feature map."""

from math import ceil
from typing import NamedTuple

import numpy as np

from ....engine.arrays import Array
from ....engine.views.layers.filters import Bank, Filter, FiltersContent
from ...drawing import picture
from ...drawing.fields import enlarge, has_halves
from ...drawing.lines import Line, Lines, beside, clamp, indent, joined, seg
from .inside import InsidePane, feature_map

SIDES = (32, 24, 16, 12)  # the lengths to try for a picture's side, in pixels
CAPTIONS_FROM = 10  # a pane with fewer rows leaves the layers' captions out


class Plan(NamedTuple):
    """How one layer's tiles are laid out."""

    across: int
    down: int
    width: int  # of a tile
    height: int
    gap: int


class FiltersPane(InsidePane[FiltersContent]):
    KEYS = InsidePane.KEYS[:2]

    def heading(self, width: int) -> Line:
        palette = self.palette
        signs = [seg("+", palette.positive), seg("−", palette.negative)]
        key = [*signs, seg(" weights, then map", palette.dim)]
        return joined([[seg(self.content.name, palette.text)], key], "  ", width)

    def draw(self, width: int, height: int) -> Lines:
        content = self.content
        widest = max(width // 5, min(16 if width > 70 else 12, width // 3))
        image = self._sized(
            content.image, min(widest, (height - 1) * (2 if has_halves(self.palette) else 1))
        )
        left = max(image.shape[1], 5)
        room = width - left - 3
        captions = 1 if height >= CAPTIONS_FROM else 0  # lines above each layer's tiles

        def planned(side: int) -> tuple[list[Plan], int]:
            plans = [self._plan(bank, side, room) for bank in content.banks]
            return plans, sum(captions + plan.down * plan.height for plan in plans)

        # The largest pictures that let everything be seen; failing that, small ones that scroll.
        small = min(
            max(8, min(*content.banks[0].filters[0].found.shape, room // 6)), (room - 3) // 4
        )
        side = next((n for n in SIDES if n > small and planned(n)[1] <= height), small)
        plans, total = planned(side)
        lines, top = [], clamp(self._top, 0, total - height)
        for bank, plan in zip(content.banks, plans, strict=True):
            if captions:
                lines.append(self._caption(bank, room))
            for start in range(0, len(bank.filters), plan.across):
                if top - plan.height < len(lines) < top + height:
                    tiles = [self._tile(f, side) for f in bank.filters[start:][: plan.across]]
                    lines += beside(tiles, [plan.width] * len(tiles), plan.gap)
                else:  # out of sight
                    lines += [[]] * plan.height
        given = [[seg("input", self.palette.dim)], *self._shaded(image)]
        body = beside([given, self.scrolled(lines, height)], [left, room], 2)
        return indent(body)

    def _caption(self, bank: Bank, room: int) -> Line:
        first, palette = bank.filters[0], self.palette
        kernel, found = ("×".join(map(str, each.shape)) for each in (first.weights, first.found))
        some = f"{len(bank.filters)} of " if len(bank.filters) < bank.count else ""
        facts = [f"{some}{bank.count} filters {kernel}", f"maps {found}"]
        if first.source:
            facts.append("← its strongest input")
        parts = [[seg(bank.name, palette.title)], *([seg(fact, palette.dim)] for fact in facts)]
        return joined(parts, "  ", room)

    def _tile(self, shown: Filter, side: int) -> Lines:
        palette, (weights, found) = self.palette, self._pictures(shown, side)
        source = f"←{shown.source}" if shown.source else ""
        # The square root lets a faint match be seen beside a strong one.
        pair = picture.signed(palette, weights), self._shaded(np.sign(found) * np.abs(found) ** 0.5)
        label = [seg(shown.name, palette.text), seg(source, palette.dim)]
        return [label, *beside(pair, [weights.shape[1], found.shape[1]], 1)]

    def _shaded(self, values: Array) -> Lines:
        return feature_map(values, values.min() < 0, self.palette)

    def _sized(self, values: Array, side: int) -> Array:
        """Scale a picture to fit `side`. If it shrinks, each patch keeps its strongest value."""
        side, longest = max(side, 1), max(values.shape)
        if longest <= side:
            values = enlarge(values, *(length * (side // longest) for length in values.shape))
        else:
            for axis, length in enumerate(values.shape):
                count = max(1, length * side // longest)
                starts = np.arange(count) * length // count
                low, high = (end.reduceat(values, starts, axis) for end in (np.minimum, np.maximum))
                values = np.where(high >= -low, high, low)
        if not has_halves(self.palette):
            return values.repeat(2, axis=0)
        return np.vstack((values, np.zeros((len(values) % 2, values.shape[1]))))

    def _pictures(self, shown: Filter, side: int) -> tuple[Array, Array]:
        found = self._sized(shown.found, side)
        smaller = max(found.shape[1] * 3 // 4, len(shown.weights))
        return self._sized(shown.weights, min(side, smaller)), found

    def _plan(self, bank: Bank, side: int, room: int) -> Plan:
        last = bank.filters[-1]
        weights, found = self._pictures(last, side)
        width = max(weights.shape[1] + 1 + found.shape[1], len(last.name + last.source) + 2)
        gap = 1 if room < 30 else 2
        across = max(1, (room + gap) // (width + gap))
        height = 1 + max(len(weights), len(found)) // 2
        return Plan(across, ceil(len(bank.filters) / across), width, height, gap)
