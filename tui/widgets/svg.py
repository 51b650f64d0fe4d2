"""The screen as an SVG picture. Blocks and braille are drawn as shapes, so any font will do."""

from collections.abc import Sequence
from html import escape

from rich.cells import cell_len
from rich.color import Color
from rich.segment import Segment
from rich.style import Style

from ..terminal.palette import Palette
from .lines import Lines, length

WIDE, TALL = 9, 18
_DOTS = [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3)]
# The left, top, width and height of a block, in eighths of its cell.
_BLOCKS = {"▀": (0, 0, 8, 4), "▄": (0, 4, 8, 4)} | {
    c: (0, 0, n, 8) for n, c in enumerate("▏▎▍▌▋▊▉█", 1)
}


def as_svg(lines: Lines, palette: Palette) -> str:
    return document([shapes(lines, palette)], length(lines[0]), len(lines), palette)


def document(parts: Sequence[str], columns: int, rows: int, palette: Palette) -> str:
    width, height = columns * WIDE + 16, rows * TALL + 16
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="-8 -8 {width} {height}" width="{width}" '
        'font-family="DejaVu Sans Mono,Menlo,Consolas,monospace" font-size="15" xml:space="preserve">\n'
        f'<rect x="-8" y="-8" width="{width}" height="{height}" rx="8" fill="{_defaults(palette)[1]}"/>\n'
        + "\n".join(parts)
        + "\n</svg>\n"
    )


def shapes(lines: Lines, palette: Palette) -> str:
    boxes: dict[str, list[str]] = {}  # by colour; later boxes never overlap earlier ones
    blocks: dict[str, list[str]] = {}
    texts: list[str] = []
    for row, line in enumerate(lines):
        x, y = 0, row * TALL
        for text, style, _ in Segment.simplify(line):
            ink, paper = _colours(style or Style(), palette)
            if paper:
                boxes.setdefault(paper, []).append(_box(x, y, cell_len(text) * WIDE, TALL))
            letters, places = "", []
            for character in text:
                if character in _BLOCKS:
                    left, top, wide, tall = _BLOCKS[character]
                    box = _box(
                        x + left * WIDE / 8, y + top * TALL / 8, wide * WIDE / 8, tall * TALL / 8
                    )
                    blocks.setdefault(ink, []).append(box)
                elif "\u2800" <= character <= "\u28ff":
                    dots = (dot for bit, dot in enumerate(_DOTS) if ord(character) >> bit & 1)
                    blocks.setdefault(ink, []).extend(
                        _box(x + 1 + 4.5 * i, y + 1 + 4.5 * j, 2.5, 2.5) for i, j in dots
                    )
                elif character != " ":
                    letters += character
                    places.append(str(x))
                x += cell_len(character) * WIDE
            if letters:
                bold = ' font-weight="bold"' * bool(style and style.bold)
                texts.append(
                    f'<text x="{" ".join(places)}" y="{y + 14}" fill="{ink}"{bold} aria-label="{escape(text.strip())}">{escape(letters)}</text>'
                )
    paths = [
        f'<path fill="{colour}" shape-rendering="crispEdges" d="{"".join(parts)}"/>'
        for layer in (boxes, blocks)
        for colour, parts in layer.items()
    ]
    return "\n".join(paths + texts)


def _box(x: float, y: float, width: float, height: float) -> str:
    return f"M{x:g} {y:g}h{width:g}v{height:g}h-{width:g}z"


def _defaults(palette: Palette) -> tuple[str, str]:
    fallback = ("#000000", "#ffffff") if palette.look.light else ("#e5e5e5", "#000000")
    if palette.theme.ansi:  # the terminal's own, which cannot be known
        return fallback
    ink, paper = (
        Color.parse(name or "default")
        for name in (palette.colours.text, palette.colours.background)
    )
    return ink.get_truecolor().hex, paper.get_truecolor().hex


def _colours(style: Style, palette: Palette) -> tuple[str, str | None]:
    ink, paper = (
        c.get_truecolor().hex if c and not c.is_default else None
        for c in (style.color, style.bgcolor)
    )
    usual_ink, usual_paper = _defaults(palette)
    return (paper or usual_paper, ink or usual_ink) if style.reverse else (ink or usual_ink, paper)
