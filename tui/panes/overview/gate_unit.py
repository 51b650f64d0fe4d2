"""One unit of a gate, with the numbers of one line of the truth table on its wires."""

from rich.segment import Segment

from ....engine.views.overview.gate import Unit
from ...drawing.figures import sign_style
from ...drawing.lines import Line, Lines, cell, clamp, length, seg, width_of
from ...terminal.palette import Palette
from .lights import lamp, rounded

LONGEST_NAME = 8
Wire = tuple[str, float, bool]  # what feeds a unit: a name, a value, and whether that is on


def unit_lines(
    unit: Unit,
    wires: list[Wire],
    total: float,
    out: tuple[str, bool],
    is_wide: bool,
    tall: int,
    palette: Palette,
) -> Lines:
    """Each input times its weight, wired into a box that holds their sum and the result."""
    figure = 5 if is_wide else 4
    name = min(max(width_of(wire[0]) for wire in wires), LONGEST_NAME) + 1
    terms: list[tuple[Line, float]] = [
        (
            [
                cell(n, name, palette.text),
                lamp(on_wire(x), 4, on, palette),
                seg(" × ", palette.dim),
            ],
            w,
        )
        for (n, x, on), w in zip(wires, unit.weights, strict=True)
    ]
    if unit.bias is not None:
        terms.append(([cell("bias   ", name + 7, palette.text, "right")], unit.bias))
    lines: Lines = []
    for index, (start, weight) in enumerate(terms):
        ink, wire = sign_style(weight, palette), " ────" if is_wide else "─"
        line = [*start, cell(rounded(weight, figure), figure, ink, "right")]
        for row, part in enumerate(taller(line, tall), -(tall // 2)):
            bus = "│" if index or row > 0 else " "
            end = f"{bus:>{len(wire) + 1}}" if row else wire + ("┤" if index else "╮")
            lines.append([*part, seg(f"{end} ", palette.text)])
    inner, (answer, on) = length(lines[0]) - 2, out
    size = clamp(width_of(answer) + 2 * is_wide, 4, inner - figure - 7)
    inside = [
        cell(f"sum {rounded(total, figure)} →", inner - size - 1, palette.text, "right"),
        Segment(" "),
        lamp(answer, size, on, palette),
    ]
    top = f" {unit.name} "[: inner - 1].ljust(inner - 1, "─")
    side = seg("│", palette.text)
    return [
        *lines,
        [seg(f"╭{top}┴╮", palette.text)],
        *taller([side, *inside, side], tall),
        [seg(f"╰{'─' * inner}╯", palette.text)],
    ]


def blank(line: Line) -> Line:
    """Only the line's upright rules and its lit blocks."""
    return [p if p.text == "│" else Segment(" " * length([p]), p.style) for p in line]


def taller(line: Line, rows: int) -> Lines:
    return [line if row == rows // 2 else blank(line) for row in range(rows)]


def on_wire(value: float) -> str:
    """At most four characters. Whole numbers, such as a gate's inputs, have no decimals."""
    return (
        str(int(value))
        if value.is_integer() and abs(value) < 100
        else rounded(value, 4, sign=False)
    )
