"""An example in pictures: its tinted words, its image, its activations and its loss over time."""

import numpy as np
from rich.segment import Segment
from rich.style import Style

from ....engine.arrays import Array
from ....engine.models.explaining.explanation import Explanation
from ....engine.views.examples.why import Piece, WhyContent
from ...drawing import picture
from ...drawing.bars import sparkline
from ...drawing.chart import Series, draw_chart
from ...drawing.fields import enlarge, has_halves, image_size, scale_key, scaled
from ...drawing.lines import Line, Lines, beside, cell, clamp, flow, indent, length, seg
from ...drawing.text import number
from ...terminal.palette import Palette

UNSEEN = Style(italic=True, strike=True)
FAINTEST = 0.04  # a word with less of the largest part is left plain
TALLEST_IMAGE, LONGEST_SPARKLINE = 16, 40
LABEL, ACTIVATION = 9, 6  # columns


def tinted(pieces: list[Piece], scale: float, palette: Palette) -> Line:
    """`scale` is the part that gets the deepest colour."""

    def style(part: float | None) -> Style:
        if part is None:
            return palette.dim + UNSEEN
        return palette.heat(part / scale) if abs(part) > FAINTEST * scale else palette.text

    return [seg(text, style(part)) for text, part in pieces]


def _sides(found: Explanation) -> tuple[str, str]:
    """What a positive part does, and what a negative one does."""
    if not found.towards:
        return "raises", "lowers"
    return f"for {found.towards}", f"for {found.against}" if found.against else "against"


def tint_key(found: Explanation, palette: Palette) -> Line:
    higher, lower = _sides(found)
    return [seg(higher, palette.heat(0.7)), Segment(" "), seg(lower, palette.heat(-0.7))]


def images(content: WhyContent, image: Array, width: int, height: int, palette: Palette) -> Lines:
    """The image, and beside it each pixel's part of the score."""
    rows, columns = image_size(image, (width - 2) // 2, min(height - 1, TALLEST_IMAGE))
    given = [
        *picture.grey(palette, enlarge(scaled(image), rows, columns)),
        [seg("image", palette.dim)],
    ]
    if content.saliency is None:
        return given
    left = max(columns, len("image"))
    right = width - left - 2
    key = scale_key(palette, *reversed(_sides(content.found)))
    if length(key) > right:
        # Tinted words would not explain a picture that is drawn in glyphs.
        key = (
            tint_key(content.found, palette)
            if has_halves(palette)
            else scale_key(palette, "−", "+")
        )
    parts = picture.signed(palette, enlarge(scaled(content.saliency), rows, columns))
    return beside([given, [*parts, key]], [left, right], 2)


def activations(layers: list[tuple[str, Array]], width: int, most: int, palette: Palette) -> Lines:
    """Each layer as numbers if it fits on `most` lines, and otherwise as one line of glyphs."""
    lines, room = [], max(width - LABEL, ACTIVATION)
    for name, values in layers:
        scale = max(float(np.abs(values).max()), 1)
        if len(values) <= room // ACTIVATION * most:
            marks = [
                cell(
                    number(x, ACTIVATION - 1, sign=True),
                    ACTIVATION,
                    palette.heat(x / scale),
                    "right",
                )
                for x in values.tolist()
            ]
            first, *rest = flow(marks, room)
        else:
            shares = (values[: room + 1] / scale).tolist()
            first, rest = [Segment(palette.heat_glyph(x), palette.heat(x)) for x in shares], []
        lines += [[cell(name, LABEL, palette.dim), *first], *indent(rest, LABEL)]
    return lines


@np.errstate(all="ignore")  # A diverged run has infinite losses.
def loss_line(steps: Array, losses: Array, step: int, width: int, palette: Palette) -> Line:
    """The example's loss along the run, as a row of bars with the cursor's lit."""
    ends = f" {number(losses[0], 5)} → {number(losses[-1], 5)}"
    at = np.linspace(0, steps[-1], clamp(width - LABEL - len(ends), 2, LONGEST_SPARKLINE))
    heights = np.interp(at, steps, losses) / (np.nanmax(losses, initial=0) or 1)
    bars, here = sparkline(np.nan_to_num(heights).clip(0, 1)), int(np.abs(at - step).argmin())
    return [
        cell("its loss", LABEL, palette.dim),
        Segment(bars[:here], palette.train),
        Segment(bars[here], palette.key),
        Segment(bars[here + 1 :], palette.train),
        seg(ends, palette.dim),
    ]


def loss_chart(
    steps: Array, losses: Array, step: int, width: int, height: int, palette: Palette
) -> Lines:
    series, span = [Series(steps, losses, palette.train)], (0, np.nanmax(losses, initial=0))
    chart = draw_chart(
        series, width, height - 1, palette, y_range=span, cursor=step, x_label="step"
    )
    return [[seg("its loss along the run", palette.dim)], *chart]
