"""What differs between two runs."""

from itertools import chain, zip_longest

from ...engine.debugger.views.changes import ChangesView
from ...engine.debugger.views.listing import Mention
from ..widgets.figures import verdict
from ..widgets.lines import Line, Lines, seg
from ..widgets.pane import Action, ListPane

ALONE = "Choose another run to compare with, or press `m` and change a setting to start one."


class Widget(ListPane[ChangesView]):
    KEYS = (("↑↓", "move"), ("enter", "why"))

    def heading(self, width: int) -> Line:
        old, new = self.view.runs
        return [] if old == new else [seg(f"from run {old} to run {new}", self.palette.text)]

    def choose(self, index: int) -> Action:
        index -= len(self._summary())
        examples = self._examples()
        return [f"why {examples[index][1].number}"] if 0 <= index < len(examples) else ()

    def draw(self, width: int, height: int) -> Lines:
        view, palette = self.view, self.palette
        if view.runs[0] == view.runs[1]:
            return self.listed(self.note(ALONE, width), [], width, height)
        examples = [
            [
                seg(" "),
                verdict(fixed, palette),
                seg(f" #{example.number} [{example.label}] ", palette.dim),
                seg(example.caption, palette.text),
            ]
            for fixed, example in self._examples()
        ]
        return self.listed([], self._summary() + examples, width, height)

    def _summary(self) -> Lines:
        view, palette = self.view, self.palette
        lines = [
            [
                seg(f" {key} ", palette.dim),
                seg(f"{old} → ", palette.text),
                seg(new, palette.warning),
            ]
            for key, old, new in view.settings
        ] or [[seg(" The settings are the same.", palette.dim)]]
        if view.counts:
            fixed, broken = view.counts
            counts = [
                seg(f"{fixed} fixed", palette.good),
                seg(", "),
                seg(f"{broken} broken", palette.bad),
            ]
            lines.append([seg(f" {view.split}: ", palette.dim), *counts])
        return lines

    def _examples(self) -> list[tuple[bool, Mention]]:
        """The fixed and the broken in turns, so that both kinds are in sight."""
        fixed = ((True, example) for example in self.view.fixed)
        broken = ((False, example) for example in self.view.broken)
        return [entry for entry in chain(*zip_longest(fixed, broken)) if entry]
