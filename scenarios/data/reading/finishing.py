"""The last step of reading, which rows from Python and from a scenario go through too."""

from ....engine.data.table import Table, plain_name
from ....engine.errors import UserError
from .converting import convert, rebuilt
from .request import Request


def finish_file(table: Table, request: Request) -> Table:
    if not len(table):
        raise UserError(f"{request.source} has no rows of data. Save or export it again.")
    table.decimal, table.dates = request.decimal, request.dates
    return finish(table, request)


def finish(table: Table, request: Request) -> Table:
    """Find the target and convert awkward cells, for a table from a file or from Python."""
    target = _target_by_position(table, request)
    table = convert(table, request, target or request.target)
    if target:
        note = f"The target, by its position, is the column {target!r}."
        table = rebuilt(table, table.columns, [note])
        table.aliases = {plain_name(request.target or ""): target}
        request.found.settled["target"] = target
    for name in request.wanted:
        table.resolve(name)
    return table


def _target_by_position(table: Table, request: Request) -> str | None:
    names, index = list(table.columns), request.target_index
    if index is None or plain_name(request.target or "") in map(plain_name, names):
        return None
    if index >= len(names):
        raise UserError(
            f"{table.source} has no column {request.target!r}, by name or by position: it has "
            f"{len(names):,}. Give a name, a position counted from 1, or last."
        )
    return names[index]
