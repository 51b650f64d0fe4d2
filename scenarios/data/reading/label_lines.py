"""Text with no header in which each line is a label, white space, and then a text or numbers."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain

from ....engine.data.spelling import quoted
from ....engine.data.table import Table, plain_name
from .building import build
from .cutting import split_on_spaces
from .grid import Grid, fits_numbers, usual_width
from .request import Request

_PLAIN_LABEL = re.compile(r"[-+]?\d+|__label__\S+")


def are_label_lines(head: list[str], request: Request) -> bool:
    """Whether each line is one of a few labels, then white space, then text."""
    pairs = [line.split(None, 1) for line in head]
    if any(re.search('[,;|"]', pair[0]) or "\t" in "".join(pair[1:]).strip() for pair in pairs):
        return False
    if not request.labelled and "\t" not in head[0].strip():
        if len(words := head[0].split()) <= 2 and request.is_met_by(words):
            return False  # This is a header.
        # A space also follows the first word of a text, so only the model can tell a label.
        labels = sum(request.may_be_label(pair[0]) for pair in pairs)
        return labels > 0.8 * len(pairs) and any(len(pair) == 2 for pair in pairs)
    counts = Counter(pair[0] for pair in pairs)
    if all(_PLAIN_LABEL.fullmatch(label) for label in counts):
        return any(len(pair) == 2 for pair in pairs)
    return counts[pairs[0][0]] > 1 and len(counts) <= max(2, len(pairs) // 8)


def read_label_lines(lines: list[str], head: list[str], request: Request) -> Table:
    """What follows the label is a text, unless nearly every line has equally many numbers."""
    rows = [line.split()[1:] for line in head]
    width = usual_width(rows)
    steady = width > 1 and sum(len(row) == width for row in rows) > 0.9 * len(rows)
    as_text = request.columns or request.raw or "text" in request.like
    if as_text or not steady or not all(map(fits_numbers, chain(*rows))):
        names = request.columns or ("label", "text")
        if not request.labelled and plain_name(names[0]) not in map(plain_name, request.wanted):
            return _without_labels(lines, names, request)
        return build(names, split_on_spaces(lines, 2), request)
    names = ["label", *(f"x{n}" for n in range(1, width + 1))]
    request.found.settled["columns"] = names
    request.found.replaced.append("text")
    table = build(names, Grid.of(line.split() for line in lines), request)
    table.notes.append(
        f"{request.source} has no header, so each line is read as a label and the numbers x1 to "
        f"x{width}. If the label comes last, use --target last. data.raw=true reads them as text."
    )
    return table


def _without_labels(lines: list[str], names: Sequence[str], request: Request) -> Table:
    """Texts to predict for. A line that starts with no label keeps all its words."""
    grid = split_on_spaces(lines, 2)
    for at, ((word, _), line_number) in enumerate(zip(*grid, strict=True)):
        line = lines[line_number - 1].strip()
        if not (request.may_be_label(word) or line.startswith(f"{word}\t")):
            grid.rows[at] = ("", line)
    table = build(names, grid, request)
    if labels := [word for word, _ in grid.rows if word]:
        table.notes.append(label_note("first word", labels[0], names[1], request))
    return table


def label_note(part: str, label: str, column: str, request: Request) -> str:
    return (
        f"The {part} on a line of {request.source}, such as {quoted(label)}, is taken for its "
        f"label, which the model is not shown. If it is part of the text, add a first line that "
        f"says {column}."
    )
