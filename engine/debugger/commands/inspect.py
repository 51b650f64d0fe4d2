"""Commands that ask about the model. In the UI a pane answers; elsewhere, text does."""

from ...errors import UserError, suggest
from ...models.weight_names import some_names
from ...views.examples.why_text import why_text
from ...views.graph.plot import describe_plot, functions
from ...views.layout import panes, reveal, visible
from ..debugger import Debugger
from ..parsing.examples import echo, read_example, read_inputs
from ..parsing.values import show_value
from ..quantities.lookup import quantity, quantity_names
from ..quantities.quantity import prepare
from ..work import Work
from .command import Reply, command

# These panes show typed input.
FOLLOW_INPUT = {
    "stages", "filters", "words", "memory", "influence", "probabilities", "tokens", "attention",
    "gate", "road", "conversation", "patterns",
}  # fmt: skip


def _weights(debugger: Debugger) -> list[str]:
    return some_names(debugger.learner.parameters)


@command("print X", lambda debugger: quantity_names(debugger.run), passive=True)
def print_value(debugger: Debugger, argument: str) -> Work[Reply]:
    """Show a value: a metric, a weight, a scenario key, `score 3` or `gradient x1->h1`."""
    found = quantity(debugger.run, argument)
    yield from prepare(found.ahead, debugger.state)
    value = found.read(debugger.state)
    return Reply(
        f"{argument} = {show_value(value, commas=True)}",
        output=lambda: f"{argument} = {debugger.figure(value)}",
    )


@command("why [EXAMPLE]", passive=True)
def why(debugger: Debugger, argument: str) -> Reply:
    """Show what made an example's prediction."""
    dataset = debugger.dataset
    if not dataset.task.has_examples:
        raise UserError("This scenario has no features to explain. Try `step`.")
    row = dataset.example(argument.removeprefix("example ")) if argument else debugger.example
    debugger.show(example=row, tried=None)
    reveal(debugger, "why")
    heading = f"example {row + 1}: {dataset.caption(row)}"
    return Reply(output=lambda: why_text(debugger, heading, dataset.table, dataset.inputs, row))


@command("try [INPUT]", passive=True)
def try_input(debugger: Debugger, argument: str) -> Reply:
    """Predict typed input, and say why. Values go in the file's column order, or name=value."""
    if not argument:
        debugger.show(tried=None)
        return Reply()
    inputs = read_inputs(debugger.dataset, argument)
    debugger.show(tried=argument, token=None)
    if not FOLLOW_INPUT.intersection(visible(debugger)):
        asks_why = "why" in visible(debugger) or not debugger.learner.language
        reveal(debugger, "why" if asks_why else "probabilities")
    heading, table = echo(debugger.dataset, argument), read_example(debugger.dataset, argument)
    return Reply(output=lambda: why_text(debugger, heading, table, inputs, 0))


@command("plot NAME...", lambda debugger: list(functions(debugger.dataset)), passive=True)
def plot(debugger: Debugger, argument: str) -> Reply:
    """Plot losses or activations with their slopes, and the examples on them."""
    names = tuple(dict.fromkeys(argument.replace(",", " ").split()))
    known = functions(debugger.dataset)
    for name in names or [argument]:
        if name not in known:
            raise UserError(f"There is no function {name!r} to plot. {suggest(name, known)}")
    axes = list(dict.fromkeys(known[name].axis for name in names))
    if len(axes) > 1:
        raise UserError(
            f"One is a function of the {axes[0]}, and another of the {axes[1]}. "
            "Plot them one at a time."
        )
    debugger.show(plot=names)
    reveal(debugger, "plot")
    return Reply(output=lambda: describe_plot({name: known[name] for name in names}))


@command("bowl [WEIGHT]", _weights, passive=True)
def bowl(debugger: Debugger, argument: str) -> None:
    """Draw each example's loss as one weight varies, beside their mean."""
    if "bowl" not in panes(debugger):
        raise UserError("A bowl needs a weight, and a loss for each example.")
    if argument:
        debugger.show(weight=debugger.choose_weight(argument))
    reveal(debugger, "bowl")


@command("contour WEIGHT WEIGHT", _weights, passive=True)
def contour(debugger: Debugger, argument: str) -> None:
    """Map the loss over two weights, with the path taken. Put `|` between names with spaces."""
    names = argument.split("|" if "|" in argument else None)
    if len(names) != 2:
        raise UserError("Name two weights, as in `contour x1->out x2->out`.")
    first, second = map(debugger.choose_weight, names)
    if "contour" not in panes(debugger):
        raise UserError("A contour map needs two weights and a loss.")
    if first == second:
        raise UserError("Name two different weights.")
    debugger.show(contour=(first, second))
    reveal(debugger, "contour")
