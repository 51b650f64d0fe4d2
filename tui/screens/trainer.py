"""The main screen: the top line, the panes, the timeline and the keys."""

from __future__ import annotations

from dataclasses import replace
from time import monotonic
from typing import TYPE_CHECKING

from rich.segment import Segment

from ..keys import FOOTER, KEYS
from ..widgets import bars
from ..widgets.board import Board
from ..widgets.frame import key_hints
from ..widgets.lines import Line, Lines, bar, cell, fit, seg, wrap
from ..widgets.pane import Action
from ..worker.messages import Do, Loading, Snapshot
from .screen import Screen

if TYPE_CHECKING:
    from ..app import TrainerApp


class TrainerScreen(Screen):
    def __init__(self, app: TrainerApp, name: str = "") -> None:
        super().__init__(app)
        self.snapshot: Snapshot | None = None
        self.loading: Loading | None = Loading(f"Opening {name}", 0)
        self.board = Board()
        self._board_height = 0
        self._seeking_since: float | None = None

    def update(self, snapshot: Snapshot) -> None:
        self.snapshot, self.loading = snapshot, None
        self._seeking_since = (
            None if snapshot.seeking is None else self._seeking_since or monotonic()
        )
        self.board.update(snapshot)

    def say(self, message: str, tone: str = "") -> None:
        if self.snapshot:
            self.snapshot = replace(self.snapshot, message=message, tone=tone)

    @property
    def caught_up(self) -> bool:
        """Whether what is on the screen takes account of every command sent."""
        return self.snapshot is not None and self.snapshot.handled >= self.app.sent

    @property
    def interruptible(self) -> bool:
        """Keys typed during a short command wait for it. Only a long one is interrupted."""
        return self._seeking_since is not None and monotonic() > self._seeking_since + 0.3

    def can_take(self, key: str) -> bool:
        snapshot = self.snapshot
        if key == "q" or snapshot is None:
            return key == "q"
        if key in KEYS and key != "space":
            return True
        if snapshot.seeking is not None:
            return False
        # What these keys do depends on what is showing.
        focus = snapshot.status.focus
        return self.caught_up and (
            key == "space"
            or self.board.has_view(focus)
            or focus in snapshot.held
            or snapshot.pending.get(focus, 0) > 0
        )

    def press(self, key: str) -> None:
        snapshot = self.snapshot
        if key == "q" or not snapshot:
            self.app.exit()
        elif key == "ctrl+p":
            self.app.open_dialog("palette")
        elif key == "space" and bars.state_word(snapshot) == "running":
            self.act(["pause"])
        elif key in KEYS:
            self.act([KEYS[key].command])
        elif (action := self._press_in(snapshot.status.focus, key)) is not None:
            self.act(action)
        elif key == "escape":
            self.act(["zoom off", "try"])
        elif len(key) == 1:  # another pane's letter works without a trip to that pane
            offers = (self._press_in(name, key) for name in self.board.places)
            self.act(next((action for action in offers if action is not None), ()))

    def act(self, action: Action) -> None:
        for command in action:
            if command.startswith(":"):
                self.app.open_dialog("command", command[1:])
            elif command in ("help", "open"):  # at once, so that the next key goes there
                self.app.open_dialog(command)
            else:
                self.app.do(Do(command))

    def click(self, column: int, row: int) -> None:
        if not (snapshot := self.snapshot):
            return
        width, height = self.app.size
        if name := self._pane_at(column, row):
            place, pane = self.board.places[name], self.board.pane(name)
            focus = [f"focus {name}"] * (name != snapshot.status.focus)
            inside = self.board.has_view(name) and place.top + 1 < row < place.top + place.height
            if (
                row == place.top + 1
                and name == snapshot.status.swappable
                and column > place.left + place.width - 10
            ):
                focus = ["show next"]
            self.act(
                [
                    *focus,
                    *(pane.click(column - place.left - 1, row - place.top - 2) if inside else ()),
                ]
            )
            self.board.touch(name)
        elif row == self._board_height + 1:
            size = width - len(bars.timeline_label(snapshot)) - 2
            self.act(
                [f"goto {round(min(max(column - 1, 0) / max(size, 1), 1) * snapshot.status.end)}"]
            )
        elif row >= height - 2:
            # The nearest key that is spelled out to the left of the click.
            line = self.draw(width, height)[row]
            hints = (
                s.text.split()[0]
                for s in Segment.adjust_line_length(line, column + 6)[::-1]
                if s.style == self.app.palette.key and s.text.strip()
            )
            if (key := next(hints, "")) in KEYS and not (snapshot.message and row == height - 2):
                self.press(key)

    def wheel(self, column: int, row: int, key: str) -> None:
        if name := self._pane_at(column, row):
            self.act(self._press_in(name, key) or ())

    def draw(self, width: int, height: int, foot: Lines | None = None) -> Lines:
        """`foot` takes the place of the last two lines."""
        snapshot, palette = self.snapshot, self.app.palette
        if not snapshot:
            return self._draw_loading(width, height)
        below = [bars.timeline(snapshot, width, palette)]
        if snapshot.narration:
            below += bars.narration_box(snapshot.narration, width, height // 3, palette)
        if foot is None:
            # A lesson needs the room, and its own keys stand on its box.
            crowded = snapshot.narration is not None and height < 30
            notice = self.notice(width, height // 4) or [
                bars.tabs(snapshot.status, palette, width)
            ] * (not crowded)
            foot = notice + [self._footer(snapshot, width)] * (not (crowded and notice))
        self._board_height = height - 1 - len(below) - len(foot)
        panes = self.board.draw(snapshot, width, self._board_height, palette)
        return [
            fit(line, width)
            for line in (bars.top_line(snapshot, width, palette), *panes, *below, *foot)
        ]

    def notice(self, width: int, most: int) -> Lines:
        palette, snapshot = self.app.palette, self.snapshot
        if self.loading:
            return [[seg(f" {self.loading.what} {self.loading.share:.0%}", palette.warning)]]
        if not (snapshot and snapshot.message):
            return []
        style = {"error": palette.bad, "hint": palette.dim}.get(snapshot.tone, palette.text)
        lines = wrap(snapshot.message[:4000], width - 2, style, palette.key)
        if len(lines) > most:
            lines[most - 1] = fit([*lines[most - 1], Segment(" " * width)], width - 2)
        return [[Segment(" "), *line] for line in lines[:most]]

    def _footer(self, snapshot: Snapshot, width: int) -> Line:
        hints = [
            (key, "pause" if key == "space" and snapshot.running else does, rank)
            for key, does, rank in FOOTER
        ]
        if self.interruptible:
            hints = [("any key", "interrupts", 0)]
        while (
            sum(len(key) + len(does) + 3 for key, does, _ in hints) > width + 1 and len(hints) > 1
        ):
            hints.remove(max(reversed(hints), key=lambda hint: hint[2]))
        return [Segment(" "), *key_hints([hint[:2] for hint in hints], self.app.palette, width - 1)]

    def _draw_loading(self, width: int, height: int) -> Lines:
        palette, loading = self.app.palette, self.loading or Loading("", 0)
        size = min(width - 4, 70)
        body = [*wrap(loading.what, size, palette.text)[: height - 4], []]
        body.append(
            [
                bar(loading.share, size - 5, palette.accent),
                cell(f"{loading.share:.0%}", 5, palette.dim, "right"),
            ]
            * bool(loading.share)
        )
        lines = [[]] * ((height - len(body)) // 2) + [
            [Segment(" " * ((width - size) // 2)), *line] for line in body
        ]
        lines += [[]] * (height - len(lines) - 1) + [
            [Segment(" "), *key_hints([("q", "quit")], palette, width)]
        ]
        return [fit(line, width) for line in lines]

    def _press_in(self, name: str, key: str) -> Action | None:
        self.board.touch(name)
        return self.board.pane(name).press(key) if self.board.has_view(name) else None

    def _pane_at(self, column: int, row: int) -> str | None:
        for name, place in self.board.places.items():
            if 0 <= column - place.left < place.width and 0 <= row - 1 - place.top < place.height:
                return name
        return None
