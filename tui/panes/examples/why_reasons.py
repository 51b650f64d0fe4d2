"""The reasons for a prediction, as a table: each feature's part, or the neighbours that voted."""

from rich.segment import Segment

from ....engine.figures import brief
from ....engine.models.explaining.explanation import Neighbor, Term
from ....engine.views.examples.why import WhyContent
from ...drawing.bars import bar
from ...drawing.figures import shared_prefix, sign_style, signed
from ...drawing.lines import Line, Lines, abridged, cell, clamp, fit, joined, seg, width_of
from ...drawing.text import number
from ...terminal.palette import Palette

PART, LONGEST_BAR = 7, 24  # columns
NO_SUM = "  (not their sum)"
SHORTEST_NAME = 14  # rather than cut names to less than this, the products are left out


def term_lines(content: WhyContent, count: int, width: int, palette: Palette) -> Lines:
    """The first `count` terms. The rest are summed into one row, so that the column adds up."""
    found, terms = content.found, content.found.terms[:count]
    exact = found.method != "gradient × input"
    method = found.method if exact else "input × gradient"
    room = width - len(method) - PART
    longest = max((width_of(term.feature) + 1 for term in terms), default=0)
    # Where the names would be cut, a prefix that they share is written once, as their heading.
    named = [term.feature for term in terms if term.index >= 0]
    prefix = shared_prefix(named) if longest > room else ""
    if prefix:
        longest = max(width_of(term.feature.removeprefix(prefix)) + 1 for term in terms)
    fits = room >= min(longest if prefix else longest * 2 // 3, SHORTEST_NAME + 10)
    product = len(method) if fits else 0
    name = min(width - product - PART, width if prefix else max(longest + 1, SHORTEST_NAME))
    bars = min(width - name - product - PART - 1, LONGEST_BAR)
    scale = max((abs(term.part) for term in terms), default=0) or 1

    def line(label: str, factors: str, part: float) -> Line:
        return [
            cell(abridged(label, name - 1), name, palette.text),
            cell(factors, product, palette.dim, "right"),
            signed(part, PART, palette),
        ]

    right = f"{method}{'part':>{PART}}" if product else method
    left = name + product + PART - len(right)
    heading = abridged(f"{prefix}…", left - 1) if prefix else "feature"
    lines = [[cell(heading, left, palette.dim), seg(right, palette.dim)]]
    for term in terms:
        lines.append(line(term.feature.removeprefix(prefix), _factors(term), term.part))
        if bars > 2:
            style = sign_style(term.part, palette)
            lines[-1] += [Segment(" "), bar(abs(term.part) / scale, bars, style)]
    left_out = found.terms[count:]
    if more := content.more_terms + len(left_out):
        lines.append(line(f"{more:,} more", "", content.more_sum + sum(t.part for t in left_out)))
    total = [seg("sum: score" if exact else "score", palette.title)]
    if found.against:
        total = [
            seg("sum: " if exact else "", palette.title),
            seg(found.towards, palette.positive),
            seg(" over ", palette.title),
            seg(found.against, palette.negative),
        ]
    elif found.towards:  # the class gets the same colour as the parts that count for it
        total.append(seg(f" for {found.towards}", palette.positive))
    note_follows = bars >= len(NO_SUM)
    if not exact and not note_follows:
        total = joined([total, [seg("(not a sum)", palette.dim)]], " ", name + product)
    score = cell(number(found.score, PART - 1, sign=True), PART, palette.title, "right")
    lines.append([*fit(total, name + product), score])
    if not exact and note_follows:
        lines[-1].append(seg(NO_SUM, palette.dim))
    return lines


def _factors(term: Term) -> str:
    value = brief(term.value) if len(brief(term.value)) <= 5 else number(term.value, 5)
    return f"{value} × {number(term.weight):>6}"


def neighbor_lines(neighbors: list[Neighbor], width: int, palette: Palette) -> Lines:
    if not neighbors:
        return [[seg("Nothing is stored yet. Press n.", palette.dim)]]
    label = clamp(max(width_of(near.label) for near in neighbors), len("label"), 12)
    head = f"{'near':>5} {'label':<{label}} distance  vote"
    rest = width - len(head)
    lines = [[seg(head, palette.dim)]]
    for near in neighbors:
        line = [
            cell(f"#{near.example}", 5, palette.dim, "right"),
            cell(f" {near.label}", label + 1, palette.text),
            cell(number(near.distance), 9, palette.text, "right"),
            cell(f"{near.vote:.0%}", 6, palette.text, "right"),
        ]
        if rest >= SHORTEST_NAME:
            line.append(cell(f"  {near.caption}", rest, palette.dim))
        lines.append(line)
    return lines
