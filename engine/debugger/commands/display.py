"""Commands that choose what is on the screen."""

from collections.abc import Sequence

import numpy as np

from ...errors import UserError, suggest
from ...views import layout
from ...views.examples.listing import FILTERS, listed_rows, sort_keys
from ...views.examples.printing import examples_text
from ...views.examples.reviewing import known_ranking
from ..debugger import Debugger
from ..parsing.values import read_count
from ..work import Work
from .command import Reply, command
from .edit import run_index
from .examples import require_examples

SWITCHES = ("log", "accuracy", "gradients", "digits", "table", "terms", "raw", "steps")
MOST_PANES = 4
CYCLED_KEYS = 8  # `sort next` goes round only so many keys, since a table may be very wide.
VIEW_BY_NUMBER = {str(number): name for number, name in enumerate(layout.VIEWS, 1)}


def _one_of(word: str, choices: Sequence[str], what: str) -> str:
    if word not in choices:
        raise UserError(f"There is no {what} {word!r} here. {suggest(word, choices)}")
    return word


def _cycle(choices: Sequence[str], current: str, word: str) -> str:
    """`next` and `previous` go round a list; any other word stands for itself."""
    if word not in ("next", "previous") or not choices:
        return word
    index = choices.index(current) if current in choices else -1
    return choices[(index + (1 if word == "next" else -1)) % len(choices)]


@command("view NAME...", lambda d: [*layout.views(d), *layout.panes(d)], passive=True)
def view(debugger: Debugger, argument: str) -> None:
    """Switch to a view, or show up to four panes of your choice."""
    names = VIEW_BY_NUMBER.get(argument, argument).split()
    if len(names) == 1 and names[0] in layout.VIEWS:
        if names[0] not in layout.views(debugger):
            raise UserError(f"The {names[0]} view has nothing to show for this model.")
        debugger.show(view=names[0], panes=(), focus="", zoom=False)
        return
    choices = layout.panes(debugger)
    for name in names:
        _one_of(name, choices if len(names) > 1 else [*layout.views(debugger), *choices], "view")
    if len(set(names)) > MOST_PANES:
        raise UserError("At most four panes fit.")
    debugger.show(panes=tuple(dict.fromkeys(names)), focus=names[0], zoom=False)


@command("show PANE|next", layout.panes, passive=True)
def show(debugger: Debugger, argument: str) -> None:
    """Put another pane in this view's swappable slot."""
    choices = layout.side_choices(debugger)
    if argument in ("next", "previous") and not choices:
        return
    name = _cycle(choices, layout.side(debugger), argument)
    layout.swap_in(debugger, _one_of(name, layout.panes(debugger), "pane"))


@command("focus PANE|next|previous", layout.visible, passive=True)
def focus(debugger: Debugger, argument: str) -> None:
    """Give a pane the arrow keys, and light up its border."""
    name = _cycle(layout.visible(debugger), layout.focused(debugger), argument)
    layout.reveal(debugger, _one_of(name, layout.panes(debugger), "pane"))


@command("zoom [PANE|off]", layout.panes, passive=True)
def zoom(debugger: Debugger, argument: str) -> None:
    """Let one pane fill the screen, or bring the others back."""
    if not argument:
        debugger.show(zoom=not debugger.display.zoom)
    elif argument == "off":
        debugger.show(zoom=False)
    else:
        focus(debugger, argument)
        debugger.show(zoom=True)


@command(f"toggle {'|'.join(SWITCHES)} [on|off]", lambda _: SWITCHES, passive=True)
def toggle(debugger: Debugger, argument: str) -> None:
    """Switch a way of showing things. `digits` and `table` are the graph's, `terms` is `why`'s."""
    name, _, state = argument.partition(" ")
    now = getattr(debugger.display, _one_of(name, SWITCHES, "switch"))
    if name == "raw":
        now = debugger.display.shows_raw(debugger.dataset.inputs.sparse)
    wanted = _one_of(state, ("on", "off"), "setting") == "on" if state else not now
    if name == "gradients" and wanted and not debugger.learner.tracer:
        title = debugger.learner.title.capitalize()
        raise UserError(f"{title} has no graph, and so no gradients to show.")
    debugger.show(**{name: wanted})


@command("select N|+N|-N|first|last|batch", lambda _: ["first", "last", "batch"], passive=True)
def select(debugger: Debugger, argument: str) -> Work[None]:
    """Select an example: by its number, or its position in the table. `batch` follows training."""
    if argument == "batch":
        return debugger.show(example=None, tried=None)
    if argument[0] not in "+-" and argument not in ("first", "last"):
        return debugger.show(example=debugger.dataset.example(argument), tried=None)
    if layout.focused(debugger) == "graph":
        rows = debugger.learner.batches.after(debugger.state.step)
    elif "suspects" in layout.visible(debugger) and (ranking := known_ranking(debugger)):
        rows = ranking.rows
    else:
        rows = yield from listed_rows(debugger)
    here = np.flatnonzero(rows == debugger.example)
    if argument in ("first", "last"):
        index = 0 if argument == "first" else len(rows)
    else:
        distance = read_count(argument[1:]) * (1 if argument[0] == "+" else -1)
        index = int(here[0]) + distance if len(here) else max(distance, 0)
    if len(rows):
        debugger.show(example=int(rows[max(0, min(index, len(rows) - 1))]), tried=None)


