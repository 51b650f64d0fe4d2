"""Commands that ask which training rows made a weight or a prediction."""

import numpy as np

from ...data.dataset import Dataset
from ...models.weight_names import some_names
from ...views.examples.influence import KINDS, Asked, asked_about, find_influence, in_view
from ...views.layout import reveal
from ...views.mentions import caption, true_label
from ...views.picking import strongest
from ..debugger import Debugger
from ..explain.pushes.blame import blame
from ..explain.pushes.influence import check_influence
from ..explain.pushes.pushes import Pushes
from ..parsing.examples import echo
from ..work import Work
from .command import Reply, command

LISTED = 10  # how many examples are printed for each direction
CAPTION = 100  # the most characters of each


@command("blame WEIGHT", lambda debugger: some_names(debugger.learner.parameters), passive=True)
def blame_weight(debugger: Debugger, argument: str) -> Reply:
    """Show a weight's curve, and the examples that pushed it most each way."""
    tracer, weight = debugger.tracer, debugger.choose_weight(argument)
    debugger.show(weight=weight)
    reveal(debugger, "blame")

    def output() -> Work[str]:
        found = yield from blame(debugger.timeline, tracer, tracer.parameters.at(weight.position))
        return "\n".join(_account(debugger, weight.name, found))

    return Reply(output=output)


@command("influence [EXAMPLE]", passive=True)
def show_influence(debugger: Debugger, argument: str) -> Reply:
    """Show the training rows that pushed a prediction most, each way."""
    dataset, tried = debugger.dataset, debugger.display.tried
    asked = _asked(dataset, argument) if argument else debugger.example if tried is None else tried
    check_influence(debugger.timeline, *asked_about(dataset, asked))
    typed = asked if isinstance(asked, str) else None
    debugger.show(influenced=asked, tried=typed)
    if isinstance(asked, int):
        debugger.show(example=asked)
    reveal(debugger, "influence")

    def output() -> Work[str]:
        found, kind = in_view(debugger, (yield from find_influence(debugger, asked)))
        heading = echo(dataset, asked) if isinstance(asked, str) else _example(dataset, asked)
        lines = [heading, f"prediction {found.prediction}"] if found.prediction else [heading]
        if scaling := dataset.task.scaling:
            lines.append(f"The target is scaled: it is {scaling}.")
        if kind:
            lines.append(f"These are {KINDS[kind]}. `toggle raw` switches.")
        return "\n".join(lines + _account(debugger, found.name, found))

    return Reply(output=output)


def _asked(dataset: Dataset, argument: str) -> Asked:
    """A whole number is an example's. Anything else is typed input."""
    number = argument.removeprefix("example ").strip()
    return dataset.example(number) if number.removeprefix("#").isdecimal() else argument


def _account(debugger: Debugger, name: str, found: Pushes) -> list[str]:
    """A heading, and then lines whose first figures add up to the change."""
    rows = [*strongest(found.pushes, LISTED), *strongest(-found.pushes, LISTED)]
    parts = [
        (found.pushes.item(row), _example(debugger.dataset, row, found.hardest.item(row)))
        for row in rows
    ]
    if others := float(np.delete(found.pushes, rows).sum()):
        parts.append((others, "other examples"))
    parts += [(size, cause) for cause, size in found.other_causes]
    figures = [debugger.signed(size) for size, _ in parts]
    width = max(map(len, figures), default=0)
    start, end = debugger.figure(found.start), debugger.figure(found.end)
    lines = [f"  {size:<{width}}  {what}" for size, (_, what) in zip(figures, parts, strict=True)]
    return [f"{name}: from {start} to {end} at step {found.step}", *lines]


def _example(dataset: Dataset, row: int, hardest: int | None = None) -> str:
    about = [f"label {true_label(dataset, row)}"] * (not dataset.task.per_token)
    about += [] if hardest is None else [f"hardest at step {hardest}"]
    text = f"example {row + 1} ({', '.join(about)})".removesuffix(" ()")
    return f"{text}: {caption(dataset, row)[:CAPTION]}".removesuffix(": ")
