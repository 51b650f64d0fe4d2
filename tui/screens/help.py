"""The keys, the commands, and what the marks on the screen mean."""

from __future__ import annotations

from rich.segment import Segment

from ..drawing.border import framed
from ..drawing.lines import Lines, beside, cell, seg, wrap
from ..keys import GROUPS
from .dialog import BoxDialog

MARKS = [
    ("▲ ▼", "beside a weight: the last update raised or lowered it"),
    ("▶", "beside an example: the next update learns from it"),
    ("✓ ✗", "the prediction is right, or wrong"),
    ("● ◆", "on the timeline: the cursor, and where a breakpoint fires"),
    ("▲ ★", "on the timeline: an edit, and the best validation epoch"),
]
KEYS = [("↑↓", "scroll to the commands"), ("esc", "close")]


class HelpScreen(BoxDialog):
    _top = 0

    def press(self, key: str) -> None:
        moves = {
            "up": -1,
            "down": 1,
            "pageup": -12,
            "pagedown": 12,
            "space": 12,
            "home": -999,
            "end": 999,
        }
        if key in moves:
            self._top += moves[key]
        else:
            self.host.close_dialog()

    def paste(self, text: str) -> None:
        self.host.trainer.paste(text)

    def box(self, width: int, height: int) -> Lines:
        width = min(width, 100)
        lines = [[Segment(" "), *line] for line in self._lines(width - 4)]
        room = min(height - 2, len(lines))
        self._top = max(0, min(self._top, len(lines) - room))
        return framed(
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
            *([cell(mark, 7, palette.key), seg(means, palette.text)] for mark, means in MARKS),
            [],
        ]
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
        lines += [[], [seg("Commands", palette.title), seg("  typed after :", palette.dim)]]
        for usage, summary in self.host.commands:
            lines.append([seg(usage, palette.key)])
            lines += [
                [Segment("    "), *line]
                for line in wrap(summary, width - 4, palette.text, palette.accent)
            ]
        return lines
