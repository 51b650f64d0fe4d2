"""What stands below the graph: the substep spelled out, or the table of the update."""

from rich.segment import Segment

from ....engine.debugger.explain.arithmetic import Nudge, figure, operand
from ....engine.figures import brief
from ....engine.views.graph.accounts import Account, Updates
from ...drawing.figures import named_values
from ...drawing.lines import Line, Lines, cell, clamp, indent, length, seg, wrap
from ...terminal.palette import Palette
from .strip import strip_lines

FORMULA_LINES = 2
FEW_UPDATES = 6  # up to so many updates are all shown, even if the graph gets less room
UPDATE_NUMBERS = 58  # the columns that an update takes after its weight's name


def account_lines(
    account: Account, parameters: int, width: int, height: int, palette: Palette
) -> Lines:
    """Lists are cut to `height`; formulas may run over it."""
    remark = wrap(account.remark, width, palette.dim) if account.remark else []
    if account.updates:
        return _updates(account.updates, parameters, width, height - len(remark), palette) + remark
    lines: Lines = []
    for formula in account.formulas:
        margin = 2 if formula.startswith("=") else 0
        lines += indent(wrap(formula, width - margin, palette.text)[:FORMULA_LINES], margin)
    if account.path:
        lines += indent(wrap(f"along {account.path}", width - 2, palette.dim)[:FORMULA_LINES], 2)
    if account.strip:
        lines += strip_lines(account.strip, width, palette)
    lines += named_values(
        account.features, width, max(height - len(lines) - len(remark), 1), palette
    )
    if account.nudge:
        check = _check(account.nudge, palette)
        if remark and length(remark[-1]) + 2 + length(check) <= width:
            remark[-1] += [Segment("  "), *check]
        else:
            remark.append(check)
    return lines + remark


def _check(nudge: Nudge, palette: Palette) -> Line:
    mark, style = {
        "agrees": ("✓", palette.good),
        "corner": ("(a corner: the two sides differ)", palette.warning),
        "differs": ("✗", palette.bad),
    }[nudge.verdict]
    measured = figure(round(nudge.measured, 9))  # further digits are the noise of subtracting
    return [seg("nudge: ", palette.dim), seg(f"{measured} {mark}", style)]


def _updates(updates: Updates, parameters: int, width: int, height: int, palette: Palette) -> Lines:
    weights, rate = updates.weights, brief(updates.rate)
    shown = weights if len(weights) <= FEW_UPDATES else weights[: max(height - 1, 1)]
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
    which = f"  largest {len(shown)} of {parameters:,}"
    if len(shown) < parameters and name + len(titles) + len(which) <= width:
        titles += which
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
