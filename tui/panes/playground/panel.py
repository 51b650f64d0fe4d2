"""The playground's controls, in lines, with a cursor that the arrows and the mouse move."""

from typing import NamedTuple

from rich.segment import Segment

from ....engine.debugger.parsing.values import show_value
from ....engine.debugger.playground.controls import Control
from ...drawing.lines import Line, Lines, cell, length, seg
from ...terminal.palette import Palette

LABELS = {"k": "neighbours", "units.1": "units"}
BUTTONS = "[− +]"


class Spot(NamedTuple):
    """Where a control stands."""

    control: Control
    row: int
    left: int
    right: int


class Panel:
    def __init__(self) -> None:
        self._name, self._spots = "data", []

    @property
    def chosen(self) -> Control:
        return self._here.control

    @property
    def row(self) -> int:
        """The cursor's line."""
        return self._here.row

    @property
    def _here(self) -> Spot:
        return next(spot for spot in self._spots if spot.control.name == self._name)

    def lay_out(
        self, groups: list[list[Control]], width: int, palette: Palette, lit: bool
    ) -> Lines:
        """Each group begins a line, and goes on to the next if it must."""
        names = [control.name for group in groups for control in group]
        if self._name not in names:  # It has gone, as units do with their layer.
            before = [spot.control.name for spot in self._spots[: self._spots.index(self._here)]]
            self._name = next(name for name in reversed(before) if name in names)
        lines: Lines = []
        self._spots: list[Spot] = []
        for group in groups:
            lines.append([])
            sizes = [length(_drawn(control, palette, False)) for control in group]
            gap = 2 if sum(sizes) + 2 * len(group) <= width else 1
            for control, size in zip(group, sizes, strict=True):
                if lines[-1] and length(lines[-1]) + gap + size > width:
                    lines.append([])
                line = lines[-1]
                line.append(Segment(" " * (gap if line else 1)))
                self._spots.append(Spot(control, len(lines) - 1, length(line), length(line) + size))
                line += _drawn(control, palette, lit and control.name == self._name)
        return lines

    def move(self, key: str) -> None:
        """Left and right go through all the controls, and up and down to the nearest in a line."""
        spots, here = self._spots, self._here
        if key in ("left", "right"):
            there = spots[(spots.index(here) + (1 if key == "right" else -1)) % len(spots)]
        else:
            row = (here.row + (1 if key == "down" else -1)) % (spots[-1].row + 1)
            there = min(
                (spot for spot in spots if spot.row == row),
                key=lambda spot: abs(spot.left - here.left),
            )
        self._name = there.control.name

    def click(self, column: int, row: int) -> str | None:
        """Choose the control there, and give the word for `tweak`, if the click changes it."""
        for spot in self._spots:
            if spot.row == row and spot.left <= column < spot.right:
                self._name = spot.control.name
                if spot.control.is_box:
                    return ""
                button = column - (spot.right - len(BUTTONS))
                return None if button < 0 else "-" if 2 * button < len(BUTTONS) - 1 else "+"
        return None


def _drawn(control: Control, palette: Palette, chosen: bool) -> Line:
    if control.is_box:
        label, name = [], seg(f" {control.name}", palette.title if control.value else palette.text)
        body = [seg("[x]" if control.value else "[ ]", palette.key), name]
    else:
        said = LABELS.get(control.name, "" if "." in control.name else control.name)
        label = [seg(f"{said} ", palette.dim)] if said else []
        # Every value gets the same room, so that the buttons stay under the mouse. Units seldom
        # need a second digit, and many layers must share a line.
        values = [control.value, *(() if "." in control.name else control.steps)]
        room = max(len(show_value(value)) for value in values)
        value = cell(show_value(control.value), room + 1, palette.title)
        body = [value, seg(BUTTONS, palette.key)]
    return label + ([seg(part.text, palette.badge) for part in body] if chosen else body)
