"""What differs between two runs."""

from itertools import chain, zip_longest

from ....engine.views.mentions import Mention
from ....engine.views.runs.changes import ChangesContent
from ...drawing.figures import verdict
from ...drawing.lines import Line, Lines, indent, seg, wrap
from ..pane import Action, ListPane

ALONE = "Choose another run to compare with, or press `m` and change a setting to start one."


class ChangesPane(ListPane[ChangesContent]):
    KEYS = (("↑↓", "move"), ("enter", "why"))

    def heading(self, width: int) -> Line:
        old, new = self.content.runs
        return [] if old == new else [seg(f"from run {old} to run {new}", self.palette.text)]

    def choose(self, index: int) -> Action:
        index -= len(self._summary())
        examples = self._examples()
        return [f"why {examples[index][1].number}"] if 0 <= index < len(examples) else ()

    def draw(self, width: int, height: int) -> Lines:
        content, palette = self.content, self.palette
        if content.runs[0] == content.runs[1]:
            return self.listed(self.note(ALONE, width), [], width, height)
        if content.fault:
            said = f"Run {content.runs[0]} cannot be compared. {content.fault}"
            reason = indent(wrap(said, width - 2, palette.warning))
            settings = self._summary() if content.settings else []
            return self.listed([], settings + reason, width, height)
        examples = [
            [
                seg(" "),
                verdict(fixed, palette),
                seg(f" #{example.number} [{example.label}] ".replace(" [] ", " "), palette.dim),
                seg(example.caption, palette.text),
            ]
            for fixed, example in self._examples()
        ]
        return self.listed([], self._summary() + examples, width, height)

    def _summary(self) -> Lines:
        content, palette = self.content, self.palette
        lines = [
            [
                seg(f" {key} ", palette.dim),
                seg(f"{old} → ", palette.text),
                seg(new, palette.warning),
            ]
            for key, old, new in content.settings
        ] or [[seg(" The settings are the same.", palette.dim)]]
        if content.counts:
            fixed, broken = content.counts
            counts = [
                seg(f"{fixed} fixed", palette.good),
                seg(", "),
                seg(f"{broken} broken", palette.bad),
            ]
            lines.append([seg(f" {content.split}: ", palette.dim), *counts])
            lines.append([seg(f" {content.scores}", palette.text)])
        if content.edited:
            lines.append([seg(" both judged on the edited rows", palette.warning)])
        return lines

    def _examples(self) -> list[tuple[bool, Mention]]:
        """The fixed and the broken in turns, so that both kinds are in sight."""
        fixed = ((True, example) for example in self.content.fixed)
        broken = ((False, example) for example in self.content.broken)
        return [entry for entry in chain(*zip_longest(fixed, broken)) if entry]
