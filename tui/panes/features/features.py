"""Named features, each with its weight as a number and as a bar."""

from rich.segment import Segment

from ....engine.views.features.features import Feature, FeaturesContent
from ...drawing.bars import bar, signed_bar
from ...drawing.figures import shared_prefix, sign_style
from ...drawing.lines import Line, Lines, abridged, cell, fit, seg, width_of
from ...drawing.text import number
from ..pane import Action, ListPane

WEIGHT, ROWS, LONGEST_NAME = 9, 7, 60  # columns
SHORTEST_BAR, LONGEST_BAR = 8, 42


class FeaturesPane(ListPane[FeaturesContent]):
    KEYS = (("enter", "who has it"), ("/", "search"))

    def heading(self, width: int) -> Line:
        content, palette = self.content, self.palette
        return [seg(f"{content.total:,} ", palette.text), seg(content.heading, palette.dim)]

    def wanted_height(self, width: int) -> int:
        return max(self.content.most, self.content.total) + 1

    def choose(self, index: int) -> Action:
        return [
            f"filter has {feature.name}" for feature in self.content.features[index : index + 1]
        ]

    def press(self, key: str) -> Action | None:
        return [":features "] if key == "/" else super().press(key)

    def draw(self, width: int, height: int) -> Lines:
        content, palette, features = self.content, self.palette, self.content.features
        if not features:
            return self.listed(self.note("There are none.", width), [], width, height)
        # A column that this model has no figures for gets no room.
        weight = 0 if features[0].weight is None else WEIGHT
        rows = 0 if features[0].rows is None else ROWS
        name = min(width - weight - rows - 1, LONGEST_NAME)
        prefix = self._shared_prefix(name - SHORTEST_BAR * bool(weight))
        longest = max(width_of(feature.name.removeprefix(prefix)) for feature in features)
        needed = min(max(longest, len(prefix) + 1, len("name")) + 1, LONGEST_NAME)
        bars = min(width - weight - rows - 1 - needed, LONGEST_BAR) if weight else 0
        bars = bars if bars >= SHORTEST_BAR else 0
        name = min(name, width - weight - rows - 1 - bars)
        largest = max(abs(feature.weight or 0) for feature in features) or 1
        lines = [
            [
                cell(f" {prefix}…" if prefix else " name", name, palette.dim),
                cell("weight" if content.signed else "strength", weight, palette.dim, "right"),
                cell("", bars),
                cell("rows", rows, palette.dim, "right"),
            ]
        ]
        for index in self.in_sight(1, len(features), height):
            feature = features[index]
            line = [
                cell(
                    f" {abridged(feature.name.removeprefix(prefix), name - 1)}", name, palette.text
                ),
                self._weight(feature, weight),
                *self._bar((feature.weight or 0) / largest, bars),
                cell(f"{feature.rows or 0:,}", rows, palette.dim, "right"),
            ]
            lines.append(self.marked(line, index, width))
        return lines

    def _shared_prefix(self, width: int) -> str:
        """The prefix to move into the heading, if the names would not fit with it."""
        names = [feature.name for feature in self.content.features]
        return shared_prefix(names) if max(map(len, names)) >= width else ""

    def _bar(self, share: float, width: int) -> Line:
        if not width:
            return []
        if self.content.signed:
            return fit([Segment(" "), *signed_bar(share, width - 1, self.palette)], width)
        return [Segment(" "), bar(share, width - 1, self.palette.accent)]

    def _weight(self, feature: Feature, width: int) -> Segment:
        weight, signed = feature.weight or 0, self.content.signed
        style = sign_style(weight, self.palette) if signed else self.palette.text
        return cell(number(weight, sign=signed), width, style, "right")
