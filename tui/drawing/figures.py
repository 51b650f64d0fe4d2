"""How every pane writes a signed number, a verdict, a class and a list of named values."""

from collections.abc import Iterable

from rich.segment import Segment
from rich.style import Style

from ...engine.figures import brief
from ..terminal.palette import Palette
from .lines import Lines, abridged, cell, flow, seg
from .text import number


def sign_style(value: float, palette: Palette) -> Style:
    if value > 0:
        return palette.positive
    return palette.negative if value < 0 else palette.dim


def signed(value: float, width: int, palette: Palette) -> Segment:
    """A number with its sign and the colour of its sign, and a space before it."""
    return cell(number(value, width - 1, sign=True), width, sign_style(value, palette), "right")


def verdict(right: bool | None, palette: Palette) -> Segment:
    """A tick or a cross. A predicted number gets neither."""
    if right is None:
        return seg(" ", palette.text)
    return seg("✓", palette.good) if right else seg("✗", palette.bad)


def answer(prediction: str, right: bool | None, palette: Palette) -> Segment:
    """A prediction after its tick or cross, and in that mark's colour."""
    mark, style, _ = verdict(right, palette)
    return seg(f"{mark} {prediction}".strip(), palette.title if right is None else style)


def class_marks(labels: Iterable[int], palette: Palette) -> list[tuple[str, Style]]:
    """The glyph and the colour of each example's class, as a map takes them."""
    return [(palette.marker(label), palette.series(label)) for label in labels]


def key_entry(index: int, name: str, palette: Palette) -> Segment:
    """The name of a class or a curve, after its glyph and in its colour."""
    return seg(f"{palette.marker(index)} {name}", palette.series(index))


def shared_prefix(names: list[str]) -> str:
    """The prefix that all the names start with, such as `text pattern:`, if there is one."""
    prefix = names[0][: names[0].find(":") + 1] if names else ""
    return prefix if all(name.startswith(prefix) for name in names) else ""


def named_values(
    values: Iterable[tuple[str, float]], width: int, most: int, palette: Palette
) -> Lines:
    """`name = value`, one after another, on at most so many lines."""

    def pieces() -> Iterable[Segment]:
        for name, value in values:
            yield seg(f"{abridged(name, width - 10)} = {brief(value)}", palette.accent)
            yield Segment("   ")

    lines = flow(pieces(), width, most)
    return [line for line in lines if line]
