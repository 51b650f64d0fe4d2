"""The UI's half of a pane: it draws its content at any size, and turns keys into commands."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar, Generic, TypeVar

from ..drawing.border import Keys, Scroll
from ..drawing.lines import Line, Lines, clamp, fit, indent, over, wrap
from ..keys import distance_of
from ..terminal.palette import Palette

Content = TypeVar("Content")
# Commands to run. One that starts with ":" is put on the prompt instead, for the user to finish.
Action = Sequence[str]
SIDEWAYS = {"left": -1, "right": 1}
EXAMPLE_KEYS = {"left": "select -1", "right": "select +1"}


class Pane(Generic[Content]):
    """The worker sends `content`, and the board sets the other attributes before it draws."""

    KEYS: ClassVar[Keys] = ()  # shown on the border while it has the focus
    LIT_ONLY: ClassVar[str] = ""  # Its other letters also work while another pane has the focus.
    TAKES: ClassVar[str] = ""  # those of the `YIELDING` keys that it takes while it is lit
    EDITS: ClassVar[bool] = False  # whether its keys wait until it shows what the last one did
    GROW: ClassVar[tuple[float, float]] = (1, 1)  # its claim on the width, and on the height
    WAITING: ClassVar[str] = ""  # what it says while its first content is being worked out
    ESCAPE: ClassVar[Action] = ("zoom off", "try")  # This works before there is any content, too.

    content: Content
    palette: Palette
    focused = False
    page = 1  # how many rows it last had
    scroll: Scroll | None = None  # `draw` may set this, for a scroll bar

    def title(self, name: str) -> str:
        return name

    def heading(self, width: int) -> Line:
        """What follows the title on the border."""
        return []

    def keys(self) -> Keys:
        return self.KEYS

    def wanted_height(self, width: int) -> int | None:
        """The most rows that it can use, if it knows."""
        return None

    def needed_height(self, width: int) -> int:
        """The fewest rows in which it shows everything. If it is just short, it may borrow."""
        return 0

    def wanted_width(self) -> int | None:
        """The most columns that it can use, if it knows."""
        return None

    def draw(self, width: int, height: int) -> Lines:
        """Lines that are too long or too many are cut, and short ones padded."""
        raise NotImplementedError

    def press(self, key: str) -> Action | None:
        """The commands that a key stands for, or None if it means nothing here."""
        return None

    def click(self, column: int, row: int) -> Action:
        return ()

    def release(self, column: int, row: int) -> Action:
        """The end of a click that began in this pane. The mouse may have left it by now."""
        return ()

    def moved(self, key: str) -> int | None:
        """How many rows a key moves by."""
        return distance_of(key, page=max(self.page - 2, 1))

    def window(self, top: int, cursor: int, height: int, total: int) -> int:
        """The first row to show: as near `top` as keeps the cursor in sight."""
        margin = 1 if height > 4 else 0
        top = clamp(top, cursor + margin + 1 - height, cursor - margin)
        top = clamp(top, 0, total - height)
        self.scroll = top, height, total
        return top

    def highlighted(self, line: Line, width: int) -> Line:
        """The line as it looks under the cursor, from edge to edge."""
        return over(fit(line, width), self.palette.selected)

    def note(self, text: str, width: int) -> Lines:
        """A quiet remark, wrapped within the margins. Keys stand between backticks."""
        return indent(wrap(text, width - 2, self.palette.dim, self.palette.key))


class ListPane(Pane[Content]):
    """A pane with rows to scroll through, one of which is under the cursor."""

    cursor = 0
    _top = _count = _offset = 0

    def choose(self, index: int) -> Action:
        """What Enter does."""
        return ()

    def arrive(self, index: int) -> Action:
        """What moving the cursor does."""
        return ()

    def listed(
        self, head: Lines, rows: Lines, width: int, height: int, mark: bool = False
    ) -> Lines:
        """`head` stays put above the rows. The cursor shows with the focus, or with `mark`."""
        shown = self.in_sight(len(head), len(rows), height)
        return head + [self.marked(rows[index], index, width, mark) for index in shown]

    def in_sight(self, head: int, count: int, height: int) -> range:
        """Which of `count` rows show below a head of so many lines. Only those need be made."""
        self._count, self._offset = count, head
        self.cursor = clamp(self.cursor, 0, count - 1)
        room = max(height - head, 1)
        self._top = self.window(self._top, self.cursor, room, count)
        return range(self._top, min(self._top + room, count))

    def marked(self, row: Line, index: int, width: int, always: bool = False) -> Line:
        is_lit = index == self.cursor and (self.focused or always)
        return self.highlighted(row, width) if is_lit else row

    def press(self, key: str) -> Action | None:
        if key == "enter":
            return self.choose(self.cursor) if self._count else ()
        if (distance := self.moved(key)) is None:
            return None
        self.cursor = clamp(self.cursor + distance, 0, self._count - 1)
        return self.arrive(self.cursor) if self._count else ()

    def click(self, column: int, row: int) -> Action:
        index = self._top + row - self._offset
        if row < self._offset or index >= self._count:
            return ()
        again, self.cursor = index == self.cursor and self.focused, index
        return self.choose(index) if again else self.arrive(index)


class ScrollPane(Pane[Content]):
    """A pane that may be longer than its room, and has no cursor."""

    _top = 0

    def scrolled(self, lines: Lines, height: int) -> Lines:
        self._top = clamp(self._top, 0, len(lines) - height)
        self.scroll = self._top, height, len(lines)
        return lines[self._top : self._top + height]

    def press(self, key: str) -> Action | None:
        if (distance := self.moved(key)) is None:
            return None
        self._top += distance
        return ()


class ExamplePane(ScrollPane[Content]):
    """A pane about the selected example. Left and right select another."""

    KEYS = (("↑↓", "scroll"), ("←→", "example"), ("t", "try your own"))

    def press(self, key: str) -> Action | None:
        return [EXAMPLE_KEYS[key]] if key in EXAMPLE_KEYS else super().press(key)
