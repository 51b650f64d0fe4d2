"""libsvm and SVMlight lines: a label, then `index:value` for each number that is not zero."""

import re
from collections.abc import Sequence

import numpy as np

from ....engine.data.parse_numbers import Column
from ....engine.data.spelling import quoted
from ....engine.data.table import Table
from ....engine.data.vectors import Vector, join_rows
from ....engine.errors import UserError
from .checks import require_cells, several_labels
from .grid import HEAD
from .request import FEATURES, Request

NARROW = 200  # up to this many numbers in a row, each gets a column of its own
_LINE = re.compile(r"\s*+(?>(?:([^\s:#]++)(?!:))?)\s*+(?>(qid:\d++)?)([^#]*+)")


def looks_like_libsvm(lines: list[str], like: Sequence[str]) -> bool:
    # A file for a model must give the columns that it reads, and libsvm lines give only these.
    if like and not any(name == FEATURES or re.fullmatch(r"x\d+", name) for name in like):
        return False
    if "text" in like or lines[0].strip() in like:  # The second is the header of one column.
        return False
    head = [_parts(line) for line in lines[:HEAD] if line.strip() and line[0] != "#"]
    indices = [vector.indices for _, _, vector in head if vector is not None]
    # One pair on each line, such as 9:30, is more likely a time.
    pairs = any(len(each) > (not like) or 1 in each for each in indices)
    return len(indices) > 0.8 * len(head) and head[0][2] is not None and pairs


def _parts(line: str) -> tuple[str, str, Vector | None]:
    found = _LINE.match(line)
    assert found  # each part may be empty
    return found[1] or "", (found[2] or "").removeprefix("qid:"), Vector.of(found[3])


def read_libsvm(lines: list[str], request: Request) -> Table:
    source, rows = request.source, []
    for line_number, line in enumerate(lines, 1):
        if not line.strip() or line.lstrip()[0] == "#":
            continue
        label, query, vector = _parts(line)
        if vector is None or len(set(vector.indices.tolist())) < len(vector.indices):
            raise UserError(
                f"{quoted(line)} is not a libsvm line. "
                "Write a label, then each index once with its value, as in +1 3:0.5 70:1.",
                place=f"{source}, line {line_number}",
            )
        if "," in label and request.labelled:
            raise several_labels(f"{source}, line {line_number}", label.split(","))
        rows.append((line_number, label, query, vector))
    line_numbers, labels, queries, vectors = map(list, zip(*rows, strict=True))
    columns: dict[str, Column] = {"label": labels} if request.labelled or any(labels) else {}
    notes = [f"{source} is read as libsvm lines. data.raw=true reads them as text."]
    if any(queries):
        columns["qid"] = queries
        notes.append("Set data.group=qid to keep the rows of each query in one split.")
    request.found.replaced.append("text")
    columns |= vector_columns(vectors, request.like, source, notes)
    return Table(columns, source, np.array(line_numbers), notes=notes)


def vector_columns(
    vectors: list[Vector], like: Sequence[str], source: str, notes: list[str]
) -> dict[str, Column]:
    """Make columns x1, x2... unless they would be mostly zeros. Then make one of vectors."""
    if FEATURES in like:
        return {FEATURES: vectors}
    rows, indices, values = join_rows(vectors)
    if like:
        kept = np.unique([int(name[1:]) for name in like if re.fullmatch(r"x\d{1,15}", name)])
    else:
        kept = np.unique(indices)
        if indices.max(initial=0) > NARROW and 2 * len(values) < len(vectors) * len(kept):
            return {FEATURES: vectors}
    require_cells(len(vectors) * len(kept), source)
    known = np.isin(indices, kept)
    if unused := len(np.unique(indices[~known])):
        notes.append(f"Indices in {source} that the model does not use: {unused:,}.")
    matrix = np.zeros((len(kept), len(vectors)))
    matrix[np.searchsorted(kept, indices[known]), rows[known]] = values[known]
    return {f"x{index}": cells for index, cells in zip(kept.tolist(), matrix, strict=True)}
