"""What a screen on the canvas can do. Keys reach the top one in the order typed, with none lost."""

from ..drawing.lines import Lines


class Screen:
    def draw(self, width: int, height: int) -> Lines:
        raise NotImplementedError

    def can_take(self, key: str) -> bool:
        """False holds a key back, with those after it, until there is news from the worker."""
        return True

    def press(self, key: str) -> None:
        """Take a character, or the name of a key such as "space", "up" or "ctrl+p"."""

    def paste(self, text: str) -> None:
        """Take pasted text, in its turn among the keys. Its letters never act as keys."""

    def click(self, column: int, row: int) -> None:
        pass

    def release(self, column: int, row: int) -> None:
        """The button has come up here, which ends a drag if it went down elsewhere."""

    def wheel(self, column: int, row: int, key: str) -> None:
        self.press(key)
