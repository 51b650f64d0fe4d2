"""A copy of the screen, so that only the cells that changed need to be sent.

Textual's frames are drawn on the `wanted` screen, and `changes` brings the `shown` one up to it.
Frames that come faster than the link can take them merge there, at no cost in bytes.
"""

import re
from functools import lru_cache
from itertools import compress, count
from operator import ne

from rich.cells import split_graphemes

Pen = tuple[str, str, str]
"""The SGR codes of the attributes, the foreground and the background."""
Cell = tuple[str, Pen]

HEAD = 2  # these top rows are sent first, since they show that a key was heard

_PLAIN: Pen = ("", "39", "49")
_BLANK: Cell = (" ", _PLAIN)
_TAIL = "\0"  # Starts the second cell of a wide character, and is followed by that character.

_MOVE = re.compile(r"\x1b\[(\d+);(\d+)H")
_STYLE = re.compile(r"\x1b\[([\d;]*)m")
_CODE = re.compile(r"[34]8;5;\d+|[34]8;2;\d+;\d+;\d+|\d+")
_UNPRINTABLE = re.compile(r"\x1b\]8;[^\x1b]*\x1b\\|[\x00-\x1f\x7f-\x9f]")  # links and controls
_NARROW = re.compile("[ -~·×─-◼⠀-⣿]*")  # Most of what is drawn, and all one cell wide.


def is_frame(data: str) -> bool:
    return _MOVE.match(data) is not None


class Shadow:
    def __init__(self) -> None:
        self._wanted: list[list[Cell]] = []
        self._shown: dict[int, list[Cell]] = {}
        self._uneven: set[int] = set()  # Rows that may hold wide or combined characters.
        self._sent_in: dict[int, int] = {}
        self._turn = 0
        self._width = self._height = 0
        self._cursor = ""
        self.stale: set[int] = set()
        """The rows that may differ from what the terminal shows."""

    def forget(self, width: int, height: int) -> None:
        """The terminal now has this size and unknown contents."""
        self._width, self._height = width, height
        self._shown.clear()
        self.stale = set(range(min(height, len(self._wanted))))

    def draw(self, frame: str) -> None:
        """Take one of Textual's frames: cursor moves, each followed by styled text."""
        parts = _MOVE.split(frame)
        for line, column, text in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
            y, x = int(line) - 1, int(column) - 1
            cells, uneven = _parse(text)
            if not cells:
                continue
            self._wanted += [[] for _ in range(y + 1 - len(self._wanted))]
            row = self._wanted[y]
            row += [_BLANK] * (x - len(row))
            if row[x : x + len(cells)] != cells:
                row[x : x + len(cells)] = cells
                if uneven:
                    self._uneven.add(y)
                if y < self._height:
                    self.stale.add(y)
        # The cursor is hidden, but input methods open their windows where it rests.
        self._cursor = f"\x1b[{parts[-3]};{parts[-2]}H"

    def changes(self, limit: float) -> bytes:
        """Whole rows of changes until `limit` bytes are passed. The other rows stay stale.

        The head goes first, even with no room. Then come the rows that were sent longest ago,
        which puts a key's effect ahead of a running animation, and starves no row.
        """
        self._turn += 1
        packet, pen = bytearray(), _PLAIN
        for y in sorted(self.stale, key=lambda y: (y >= HEAD, self._sent_in.get(y, 0), y)):
            if y >= HEAD and len(packet) >= limit:
                break
            text, pen = self._update(y, pen)
            packet += text.encode(errors="replace")
            self.stale.remove(y)
            self._sent_in[y] = self._turn
        return bytes(packet) + f"\x1b[m{self._cursor}".encode() if packet else b""

    def _update(self, y: int, pen: Pen) -> tuple[str, Pen]:
        row = self._wanted[y][: self._width]
        row += [_BLANK] * (self._width - len(row))
        if y in self._uneven:
            _mend(row)
        shown = self._shown.get(y)
        self._shown[y] = row
        columns = list(compress(count(), map(ne, row, shown)) if shown else range(len(row)))
        if y in self._uneven and any(
            len(r[x][0]) > 1 for r in (row, shown or row) for x in columns
        ):
            # Terminals disagree about the width of such characters, so repair all that follows.
            columns = [x for x in range(columns[0], len(row)) if row[x][0][0] != _TAIL]

        out, cursor = [], -1
        for x in columns:
            glyph, wanted = row[x]
            if x != cursor:
                out.append(f"\x1b[{y + 1};{x + 1}H" if cursor < 0 else f"\x1b[{x + 1}G")
            if wanted is not pen:
                out.append(_switch(pen, wanted))
                pen = wanted
            out.append(glyph)
            cursor = x + 1 if len(glyph) == 1 else -1
        return "".join(out), pen


def _mend(row: list[Cell]) -> None:
    """Blank what is left of each wide character that was half overdrawn, or cut by the edge."""
    for x, (glyph, pen) in enumerate(row):
        if glyph[0] == _TAIL:
            broken = x == 0 or row[x - 1][0] != glyph[1:]
        else:
            whole = x + 1 < len(row) and row[x + 1][0] == _TAIL + glyph
            broken = not whole and glyph > "~" and len(_cells(glyph, "")[0]) > 1
        if broken:
            row[x] = (" ", pen)


@lru_cache(maxsize=512)
def _parse(styled: str) -> tuple[list[Cell], bool]:
    """The cells of styled text, and whether any is wide or combined."""
    parts = _STYLE.split(styled)
    cells, uneven = [], False
    # Textual resets the style after each piece, so each code describes a whole pen.
    for codes, text in zip(["", *parts[1::2]], parts[::2], strict=True):
        if text:
            more, odd = _cells(text, codes)
            cells += more
            uneven |= odd
    return cells, uneven


@lru_cache(maxsize=8192)
def _cells(text: str, codes: str) -> tuple[list[Cell], bool]:
    pen = _pen(codes)
    if _NARROW.fullmatch(text):
        return [(glyph, pen) for glyph in text], False
    text = _UNPRINTABLE.sub("", text)
    glyphs = []
    for start, end, width in split_graphemes(text)[0]:
        glyphs += [text[start:end], _TAIL + text[start:end]][:width]
    return [(glyph, pen) for glyph in glyphs], any(len(glyph) > 1 for glyph in glyphs)


@lru_cache(maxsize=4096)
def _pen(codes: str) -> Pen:
    attributes, (_, foreground, background) = [], _PLAIN
    for code in _CODE.findall(codes):
        tens = int(code.partition(";")[0]) // 10
        if tens in (3, 9):
            foreground = code
        elif tens in (4, 10):
            background = code
        elif code != "0":
            attributes.append(code)
    return ";".join(attributes), foreground, background


@lru_cache(maxsize=8192)
def _switch(old: Pen, new: Pen) -> str:
    """A short sequence that changes one pen for another."""
    reset = []
    if old[0] and old[0] != new[0]:
        reset, old = ["0"], _PLAIN
    codes = reset + [wanted for current, wanted in zip(old, new, strict=True) if current != wanted]
    return f"\x1b[{';'.join(codes)}m" if codes else ""
