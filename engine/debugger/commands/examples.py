"""Commands that list examples, one by one or in groups."""

from ...errors import UserError
from ...views import layout
from ...views.examples import slices
from ...views.examples.printing import PRINTED, examples_text, printed
from ..debugger import Debugger
from ..parsing.values import read_count
from ..work import Work
from .command import Reply, command


def require_examples(debugger: Debugger) -> None:
    if not debugger.dataset.task.has_examples:
        raise UserError("A [graph] has no examples. Try `step`.")


@command("list [N|all]", lambda _: ["all"], passive=True)
def list_examples(debugger: Debugger, argument: str) -> Reply:
    """Show the examples as they are sorted and filtered. With no UI, print the first N."""
    require_examples(debugger)
    most = None if argument == "all" else read_count(argument) if argument else PRINTED
    layout.reveal(debugger, "examples")
    return Reply(output=lambda: examples_text(debugger, most))


@command("slices", passive=True)
def show_slices(debugger: Debugger, argument: str) -> Reply:
    """List the groups of rows on which the model does worst, beyond chance."""
    require_examples(debugger)
    if "slices" not in layout.visible(debugger):
        debugger.show(view="examples", panes=("slices", "examples"))
    layout.reveal(debugger, "slices")

    def output() -> Work[str]:
        found = yield from slices.content(debugger)
        title = f"At step {debugger.state.step}, among {found.looked_at}:"
        rows = [(one.condition, f"{one.rows:,}", one.error, one.others) for one in found.slices]
        titles = ("group", "rows", found.measure, "others")
        return f"{title}\n{printed([titles, *rows]) if rows else found.verdict}"

    return Reply(output=output)
