"""What the app asks of a screen. Keys reach the top one in the order typed, with none lost."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..drawing.lines import Lines, length, overlay

if TYPE_CHECKING:
    from ..app import TrainerApp


class Screen:
    def __init__(self, app: TrainerApp) -> None:
        self.app = app

    def draw(self, width: int, height: int) -> Lines:
        raise NotImplementedError

    def can_take(self, key: str) -> bool:
        """False holds a key back, with those after it, until there is news from the worker."""
        return True

    def press(self, key: str) -> None:
        """A character, or a name such as "space", "up" or "ctrl+p"."""

    def paste(self, text: str) -> None:
        """It comes in its turn among the keys, and is only ever text."""

    def click(self, column: int, row: int) -> None:
        pass

    def wheel(self, column: int, row: int, key: str) -> None:
        self.press(key)


class Dialog(Screen):
    """A box in the middle of the trainer."""

    left = top = 0

    def box(self, width: int, height: int) -> Lines:
        raise NotImplementedError

    def draw(self, width: int, height: int) -> Lines:
        box = self.box(width, height - 1)
        self.left, self.top = (width - length(box[0])) // 2, 1 + (height - 1 - len(box)) // 3
        return overlay(self.app.trainer.draw(width, height), box, self.left, self.top)
