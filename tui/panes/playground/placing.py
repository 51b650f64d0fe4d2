"""Where each unit of a network goes, so that its map is as large as the room allows."""

from typing import NamedTuple

from ....engine.views.playground.playground import Level
from ...drawing.lines import clamp, width_of

TALLEST, CLEAR = 8, 3  # rows of a map: the most, and the fewest in which a pattern is clear
LOWEST = 5  # the fewest lines in which a network makes sense
LONGEST_NAME = 9
SHORTEST_EDGES = 4  # columns between levels that stand side by side


class Tile(NamedTuple):
    """A unit's map, or for an output, its name."""

    top: int
    left: int
    rows: int
    columns: int


class Placing(NamedTuple):
    levels: list[list[Tile]]  # A level may have room for only the first of its units.
    sideways: bool  # whether the levels go from left to right, and not downward


def unit_label(name: str) -> str:
    """The end of a long name is kept, since that is where a square or a product shows."""
    if name.startswith("sin("):
        name = f"sin {name[4:-1]}"
    return name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME - 5]}…{name[-4:]}"


def place(levels: list[Level], width: int, height: int) -> Placing | None:
    """From left to right, unless a wide layer would have clearer maps along the pane's width."""

    def merit(placing: Placing) -> tuple[int, int, bool, bool]:
        shown = sum(map(len, placing.levels))
        hidden = placing.levels[1:-1] or placing.levels[:1]
        rows = min(CLEAR, *(tiles[0].rows for tiles in hidden))
        return shown, rows, placing.levels[0][0].rows > 1, placing.sideways

    if height < LOWEST:
        return None
    both = _sideways(levels, width, height), _downward(levels, width, height)
    return max(filter(None, both), key=merit, default=None)


def _name_widths(level: Level) -> list[int]:
    return [width_of(unit_label(name)) for name in level.names]


def _sideways(levels: list[Level], width: int, height: int) -> Placing | None:
    *mapped, outputs = levels
    margin, last = max(_name_widths(levels[0])) + 1, max(_name_widths(outputs))
    for most in range(TALLEST, 0, -1):
        rows = [clamp((height + 1) // len(level.names) - 1, 1, most) for level in mapped]
        rows[0] = min(
            rows[0], max(rows[1:], default=most)
        )  # The features never outshine the units.
        spare = width - margin - 2 * sum(rows) - last
        if spare >= len(mapped) * (SHORTEST_EDGES + 2 * (most - 1)):
            break
    else:
        return None
    placed, left = [], margin
    for level, size, wide in zip(levels, [*rows, 1], [*(2 * r for r in rows), last], strict=True):
        count = min(len(level.names), (height + 1) // (size + 1))
        placed.append(
            [Tile(top, left, size, wide) for top in _spread([size] * count, height, size + 1)]
        )
        left += wide + spare // len(mapped)
    return Placing(placed, sideways=True)


def _downward(levels: list[Level], width: int, height: int) -> Placing | None:
    *mapped, _ = levels
    for most in range(TALLEST, 0, -1):
        # A map may be one column short of square, if that gains it a row.
        wide = [clamp((width + 1) // len(level.names) - 1, 2, 2 * most) for level in mapped]
        if mapped[1:]:  # The features never outshine the units.
            wide[0] = min(wide[0], max(*wide[1:], 4), 2 * max(most - 1, min(most, 2)))
        rows = [(size + 1) // 2 for size in wide]
        spare = height - sum(rows) - 2  # The features' names take a line, and so do the outputs.
        needed = len(mapped) * max(most - 1, 1)
        if spare == needed - 1 and mapped[1:] and rows[0] > 1:  # The features give way first.
            rows[0], wide[0], spare = rows[0] - 1, 2 * rows[0] - 2, needed
        if spare >= needed:
            break
    else:
        return None
    placed, top = [], 1
    for index, level in enumerate(levels):
        names = _name_widths(level)
        size = rows[index] if level.maps else 1
        sizes = [wide[index]] * len(names) if level.maps else names
        slots = list(map(max, sizes, names)) if index == 0 else list(sizes)
        while sum(slots) + len(slots) - 1 > width:
            slots.pop()
        lefts = _spread(slots, width, 2 * size + 2)
        tiles = zip(lefts, slots, sizes, strict=False)
        placed.append([Tile(top, left + (slot - own) // 2, size, own) for left, slot, own in tiles])
        # The output has only a few edges, so the gaps before it get whatever does not divide.
        top += size + spare // len(mapped) + (index < spare % len(mapped))
    return Placing(placed, sideways=False) if all(placed) else None


def _spread(sizes: list[int], room: int, widest_gap: int) -> list[int]:
    """Where things of these sizes start, evenly spaced about the middle of the room."""
    gap = min((room - sum(sizes)) // max(len(sizes) - 1, 1), widest_gap)
    start = (room - sum(sizes) - gap * (len(sizes) - 1)) // 2
    return [start + sum(sizes[:index]) + gap * index for index in range(len(sizes))]
