"""Text with no header in which each line is a label, white space, and then a text or numbers."""

import re
from collections import Counter
from itertools import chain

from ....engine.data.table import Table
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
    counts = Counter(pair[0] for pair in pairs)
    if all(_PLAIN_LABEL.fullmatch(label) for label in counts):
        return any(len(pair) == 2 for pair in pairs)
    if not request.labelled and len(head) < 10 and "\t" not in head[0]:
        return False  # A few plain sentences may well start with the same word.
    return counts[pairs[0][0]] > 1 and len(counts) <= max(2, len(pairs) // 8)


def read_label_lines(lines: list[str], head: list[str], request: Request) -> Table:
    """What follows the label is a text, unless nearly every line has equally many numbers."""
    rows = [line.split()[1:] for line in head]
    width = usual_width(rows)
    steady = width > 1 and sum(len(row) == width for row in rows) > 0.9 * len(rows)
    as_text = request.columns or request.raw or "text" in request.like
    if as_text or not steady or not all(map(fits_numbers, chain(*rows))):
        names = request.columns or ("label", "text")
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
