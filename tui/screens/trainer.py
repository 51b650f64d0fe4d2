"""The main screen: the top line, the panes, the timeline and the keys."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from time import monotonic
from typing import Any, Protocol

from rich.cells import cell_len
from rich.segment import Segment

from ..drawing.bars import bar
from ..drawing.border import key_hints
from ..drawing.lines import Line, Lines, cell, fit, indent, length, seg, wrap
from ..keys import KEYS, YIELDING
from ..panes.pane import Action, Pane
from ..terminal.palette import Palette
from ..worker.messages import LONG, Do, Fault, Loading, Snapshot
from . import bars
from .board import Board
from .lesson_box import CARD_KEYS, card_command, lesson_box
from .screen import Screen

LOW = 30  # A screen with fewer rows has none to spare.


class TrainerHost(Protocol):
    """What the trainer's screen asks of the app."""

    sent: int  # how many commands have gone to the worker

    @property
    def palette(self) -> Palette: ...

    def do(self, order: Do) -> None: ...

    def open_dialog(self, name: str, *arguments: Any) -> Screen: ...

    def note_fault(self, fault: Fault) -> None: ...

    def quit(self, save_as: str = "") -> None: ...


class TrainerScreen(Screen):
    def __init__(self, host: TrainerHost, name: str = "") -> None:
        self.host = host
        self.snapshot: Snapshot | None = None
        self.loading: Loading | None = Loading(f"Opening {name}", 0)
        self.board = Board(host.note_fault)
        self._size, self._board_height = (80, 24), 0
        self._has_timeline = False
        self._lines: Lines = []  # the last frame, which is what a click lands on
        self._seeking_since: float | None = None
        self._has_chosen = False  # whether the last key answered a question with a choice
        self._clicked: str | None = None  # the pane in which the mouse's button went down

    def update(self, snapshot: Snapshot) -> None:
        self.snapshot, self.loading = snapshot, None
        self.board.update(snapshot)
        if snapshot.seeking is None:
            self._seeking_since = None
        elif self._seeking_since is None:
            self._seeking_since = monotonic()

    def say(self, message: str, tone: str = "") -> None:
        if self.snapshot:
            self.snapshot = replace(self.snapshot, message=message, tone=tone)

    @property
    def caught_up(self) -> bool:
        """Whether what is on the screen takes account of every command sent."""
        snapshot = self.snapshot
        return bool(snapshot and snapshot.handled >= self.host.sent and snapshot.seeking is None)

    @property
    def interruptible(self) -> bool:
        """Whether a command has taken so long that the next key should interrupt it."""
        return self._seeking_since is not None and monotonic() > self._seeking_since + LONG

    def can_take(self, key: str) -> bool:
        if not (snapshot := self.snapshot):
            return key == "q"
        # The stop that is on its way may have a question, which would take these keys.
        if key == "space" or (snapshot.narration and key in CARD_KEYS and not self.caught_up):
            return self.caught_up
        # What a pane's keys do depends on what it shows, unless that is going to take long.
        focus = snapshot.status.focus
        slow = focus in snapshot.held or snapshot.pending.get(focus, 0) > 0
        if key in KEYS and key not in YIELDING:
            return True
        if self.board.pane(focus).EDITS and focus in snapshot.pending:
            return False
        return self.caught_up and (self.board.has_news(focus) or slow)

    def press(self, key: str) -> None:
        snapshot, follows_choice, self._has_chosen = self.snapshot, self._has_chosen, False
        if key == "enter" and follows_choice:  # A choice needs none, but many will press it.
            return
        if key == "q" or not snapshot:
            self.host.quit()
        elif key == "ctrl+p":
            self.host.open_dialog("command search")
        elif key == "space" and snapshot.running:
            self.act(["pause"])
        elif key == "escape" and snapshot.searching:
            self.host.do(Do("skip", quiet=True))
        elif command := card_command(snapshot.narration and snapshot.narration.card, key):
            self._has_chosen = command.startswith("answer ")
            self.act([command])
        elif key in KEYS and key not in self._taken(snapshot):
            self.act([KEYS[key].command])
        elif (action := self._press_in(snapshot.status.focus, key)) is not None:
            self.act(action)
        elif key == "escape":
            self.act(self.board.pane(snapshot.status.focus).ESCAPE)
        elif len(key) == 1:  # another pane's letter works without a trip to that pane
            others = (n for n in self.board.regions if key not in self.board.pane(n).LIT_ONLY)
            offers = (self._press_in(name, key) for name in others)
            self.act(next((action for action in offers if action is not None), ()))

    def paste(self, text: str) -> None:
        """Pasted text goes to the prompt, since its letters must never act as keys."""
        self.host.open_dialog("command").paste(text)

    def act(self, action: Action) -> None:
        for command in action:
            if command.startswith(":answer "):
                self.host.open_dialog("answer", command.removeprefix(":answer "))
            elif command.startswith(":"):
                self.host.open_dialog("command", command[1:])
            elif command in ("help", "open"):  # these open at once, to take the next key
                self.host.open_dialog(command)
            else:
                self.host.do(Do(command))

    def click(self, column: int, row: int) -> None:
        snapshot, palette = self.snapshot, self.host.palette
        if not (snapshot and row and self._lines):
            return
        if name := self._pane_at(column, row):
            self._click_pane(name, column, row - 1, snapshot)
        elif row == self._board_height + 1 and self._has_timeline:
            width = length(self._lines[0])
            size = width - cell_len(bars.timeline_label(snapshot, width)) - 2
            share = min(max(column - 1, 0) / max(size, 1), 1)
            self.act([f"goto {round(share * snapshot.status.end)}"])
        elif row < len(lines := self._lines):
            # A hint is a key and then its meaning, so the key is the last one before the click.
            line, key = lines[row], ""
            for index, part in enumerate(line):
                if length(line[:index]) <= column and part.style in (palette.key, palette.badge):
                    key = part.text.split()[0] if part.text.strip() else key
            if key in KEYS or card_command(snapshot.narration and snapshot.narration.card, key):
                self.press(key)

    def release(self, column: int, row: int) -> None:
        name, self._clicked = self._clicked, None
        if name and (region := self.board.regions.get(name)):
            column, row = column - region.left - 1, row - region.top - 2
            self.act(self._use(name, lambda pane: pane.release(column, row)) or ())

    def wheel(self, column: int, row: int, key: str) -> None:
        if name := self._pane_at(column, row):
            self.act(self._press_in(name, key) or ())

    def draw(
        self, width: int, height: int, foot: Lines | None = None, answer: Line | None = None
    ) -> Lines:
        """`foot`, if given, replaces the last two lines. `answer` is being typed in a lesson."""
        snapshot, palette = self.snapshot, self.host.palette
        self._size = width, height
        if not snapshot:
            return self._draw_loading(width, height)
        box: Lines = []
        owed = 0  # the rows that a hint or a reply adds to the box of a question
        if narration := snapshot.narration:
            box = lesson_box(narration, width, height // 4, palette, answer)
            card = None if narration.strayed or height >= LOW else narration.card
            if card and card.note and card.kind != "goal":
                bare = replace(narration, card=replace(card, note=None, done=False))
                owed = len(box) - len(lesson_box(bare, width, height // 4, palette))
        # The panes hold what the question is about, so the timeline and the keys give way first.
        self._has_timeline = bars.trains(snapshot) and owed < 1 and not snapshot.searching
        below = [bars.timeline(snapshot, width, palette)] if self._has_timeline else []
        if snapshot.searching:
            below = [bars.search_line(snapshot.searching, width, palette)]
        below += box
        if foot is not None:
            below += foot
        elif owed < 2 or snapshot.message or self.loading or self.interruptible:
            below += self._foot(snapshot, width, height)
        self._board_height = height - 1 - len(below)
        panes = self.board.draw(snapshot, width, self._board_height, palette)
        below = [fit(line, width) for line in below]
        self._lines = [bars.top_line(snapshot, width, palette), *panes, *below]
        return self._lines

    def _foot(self, snapshot: Snapshot, width: int, height: int) -> Lines:
        palette = self.host.palette
        # A lesson needs the room, and its own keys stand on its box.
        crowded = snapshot.narration is not None and height < LOW
        notice = bars.notice(
            snapshot.message, snapshot.tone, width, height // (8 if crowded else 4), palette
        )
        if self.loading:
            notice = [[seg(f" {self.loading.what} {self.loading.share:.0%}", palette.warning)]]
        if crowded:
            return notice or [self._keys(snapshot, width)]
        # While the digits answer a question, the tabs would promise what those keys do not do.
        if card_command(snapshot.narration and snapshot.narration.card, "1"):
            return [*(notice or [[]]), self._keys(snapshot, width)]
        return [*notice, bars.tabs(snapshot.status, palette, width), self._keys(snapshot, width)]

    def _keys(self, snapshot: Snapshot, width: int) -> Line:
        if self.interruptible:
            return self._hints("any key", "interrupts")
        if not bars.trains(snapshot):
            hints = [("ctrl+o", "lessons"), ("?", "help"), ("q", "quit")]
            return [Segment(" "), *key_hints(hints, self.host.palette, width - 1)]
        return bars.footer(snapshot.running, width, self.host.palette, self._taken(snapshot))

    def _draw_loading(self, width: int, height: int) -> Lines:
        palette, loading = self.host.palette, self.loading or Loading("", 0)
        size = min(width - 4, 70)
        body = [*wrap(loading.what, size, palette.text)[: height - 4], [], []]
        if loading.share:
            share = cell(f"{loading.share:.0%}", 5, palette.dim, "right")
            body[-1] = [bar(loading.share, size - 5, palette.accent), share]
        lines: Lines = [[]] * ((height - len(body)) // 2)
        lines += indent(body, (width - size) // 2)
        lines += [[]] * (height - len(lines) - 1)
        return [fit(line, width) for line in (*lines, self._hints("q", "quit"))]

    def _hints(self, key: str, does: str) -> Line:
        return [Segment(" "), *key_hints([(key, does)], self.host.palette, 40)]

    def _click_pane(self, name: str, column: int, row: int, snapshot: Snapshot) -> None:
        region, status = self.board.regions[name], snapshot.status
        column, row = column - region.left, row - region.top
        if name == status.swappable and row == 0 and column > region.width - 10:
            self.act(["show next"])
            return
        if name != status.focus:
            self.act([f"focus {name}"])
        if 0 < row < region.height - 1:
            self._clicked = name
            self.act(self._use(name, lambda pane: pane.click(column - 1, row - 1)) or ())

    def _taken(self, snapshot: Snapshot) -> list[str]:
        """The keys that the lit pane has taken over."""
        return list(self.board.pane(snapshot.status.focus).TAKES)

    def _press_in(self, name: str, key: str) -> Action | None:
        return self._use(name, lambda pane: pane.press(key))

    def _use(self, name: str, action: Callable[[Pane[Any]], Action | None]) -> Action | None:
        # A key that was typed ahead may come before the frame.
        if self.board.pane(name).EDITS or self.board.is_unseen(name):
            self.draw(*self._size)
        return self.board.use(name, action)

    def _pane_at(self, column: int, row: int) -> str | None:
        for name, region in self.board.regions.items():
            if (
                0 <= column - region.left < region.width
                and 0 <= row - 1 - region.top < region.height
            ):
                return name
        return None
