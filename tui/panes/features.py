"""Named features, strongest first."""

from ...engine.debugger.views.features import FeaturesView
from ..text import number
from ..widgets.lines import Line, Lines, cell, seg
from ..widgets.pane import Action, ListPane


class Widget(ListPane[FeaturesView]):
    KEYS = (("enter", "who has it"), ("/", "search"))

    def heading(self, width: int) -> Line:
        return [
            seg(f"{self.view.total:,} ", self.palette.text),
            seg(self.view.heading, self.palette.dim),
        ]

    def choose(self, index: int) -> Action:
        return [f"filter has {self.view.features[index].name}"]

    def press(self, key: str) -> Action | None:
        return [":features "] if key == "/" else super().press(key)

    def draw(self, width: int, height: int) -> Lines:
        view, palette, name = self.view, self.palette, min(width - 17, 48)
        rows = []
        for feature in view.features:
            weight = feature.weight
            style = (
                palette.text
                if not (view.signed and weight)
                else palette.positive
                if weight > 0
                else palette.negative
            )
            rows.append([
                cell(f" {feature.name}", name, palette.text),
                cell("" if weight is None else number(weight, 6, view.signed), 9, style, "right"),
                cell("" if feature.rows is None else f"{feature.rows:,}", 7, palette.dim, "right"),
            ])  # fmt: skip
        head = [
            cell(" name", name, palette.dim),
            seg(f"{'weight' if view.signed else 'strength':>9}{'rows':>7}", palette.dim),
        ]
        return self.listed(
            [head] if rows else [[seg(" There are none.", palette.dim)]], rows, width, height
        )
