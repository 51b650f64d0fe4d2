"""Commands about the search that chooses a table's model."""

from ...data.metric_names import show_metric
from ...errors import UserError
from ...text_table import aligned
from ...views import layout
from ..candidates import Candidates
from ..debugger import Debugger
from ..parsing.values import read_count
from ..runs import Run
from .command import Reply, Request, command


@command("candidates [N]")
def candidates(debugger: Debugger, argument: str) -> Reply:
    """Show the models that were tried for your table, or start a run of number N."""
    if not (found := debugger.candidates):
        raise UserError(
            "There are no candidates to list. They are tried when a table is opened with only its "
            "target, and a saved run holds only the one that was kept."
        )
    if not argument:
        layout.reveal(debugger, "candidates")
        return Reply(found.verdict, output=lambda: _table(found))
    number = read_count(argument)
    if not 1 <= number <= len(found.tried):
        raise UserError(f"There is no candidate {number}. Give 1 to {len(found.tried)}.")
    name = found.tried[number - 1].name
    debugger.switch(Run(found.setups[number - 1], name))
    return Reply(f"Run {debugger.current + 1} is candidate {number}, {name}. It is at step 0.")


@command("skip", passive=True)
def skip(debugger: Debugger, argument: str) -> Reply:
    """End the search for a model, and keep the best so far."""
    if not debugger.candidates or debugger.candidates.chosen is not None:
        raise UserError("No search is under way.")
    return Reply(request=Request("skip"))


def _table(found: Candidates) -> str:
    names = found.shown_metrics
    rows = [["", "model", *names, ""]]
    for index, each in enumerate(found.tried):
        figures = [show_metric(name, each.metrics[name]) if each.metrics else "" for name in names]
        rows.append([str(index + 1), each.name, *figures, found.remark(index)])
    return f"{aligned(rows, names=2)}\n{found.verdict}"
