"""Delimited text in which no header was found, so that the columns need names from elsewhere."""

from pathlib import PurePath

from ....engine.data.table import Table, plain_name
from ....engine.errors import UserError
from .building import build
from .cutting import SPACES, split_head, split_on_spaces, split_rows, with_blank_lines
from .grid import HEAD, Grid, fits_numbers, share_fitting, usual_width
from .header import by_position, no_header
from .label_lines import label_note
from .request import Request


def read_headerless(lines: list[str], heads: dict[str, Grid], request: Request) -> Table:
    """`heads` has the first rows as each possible separator would cut them.

    The names come from data.columns if they fit. Otherwise the columns are numbered, provided that
    the target was given by its position.
    """
    source = request.source
    if request.header and request.labelled:
        raise no_header(heads[next(iter(heads))].rows, request)
    start = next((at for at, line in enumerate(lines) if not line.startswith("#")), 0)
    if start and not request.raw and not any(line[:1] == "#" for line in lines[start:HEAD]):
        heads = {separator: split_head(lines[start:], separator, request) for separator in heads}
    else:
        start = 0
    usual = {separator: usual_width(grid.rows) for separator, grid in heads.items()}
    steady = [
        separator
        for separator, grid in heads.items()
        if share_fitting(grid.rows, usual[separator]) > 0.8
    ]
    separator = next((separator for separator in steady if usual[separator] > 1), None)
    namings = request.namings()
    for names in namings:
        for other in steady:
            if usual[other] == len(names) > 1:
                at = _label_beside_text(names, heads[other], request) if other == SPACES else None
                if at is not None:
                    labels = [row[at].strip() for row in heads[other].rows if at < len(row)]
                    if sum(map(request.may_be_label, labels)) <= 0.8 * len(labels):
                        continue
                grid = split_rows(lines, start, other, len(names), request)
                table = build(names, grid, request)
                if at is not None:
                    part = "last word" if at else "first word"
                    table.notes.append(label_note(part, grid.rows[0][at], names[1 - at], request))
                return _noting_comments(table, start)
    if (
        separator
        and not namings
        and request.target_index is not None
        and request.target_index < usual[separator]
    ):
        grid = split_rows(
            lines, start, separator, usual[separator] + (separator == SPACES), request
        )
        return _noting_comments(by_position(grid, usual[separator], request), start)
    # For a model that reads only `text`, each line of a plain text file is one row.
    prose = not request.labelled and PurePath(source).suffix.lower() not in (".csv", ".tsv")
    if prose and not namings and tuple(map(plain_name, request.wanted)) == ("text",):
        namings = [tuple(request.wanted)]
    if namings and separator in (None, SPACES):
        names = namings[-1]
        if len(names) == 1 or SPACES in heads:
            grid = split_on_spaces(lines, len(names))
            if len(names) == 1 and not request.labelled:
                grid = with_blank_lines(grid)
            return build(names, grid, request)
    separator = separator or max(
        heads, key=lambda separator: (separator != SPACES, usual[separator])
    )
    if request.columns:
        raise UserError(
            f"data.columns names {len(request.columns)} columns, but most rows have "
            f"{usual[separator]}. Name each column, or the separator with --set data.separator=...",
            place=source,
        )
    raise no_header(heads[separator].rows, request)


def _label_beside_text(names: tuple[str, ...], head: Grid, request: Request) -> int | None:
    """The label's index, if rows to predict for could be a label and a text, or a text alone."""
    target, plain = plain_name(request.target or ""), list(map(plain_name, names))
    if request.labelled or len(names) != 2 or target not in plain:
        return None
    at = plain.index(target)
    return None if all(fits_numbers(row[1 - at]) for row in head.rows if len(row) == 2) else at


def _noting_comments(table: Table, count: int) -> Table:
    if count:
        table.notes.append(
            f"Lines at the top of {table.source} that start with # are skipped: {count:,}. "
            "data.raw=true keeps them."
        )
    return table
