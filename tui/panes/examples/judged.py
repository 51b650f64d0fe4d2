"""What the panes that judge a model on one split have in common."""

from ...drawing.lines import Line, joined, length, seg
from ...terminal.palette import Palette


def split_heading(split: str, figures: list[str], width: int, palette: Palette) -> Line:
    """Which rows are shown, and then as many of the figures as fit."""
    parts = [[seg(text, palette.text)] for text in figures]
    if split == "test":
        parts.insert(min(len(parts), 1), [seg("do not tune on these", palette.bad)])
    first = parts.pop(0) if parts else []
    is_tight = split == "validation" and len(split) + 1 + length(first) > width
    name = seg("val " if is_tight else f"{split} ", palette.text)
    return joined([[name, *first], *parts], "  ", width)
