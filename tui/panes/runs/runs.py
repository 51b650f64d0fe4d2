"""Every run, to compare with or return to."""

import re

from ....engine.views.runs.runs import RunsContent
from ...drawing.lines import Line, Lines, cell, clamp, joined, seg
from ...drawing.text import metric
from ..pane import Action, ListPane

NUMBER, STEP, FIGURE, NOTE = 6, 8, 12, 24  # columns; the note also gets any that are spare
SHORT = {"validation": "val", "accuracy": "acc", "balanced_accuracy": "bal."}
_SECTION = re.compile(r"\b(?:model|train|data)\.(?=\w+ = )")  # left out of a note that is too long
ALONE = "Press `m` and change a setting to start a second run, and compare the two."


class RunsPane(ListPane[RunsContent]):
    KEYS = (("↑↓", "compare with"), ("enter", "return to it"), ("m", "new settings"))
    EDITS = True  # The cursor is the content's, so each move must show before the next.
    GROW = (1.0, 0.8)

    def heading(self, width: int) -> Line:
        notes = ["▶ is in use"]
        if any("loss" not in run.metrics.get("train", ["loss"]) for run in self.content.runs):
            notes.append("in train, no example is its own neighbour")
        return joined(([seg(note, self.palette.dim)] for note in notes), "  ", width)

    def wanted_height(self, width: int) -> int:
        return len(self.content.runs) + 1

    def arrive(self, index: int) -> Action:
        return [f"compare {index + 1}"]

    def choose(self, index: int) -> Action:
        return [f"run {index + 1}"]

    def draw(self, width: int, height: int) -> Lines:
        content, palette, self.cursor = self.content, self.palette, self.content.compared
        columns = self._columns(width)
        steps = max(len("step"), *(len(str(run.step)) for run in content.runs)) + 1
        spare = width - NUMBER - steps - FIGURE * len(columns) - 1
        note = clamp(max(NOTE, *(len(run.note) + 2 for run in content.runs)), 0, spare)

        def figures(step: object, texts: list[str]) -> str:
            return f"{step:>{steps}}" + "".join(f"{text:>{FIGURE}}" for text in texts)

        names = [" ".join(SHORT.get(word, word) for word in column) for column in columns]
        head = [
            cell("   run", NUMBER + note, palette.dim),
            seg(figures("step", names), palette.dim),
        ]
        rows = []
        for number, run in enumerate(content.runs, 1):
            found = [metric(name, run.metrics.get(split, {}).get(name)) for split, name in columns]
            text = run.note if len(run.note) <= note else _SECTION.sub("", run.note)
            rows.append(
                [
                    seg("▶" if number - 1 == content.current else " ", palette.key),
                    cell(
                        f"{palette.marker(number)}{number:>2}", NUMBER - 1, palette.series(number)
                    ),
                    cell(text, note, palette.text),
                    seg(figures(run.step, found), palette.text),
                ]
            )
        hint = self.note(ALONE, width) if len(rows) == 1 else []
        return self.listed([head], rows, width, height) + hint

    def _columns(self, width: int) -> list[tuple[str, str]]:
        """The splits and metrics that fit, and that some run has."""
        runs, headline = self.content.runs, self.content.headline
        by_worth = [
            ("validation", headline),
            ("train", headline),
            ("train", "loss"),
            ("validation", "loss"),
        ]
        known = [
            (split, name)
            for split, name in dict.fromkeys(by_worth)
            if any(name in run.metrics.get(split, ()) for run in runs)
        ]
        fitting = known[: max((width - NUMBER - STEP - NOTE) // FIGURE, 1)]
        return sorted(fitting, key=lambda column: (column[0], column[1] != "loss"))