@command("sort KEY|next [up|down]", sort_keys, passive=True)
def sort(debugger: Debugger, argument: str) -> Work[Reply]:
    """Order the examples: by row, loss (worst first), confidence, label, predicted or a column."""
    require_examples(debugger)
    keys, way = sort_keys(debugger), argument.rpartition(" ")[2]
    name = argument.removesuffix(way).strip() if way in ("up", "down") else argument
    name = _cycle(keys[:CYCLED_KEYS], debugger.display.sort, name or debugger.display.sort)
    if name not in keys and debugger.dataset.table.has(name):
        keys.append(name := debugger.dataset.table.resolve(name))
    descending = way == "down" or (way != "up" and name == "loss")
    debugger.show(sort=_one_of(name, keys, "column"), descending=descending)
    # The rows of interest are now at the top. Going back to the file's order keeps the selection.
    if (name != "row" or descending) and len(listed := (yield from listed_rows(debugger))):
        debugger.show(example=int(listed[0]), tried=None)
        if "examples" not in layout.visible(debugger):
            layout.reveal(debugger, "examples")
    return Reply(output=lambda: examples_text(debugger))


@command(
    "filter [WHICH]",
    lambda d: [*FILTERS, "edited", "has ", *(f"{key} " for key in sort_keys(d))],
    passive=True,
)
def filter_examples(debugger: Debugger, argument: str) -> Work[Reply]:
    """List only some examples: `mistakes`, a split, `area > 4000 and loss > 1`, or any text."""
    require_examples(debugger)
    if argument == "next":
        splits = debugger.dataset.splits
        # Nobody should see the test rows by accident, so `filter test` has to be typed.
        skipped = {"test", *(name for name, rows in splits.items() if not len(rows))}
        choices = ["", *(name for name in FILTERS if name not in skipped)]
        argument = _cycle(choices, debugger.display.filter, argument)
    listed = yield from listed_rows(debugger, argument)
    debugger.show(filter=argument)
    if argument and len(listed) and debugger.example not in listed:
        # The other panes should explain a row that is listed.
        debugger.show(example=int(listed[0]))
    layout.reveal(debugger, "examples")
    return Reply(output=lambda: examples_text(debugger))


@command("unit N|auto", passive=True)
def unit(debugger: Debugger, argument: str) -> None:
    """Choose which unit's numbers the graph view spells out."""
    debugger.show(unit=None if argument == "auto" else max(read_count(argument), 1) - 1)


@command("token N", passive=True)
def token(debugger: Debugger, argument: str) -> None:
    """Choose which token of a sequence the graph view shows."""
    debugger.show(token=max(read_count(argument), 1) - 1)


@command("slide ROW COLUMN|best", lambda _: ["best"], passive=True)
def slide(debugger: Debugger, argument: str) -> None:
    """Move a filter's window over the image: to a place on its map, or to its best match."""
    if "sliding" not in layout.panes(debugger):
        raise UserError("This model has no filter that slides over an image. Open `shapes`.")
    if argument == "best":
        debugger.show(window=None)
    elif len(words := argument.replace(",", " ").split()) == 2:
        row, column = (max(read_count(word), 1) - 1 for word in words)
        debugger.show(window=(row, column))
    else:
        raise UserError("Give a row and a column, as in `slide 1 1`, or `best`.")
    if "sliding" not in layout.visible(debugger):
        layout.reveal(debugger, "sliding")


@command("head N", passive=True)
def head(debugger: Debugger, argument: str) -> None:
    """Choose which head of attention is shown."""
    debugger.show(head=max(read_count(argument), 1) - 1)


@command("features [TEXT|N]", passive=True)
def features(debugger: Debugger, argument: str) -> None:
    """List the features of template N, or those with some text in their name."""
    if "features" not in layout.panes(debugger):
        raise UserError("This scenario has no features.")
    if argument.isdecimal() and 1 <= read_count(argument) <= len(debugger.run.setup.templates):
        debugger.show(template=int(argument) - 1, search="")
    else:
        debugger.show(search=argument.strip("\"'"))
    if "features" not in layout.visible(debugger):
        layout.reveal(debugger, "features")


@command("compare N", passive=True)
def compare(debugger: Debugger, argument: str) -> None:
    """Compare the run in use with run N: the settings, and the examples fixed or broken."""
    debugger.show(compare=run_index(debugger, argument))
    if not {"changes", "curves"} & set(layout.visible(debugger)):
        layout.reveal(debugger, "changes")
