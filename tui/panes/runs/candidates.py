"""The models that were tried for a table, the simplest first."""

from collections.abc import Iterable

from rich.style import Style

from ....engine.data.metric_names import spoken
from ....engine.debugger.candidates import Candidates
from ...drawing.lines import Line, Lines, cell, joined, seg
from ...drawing.text import metric
from ..pane import Action, ListPane

FIGURE, REMARK = 11, 11  # columns


class CandidatesPane(ListPane[Candidates | None]):
    KEYS = (("↑↓", "choose"), ("enter", "run it too"))
    GROW = (1.0, 2.0)

    def heading(self, width: int) -> Line:
        notes = (
            [f"judged by {spoken(found.metric)} on {found.basis}"]
            if (found := self.content)
            else []
        )
        return joined(([seg(note, self.palette.dim)] for note in notes), "  ", width)

    def wanted_height(self, width: int) -> int:
        return len(self.content.tried) + 2 if self.content else 2

    def choose(self, index: int) -> Action:
        return [f"candidates {index + 1}"]

    def draw(self, width: int, height: int) -> Lines:
        found, palette = self.content, self.palette
        if not found:
            return self.note("Models are tried when a table is opened with only its target.", width)
        names = found.shown_metrics
        longest = max(len(each.name) for each in found.tried) + 2
        sizes = [max(FIGURE, len(name) + 2) for name in names]
        room = max(min(longest, width - 4 - REMARK - sum(sizes)), 8)
        head = [cell("    model", 4 + room, palette.dim)]
        head += _figures(map(spoken, names), sizes, palette.dim)
        rows = []
        for index, each in enumerate(found.tried):
            kept = index == found.chosen
            style = palette.good if kept else palette.text if each.metrics else palette.dim
            remark = found.remark(index)
            figures = (metric(name, each.metrics[name]) if each.metrics else "" for name in names)
            rows.append(
                [
                    cell(f" {index + 1:>2}", 4, palette.dim),
                    cell(each.name, room, style),
                    *_figures(figures, sizes, style),
                    seg(f"  {remark}", palette.warning if remark == "training" else style),
                ]
            )
        rule = self.note("The first that is not clearly worse than the best is kept.", width)
        rule = rule if len(rows) + len(rule) < height else []
        return self.listed([head], rows, width, height - len(rule)) + rule


def _figures(texts: Iterable[str], sizes: list[int], style: Style) -> Line:
    return [cell(text, size, style, "right") for text, size in zip(texts, sizes, strict=True)]
