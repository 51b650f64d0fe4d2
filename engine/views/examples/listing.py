"""Which examples the table lists, and in what order.

Test rows are listed only when they are asked for by name. Whoever studies their mistakes will
tune the model to them, and the test score would then flatter it.
"""

import numpy as np

from ...arrays import Array, Rows
from ...data.fields import Field
from ...debugger.debugger import Debugger
from ...debugger.work import Work
from ..scoring import scoreboard
from .filter_terms import BY_MODEL, parse_filter
from .filtering import passing

FILTERS = ("mistakes", "train", "validation", "test", "batch")


def sort_keys(debugger: Debugger) -> list[str]:
    dataset = debugger.dataset
    keys = ["row", "loss", "confidence", "label", "predicted", *dataset.pipeline.reads]
    if not debugger.learner.gives_probabilities:
        keys.remove("confidence")
    if dataset.task.per_token:
        keys = ["row", "loss", *dataset.pipeline.reads]
    return list(dict.fromkeys(keys))


def listed_rows(debugger: Debugger, which: str | None = None) -> Work[Rows]:
    """The table's rows in order, under the filter in force or else under the filter `which`."""
    display, dataset, is_typed = debugger.display, debugger.dataset, which is not None
    which = display.filter if which is None else which
    # A list that does not depend on the weights can be kept from one step to the next.
    keys = [(at, which, display.sort, display.descending) for at in (dataset, debugger.moment)]
    for key in keys:
        if (known := debugger.kept("listed", key)) is not None:
            return known
    terms = (term for terms in parse_filter(dataset, which) for term in terms)
    changes = display.sort in BY_MODEL or any(term.follows_training for term in terms)
    wanted = yield from passing(debugger, which, is_typed)
    values = (yield from _sort_values(debugger, display.sort))[wanted]
    order = np.argsort(-values if display.descending else values, kind="stable")
    return debugger.keep("listed", keys[changes], dataset.examples[wanted][order])


def _sort_values(debugger: Debugger, name: str) -> Work[Array]:
    """For each example, the number that it is sorted by. Those with none come last."""
    dataset, rows = debugger.dataset, debugger.dataset.examples
    if name in ("loss", "confidence", "predicted"):
        return getattr((yield from scoreboard(debugger)), name)
    if name == "row" or (name == "label" and dataset.task.per_token):
        return rows
    if name == "label":
        return dataset.labels[rows].argmax(1) if dataset.task.ranks else dataset.labels[rows]
    field = Field.of_column(dataset.table, name, rows)
    if field.numbers is not None:
        return field.numbers
    texts, own = field.distinct  # Each cell's alphabetical rank stands for it.
    return np.argsort(sorted(range(len(texts)), key=texts.__getitem__))[own]
