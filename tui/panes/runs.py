"""Every run, to compare with or return to."""

from ...engine.debugger.views.runs import RunsView
from ..text import metric
from ..widgets.lines import Line, Lines, cell, seg
from ..widgets.pane import Action, ListPane


class Widget(ListPane[RunsView]):
    KEYS = (("↑↓", "compare with"), ("enter", "return to it"), ("m", "new settings"))
    GROW = (1.0, 0.8)

    def heading(self, width: int) -> Line:
        return [seg("▶ is in use", self.palette.dim)]

    def wanted_height(self, width: int) -> int:
        return len(self.view.runs) + 1

    def arrive(self, index: int) -> Action:
        return [f"compare {index + 1}"]

    def choose(self, index: int) -> Action:
        return [f"run {index + 1}"]

    def draw(self, width: int, height: int) -> Lines:
        view, palette, self.cursor = self.view, self.palette, self.view.compared
        wanted = [
            ("train", "loss"),
            ("train", view.headline),
            ("validation", "loss"),
            ("validation", view.headline),
        ]
        columns = [
            (s, m)
            for s, m in dict.fromkeys(wanted)
            if any(m in run.metrics.get(s, ()) for run in view.runs)
        ]
        columns = (
            columns[-max((width - 40) // 10, 1) :]
            if width >= 100
            else [c for c in columns if c != ("validation", "loss")][-max((width - 40) // 10, 1) :]
        )
        note = min(
            width - 15 - 11 * len(columns), max(24, *(len(run.note) + 2 for run in view.runs))
        )
        names = [
            f"{split[: 5 if split == 'train' else 3]} {name[: 4 if name != 'accuracy' else 3]}"
            for split, name in columns
        ]
        head = [
            cell("   run", 6 + note, palette.dim),
            seg(f"{'step':>8}" + "".join(f"{name:>11}" for name in names), palette.dim),
        ]
        rows = [
            [
                seg("▶" if place == view.current else " ", palette.key),
                cell(f"{palette.marker(place + 1)}{place + 1:>2}", 5, palette.series(place + 1)),
                cell(run.note, note, palette.text),
                seg(
                    f"{run.step:>8}"
                    + "".join(
                        f"{metric(m, run.metrics.get(s, {}).get(m)):>11}" for s, m in columns
                    ),
                    palette.text,
                ),
            ]
            for place, run in enumerate(view.runs)
        ]
        return self.listed([head], rows, width, height)
