"""What `why` and `try` print where there is no pane."""

from ...data.inputs import Inputs
from ...data.table import Table
from ...debugger.debugger import Debugger
from ...debugger.parsing.values import show_value
from ...figures import brief
from ...models.explaining.explanation import ColumnParts, Explanation
from ...models.explaining.reasons import explain
from ...text_table import indented

FEW_TERMS = 24  # More than this would push the columns' parts off the screen.
SHOWN_UNITS, SHOWN_CELL = 32, 30


def why_text(debugger: Debugger, heading: str, table: Table, inputs: Inputs, row: int) -> str:
    """The columns or the contrast lead. There is no key to press, so the plain terms follow."""
    found = explain(debugger.learner, debugger.state, table, inputs, row)
    sure = "" if found.confidence is None else f" ({found.confidence:.1%})"
    lines = [heading, f"prediction {found.prediction}{sure}"]
    if found.following:
        place = len(found.token_parts)
        lines.insert(1, f"Its hardest token is number {place}, which is {found.following}. There:")
    if debugger.display.terms or not (found.columns or found.contrast):
        lines[-1] += f", by {found.method}" if found.method else ""
        lines += _plain(debugger, found)
    else:
        if found.columns:
            lines += _columns(debugger, found.columns)
        elif found.contrast:
            lines += _contrast(debugger, found.contrast)
        if found.columns and len(found.terms) <= FEW_TERMS:
            lines += [f"The score, by {found.method}:", *_plain(debugger, found)]
        else:
            lines.append(f"After `toggle terms`, this lists each feature's {found.method}.")
    return "\n".join([*lines, f"score = {debugger.figure(found.score)}"])


def _columns(debugger: Debugger, found: ColumnParts) -> list[str]:
    rows = [("average row", "", debugger.figure(found.average_row), "")]
    for name, part in found.parts.items():
        cell = found.cells[name]
        cell = cell if len(cell) <= SHOWN_CELL else f"{cell[: SHOWN_CELL - 1]}…"
        factor = f"×{brief(found.factors[name], 3)}" if found.factors else ""
        rows.append((name, cell, debugger.signed(part), factor))
    rows.append(("this row", "", debugger.figure(found.this_row), ""))
    what = f"{found.unit} of {found.towards} against {found.against}"
    return [f"Each column's part of the {what if found.towards else found.unit}:", *indented(rows)]


def _contrast(debugger: Debugger, found: Explanation) -> list[str]:
    lead = debugger.figure(found.score)
    head = f"The label is {found.against}. {found.towards} leads it by {lead}, by {found.method}:"
    return [head, *_terms(debugger, found)]


def _terms(debugger: Debugger, found: Explanation) -> list[str]:
    lines = []
    for term in found.terms:
        value, weight, part = map(debugger.figure, (term.value, term.weight, term.part))
        lines.append(f"  {term.feature}  {value} × {weight} = {part}")
    return lines


def _plain(debugger: Debugger, found: Explanation) -> list[str]:
    lines = _terms(debugger, found)
    for near in found.neighbors:
        numbers = f"distance {brief(near.distance, 6)}  vote {brief(near.vote, 3)}"
        lines.append(f"  example {near.example}  {near.label}  {numbers}")
    for name, units in found.hidden:
        rest = f" and {len(units) - SHOWN_UNITS:,} more" * (len(units) > SHOWN_UNITS)
        lines.append(f"  {name}: {show_value(units[:SHOWN_UNITS].tolist(), 4)}{rest}")
    if scaling := debugger.dataset.task.scaling:
        lines.append(f"The target is scaled: it is {scaling}.")
    return lines
