"""What stands below the graph: the substep spelled out, or the table of the update."""

from rich.segment import Segment

from ....engine.debugger.explain.stepping.arithmetic import Nudge
from ....engine.debugger.explain.stepping.numerals import Numerals
from ....engine.figures import brief
from ....engine.views.graph.account import Updates
from ....engine.views.graph.graph import GraphContent
from ...drawing.figures import named_values
from ...drawing.lines import (
    Line,
    Lines,
    cell,
    clamp,
    first_fitting,
    indent,
    length,
    seg,
    width_of,
    wrap,
)
from ...terminal.palette import Palette
from .strip import strip_lines

FORMULA_LINES = 3
UPDATE_NUMBERS = 58  # the columns that an update takes after its weight's name


def account_lines(content: GraphContent, width: int, height: int, palette: Palette) -> Lines:
    """Lists are cut to `height`; formulas may run over it."""
    account, numerals = content.account, content.numerals
    remark = wrap(account.remark, width, palette.dim) if account.remark else []
    if updates := account.updates:
        room, numerals = height - len(remark), updates.numerals(numerals)
        return _updates(updates, content.parameters, width, room, numerals, palette) + remark
    lines = [line for formula in account.formulas for line in _formula(formula, width, palette)]
    if account.strip:
        lines += strip_lines(account.strip, width, numerals, palette)
    lines += named_values(
        account.features, width, max(height - len(lines) - len(remark), 1), palette
    )
    if account.nudge:
        check = _check(account.nudge, numerals, palette)
        if remark and length(remark[-1]) + 2 + length(check) <= width:
            remark[-1] += [Segment("  "), *check]
        else:
            remark.append(check)
    return lines + remark


def _formula(formula: str, width: int, palette: Palette) -> Lines:
    """A long one breaks before an =, so that each side stays whole if it can."""
    first, *sides = formula.split(" = ")
    parts = [first]
    for side in sides:
        if width_of(longer := f"{parts[-1]} = {side}") <= width - 2 * (len(parts) > 1):
            parts[-1] = longer
        else:
            parts.append(f"= {side}")
    later = (line for part in parts[1:] for line in wrap(part, width - 2, palette.text))
    lines = [*wrap(parts[0], width, palette.text), *indent(later, 2)]
    return lines if len(lines) <= 2 else wrap(formula, width, palette.text)[:FORMULA_LINES]


def _check(nudge: Nudge, numerals: Numerals, palette: Palette) -> Line:
    mark, style = {
        "agrees": ("✓", palette.good),
        "corner": ("(a corner: the two sides differ)", palette.warning),
        "differs": ("✗", palette.bad),
    }[nudge.verdict]
    # Further digits are the noise of subtracting.
    measured = numerals.figure(float(f"{round(nudge.measured, 9):.7g}"))
    return [seg("nudge: ", palette.dim), seg(f"{measured} {mark}", style)]


def _updates(
    updates: Updates, parameters: int, width: int, height: int, numerals: Numerals, palette: Palette
) -> Lines:
    figure, operand = numerals.figure, numerals.operand
    weights, rate = updates.weights, brief(updates.rate)
    shown = weights
    if len(weights) >= height:
        shown = sorted(weights, key=lambda each: -abs(each.new - each.old))[: max(height - 1, 1)]
    name = clamp(max(len(weight.name) for weight in shown), len("weight"), width - UPDATE_NUMBERS)
    # The column's title is spelled out if the row has room for it.
    extra = 0 if updates.plain else len("learning")
    title = "learning rate" if width >= name + UPDATE_NUMBERS + extra else "rate"
    rate_size = max(len(rate), len(title))

    def sum_of(old: str, rate: str, direction: str) -> str:
        return f"{old:>10} − {rate:>{rate_size}} × {direction:>11} = "

    titles = sum_of("old", title, "gradient" if updates.plain else "direction") + f"{'new':>10}"
    if not updates.plain:
        titles += f"{'gradient':>12}"
    if len(shown) < parameters:
        count = f"{len(shown)} of {parameters:,}"
        titles += first_fitting(
            (f"  largest {count}", f"  {count}", ""), width - name - len(titles)
        )
    lines = [[cell("weight", name, palette.dim), seg(titles, palette.dim)]]
    for weight in shown:
        line = [
            cell(weight.name, name, palette.accent),
            seg(sum_of(figure(weight.old), rate, operand(weight.direction)), palette.text),
            seg(f"{figure(weight.new):>10}", palette.title),
        ]
        if not updates.plain:
            line.append(seg(f"{figure(weight.gradient):>12}", palette.dim))
        lines.append(line)
    return lines
