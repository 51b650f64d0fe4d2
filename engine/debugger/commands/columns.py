"""Commands that ask what a table's columns do for the model as a whole."""

from ...data.table import plain_name
from ...errors import UserError, suggest
from ...text_table import indented
from ...views.examples.dependence import choices, chosen, dependence_on
from ...views.examples.importance import has_columns, importance
from ...views.layout import reveal
from ..debugger import Debugger
from ..explain.columns.dependence import Dependence
from ..explain.columns.importance import Importance
from ..work import Work
from .command import Reply, command

MOVES = {"+1": 1, "-1": -1}


def _require_table(debugger: Debugger, what: str) -> None:
    if not has_columns(debugger.learner):
        instead = "`step`" if not debugger.dataset.task.has_examples else "`why` or `features`"
        raise UserError(
            f"`{what}` is for tables with numbers, dates or categories, and this model reads none. "
            f"Try {instead}."
        )


def importance_of_columns(debugger: Debugger) -> Work[Importance]:
    _require_table(debugger, "importance")
    return importance(debugger)


def dependence_on_column(debugger: Debugger, typed: str) -> Work[Dependence]:
    _require_table(debugger, "dependence")
    return dependence_on(debugger, _column(debugger, typed))


def _column(debugger: Debugger, typed: str) -> str:
    names, table = choices(debugger), debugger.dataset.table
    meant = {plain_name(typed), plain_name(table.resolve(typed) if table.has(typed) else typed)}
    if typed in names:
        return typed
    if found := next((name for name in names if plain_name(name) in meant), None):
        return found
    if table.has(typed):
        raise UserError(
            f"The model does not read {table.resolve(typed)!r} as numbers, dates or categories, so "
            f"it has no curve. {suggest('', names)}"
        )
    raise UserError(f"There is no column {typed!r}. {suggest(typed, names)}")


@command("importance", passive=True)
def show_importance(debugger: Debugger, argument: str) -> Reply:
    """Rank a table's columns by how much worse the model does when each is shuffled."""
    _require_table(debugger, "importance")
    reveal(debugger, "importance")

    def output() -> Work[str]:
        found, figure = (yield from importance(debugger)), debugger.figure
        times = "once" if found.shuffles == 1 else f"{found.shuffles} times"
        head = (
            f"{found.split} {found.metric} is {figure(found.unshuffled)} on {found.rows:,} rows. "
            f"With one column shuffled ({times}), it is worse by:"
        )
        spreads = {name: f"± {std:.2g}" * (found.shuffles > 1) for name, std in found.std.items()}
        rows = [(name, figure(worse), spreads[name]) for name, worse in found.columns.items()]
        return "\n".join([head, *indented(rows)])

    return Reply(output=output)


def _columns(debugger: Debugger) -> list[str]:
    return list(choices(debugger)) if has_columns(debugger.learner) else []


@command("dependence [COLUMN|+1|-1]", _columns, passive=True)
def show_dependence(debugger: Debugger, argument: str) -> Reply:
    """Show how the prediction moves with one column, while the others stay as they are."""
    _require_table(debugger, "dependence")
    names, column = list(choices(debugger)), chosen(debugger)
    if argument in MOVES:
        column = names[(names.index(column) + MOVES[argument]) % len(names)]
    elif argument:
        column = _column(debugger, argument)
    debugger.show(column=column)
    reveal(debugger, "dependence")

    def output() -> Work[str]:
        found = yield from dependence_on(debugger, column)
        head = f"The mean {found.unit} of {found.rows:,} training rows, with {column} set to:"
        rows = [(column, "rows", *(found.classes or [found.unit]))]
        for label, share, means in zip(found.labels, found.shares, found.predictions, strict=True):
            rows.append((label, f"{share:.1%}", *map(debugger.figure, means.tolist())))
        return "\n".join([head, *indented(rows)])

    return Reply(output=output)
