"""The keys, the commands, and what the marks on the screen mean."""

from __future__ import annotations

from itertools import groupby
from operator import itemgetter

from ..drawing.border import bordered
from ..drawing.lines import Lines, beside, cell, clamp, indent, seg, wrap
from ..keys import GROUPS, distance_of
from .dialog import BoxDialog

MARKS = [
    ("▲ ▼", "beside a weight: the last update raised or lowered it"),
    ("▶", "beside an example: the next update learns from it"),
    ("✓ ✗", "the prediction is right, or wrong"),
    ("● ◆", "on the timeline: the cursor, and where a breakpoint fires"),
    ("▲ ★", "on the timeline: an edit, and the best validation epoch"),
    ("● ○", "in the loss pane: the training and validation loss at this step"),
    ("· ↑", "in the loss pane: a batch far worse than the curve; ↑ is off the top"),
    ("▲", "in the loss pane: the same, after a spike that needs a log axis"),
]
PAGE = 12  # rows
KEYS = [("↑↓", "scroll to the commands"), ("esc", "close")]


class HelpScreen(BoxDialog):
    _top = 0

    def press(self, key: str) -> None:
        if (distance := distance_of("pagedown" if key == "space" else key, PAGE)) is not None:
            self._top += distance
        else:
            self.host.close_dialog()

    def paste(self, text: str) -> None:
        self.host.trainer.paste(text)

    def box(self, width: int, height: int) -> Lines:
        width = min(width, 100)
        lines = indent(self._lines(width - 4))
        room = min(height - 2, len(lines))
        self._top = clamp(self._top, 0, len(lines) - room)
        return bordered(
            lines[self._top : self._top + room], width, room + 2, self.host.palette, "help",
            keys=KEYS, lit=True, scroll=(self._top, room, len(lines)),
        )  # fmt: skip

    def _lines(self, width: int) -> Lines:
        palette = self.host.palette
        blocks = [
            [
                [seg(name, palette.title)],
                *(
                    [
                        cell(k.key, 10 if name == "Look" else 7, palette.key),
                        seg(k.does, palette.text),
                    ]
                    for k in keys
                ),
                [],
            ]
            for name, keys in GROUPS.items()
        ]
        if width >= 76:
            lines = beside(
                [blocks[0] + blocks[2], blocks[1] + blocks[3]],
                [width // 2 - 1, width - width // 2 + 1],
            )
        else:
            lines = [line for block in blocks for line in block]
        lines += [
            [seg("Marks", palette.title)],
        ]
        for mark, means in MARKS:
            meaning = wrap(means, width - 7, palette.text)
            lines += beside([[[seg(mark, palette.key)]], meaning], [7, width - 7])
        lines.append([])
        lines += wrap(
            "The lit pane takes the arrow keys, and its own keys stand on its border.",
            width,
            palette.dim,
        )
        if self.host.about:
            lines += [
                [],
                [seg("This scenario", palette.title)],
                *wrap(self.host.about, width, palette.text),
            ]
        if (snapshot := self.host.trainer.snapshot) and snapshot.files:
            lines += [[], [seg("Files read", palette.title)]]
            lines += wrap("\n".join(snapshot.files), width, palette.text)
        for topic, commands in groupby(self.host.commands, key=itemgetter(0)):
            lines += [
                [],
                [seg(topic, palette.title), seg("  commands, typed after :", palette.dim)],
            ]
            for _, usage, summary in commands:
                lines.append([seg(usage, palette.key)])
                lines += indent(wrap(summary, width - 4, palette.text, palette.accent), 4)
        return lines
