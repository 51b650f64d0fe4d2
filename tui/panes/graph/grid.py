"""A grid of characters on which lines join where they meet."""

from collections.abc import Sequence
from itertools import pairwise

from rich.cells import cell_len
from rich.style import Style

from ...drawing.lines import Lines, merged, seg

Point = tuple[int, int]  # a row and a column
UP, DOWN, LEFT, RIGHT = 1, 2, 4, 8
_GLYPHS = " │││─╯╮┤─╰╭├─┴┬┼"  # for each sum of those directions
_HEAVY = str.maketrans("─│", "━┃")


class Grid:
    def __init__(self, width: int, height: int) -> None:
        self._cells: list[list[tuple[str, Style | None]]] = [
            [(" ", None)] * width for _ in range(height)
        ]
        self._lines: dict[Point, tuple[int, object]] = {}

    def write(self, row: int, left: int, text: str, style: Style | None) -> None:
        """A wide character takes two cells, and a mark with no width joins the one before it."""
        cells, column = self._cells[row], left
        for character in seg(text).text:
            size = cell_len(character)
            if not size and left < column <= len(cells) and column > 0:
                cells[column - 1] = cells[column - 1][0] + character, style
            elif size and 0 <= column <= len(cells) - size:
                cells[column : column + size] = [(character, style), ("", style)][:size]
            column += size

    def line(self, points: Sequence[Point], owner: object, style: Style, heavy: bool) -> None:
        """Lines of one owner join. Where others cross, the upright one passes over."""
        directions: dict[Point, int] = {}
        for start, end in pairwise(points):
            (top, left), (bottom, right) = sorted((start, end))
            cells = [(y, x) for y in range(top, bottom + 1) for x in range(left, right + 1)]
            onward, back = (RIGHT, LEFT) if top == bottom else (DOWN, UP)
            for one, other in pairwise(cells):
                directions[one] = directions.get(one, 0) | onward
                directions[other] = directions.get(other, 0) | back
        for point, ways in directions.items():
            known, known_owner = self._lines.get(point, (0, owner))
            if known_owner is owner:
                ways |= known
            elif known & (UP | DOWN):
                continue
            self._lines[point] = ways, owner
            self.write(*point, _GLYPHS[ways].translate(_HEAVY if heavy else {}), style)

    def lines(self) -> Lines:
        return [merged(row) for row in self._cells]
