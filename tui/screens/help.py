"""The keys, the commands, and what the marks on the screen mean."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter

from textual import events
from textual.app import ComposeResult
from textual.containers import Grid, VerticalScroll
from textual.content import Content
from textual.geometry import Size
from textual.widget import Widget
from textual.widgets import Static

from ..keys import GROUPS, distance_of
from .content import DIM, KEY, TITLE, plain, prose
from .modal import Modal

MARKS = [
    ("▲ ▼", "beside a weight: the last update raised or lowered it"),
    ("◇", "beside an example: the next update learns from it"),
    ("✓ ✗", "the prediction is right, or wrong"),
    ("● ◆", "on the timeline: the cursor, and where a breakpoint fires"),
    ("▲ ★", "on the timeline: an edit, and the best validation epoch"),
    ("● ○", "in the loss pane: the training and validation loss at this step"),
    ("· ↑", "in the loss pane: a batch far worse than the curve; ↑ is off the top"),
    ("▲", "in the loss pane: the same, after a spike that needs a log axis"),
]
LIT_PANE = "The lit pane takes the arrow keys, and its own keys stand on its border."


class Glossary(Widget):
    """Terms under a title, each with a meaning that wraps clear of the terms.

    A table of Rich's would look the same, but all of it is rendered just to learn its height.
    """

    def __init__(self, title: Content, terms: Sequence[tuple[str, str]], indent: int) -> None:
        super().__init__()
        self._title, self._terms, self._indent = title, terms, indent

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        rows = (self._wrapped(meaning, width) for _, meaning in self._terms)
        apart = sum(len(term) >= self._indent for term, _ in self._terms)
        return 1 + apart + sum(map(len, rows))

    def render(self) -> Content:
        lines, margin = [self._title], " " * self._indent
        for term, meaning in self._terms:
            # A term that is too long for the margin gets a line to itself.
            start = term.ljust(self._indent) if len(term) < self._indent else f"{term}\n{margin}"
            rest = f"\n{margin}".join(self._wrapped(meaning, self.size.width))
            lines.append(plain(start, KEY, lines=True) + prose(rest))
        return Content("\n").join(lines)

    def _wrapped(self, meaning: str, width: int) -> list[str]:
        room = max(width - self._indent, 1)
        return [meaning] if len(meaning) <= room else textwrap.wrap(meaning, room)


class HelpScreen(Modal):
    HEADING = "help"
    KEYS = (("↑↓", "scroll to the commands"), ("esc", "close"))

    def body(self) -> ComposeResult:
        with VerticalScroll(can_focus=False):
            with Grid():
                for name, keys in GROUPS.items():
                    terms = [(key.key, key.does) for key in keys]
                    indent = max(len(key.key) for key in keys) + 1
                    yield Glossary(plain(name, TITLE), terms, max(indent, 7))
            yield Glossary(plain("Marks", TITLE), MARKS, 7)
            yield Static(plain(LIT_PANE, DIM))
            snapshot = self.host.trainer.snapshot
            files = "\n".join(snapshot.files if snapshot else ())
            for title, text in ("This scenario", self.host.about), ("Files read", files):
                if text:
                    yield Static(plain(f"{title}\n", TITLE, True) + plain(text, lines=True))
            for topic, commands in groupby(self.host.commands, key=itemgetter(0)):
                title = plain(topic, TITLE) + plain("  commands, typed after :", DIM)
                yield Glossary(title, [command[1:] for command in commands], 4)

    def paste(self, text: str) -> None:
        self.host.trainer.paste(text)

    def on_key(self, event: events.Key) -> None:
        """Textual's own keys scroll after the next frame, so several at once would count as one."""
        event.stop()
        text = self.query_one(VerticalScroll)
        distance = distance_of(
            "pagedown" if event.key == "space" else event.key, text.size.height - 1
        )
        if distance is None:
            self.host.close_dialog()
        else:
            text.scroll_relative(y=distance, animate=False, immediate=True)
