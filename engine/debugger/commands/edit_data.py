"""Commands that relabel, drop, move and add rows. The source of the data is never touched."""

import re

from ...data.columns import cell_text
from ...data.dataset import Dataset
from ...data.labels import label_value
from ...data.row_edits import Cell, RowEdits
from ...errors import UserError
from ...figures import counted
from ...views.examples.listing import listed_rows
from ...views.mentions import true_label
from ..debugger import Debugger
from ..parsing.rows import read_added, read_moved
from ..work import Work
from .command import Reply, Request, command
from .row_editing import earlier_edits, edit_rows

_RANGE = re.compile(r"(#?\d+)(?:-|\.\.)(#?\d+)")


def _dataset(debugger: Debugger, links_matter: bool = True) -> Dataset:
    dataset = debugger.dataset
    if not dataset.task.has_examples:
        raise UserError("A [graph] has no rows to edit.")
    if links_matter and dataset.task.ranks:
        raise UserError("A chat's messages refer to each other, so they can only be dropped.")
    if links_matter and dataset.task.per_token:
        raise UserError("A text has no labels, and its rows can only be dropped. Edit its file.")
    return dataset


def _number(debugger: Debugger, word: str) -> Work[str]:
    """The word `selected` stands for that example's number, as long as it is in sight."""
    if word != "selected":
        return word
    if debugger.example not in (yield from listed_rows(debugger)):
        raise UserError("No listed example is selected. Select one with the arrow keys.")
    return str(debugger.example + 1)


def _number_and_rest(debugger: Debugger, argument: str, usage: str) -> Work[tuple[int, str]]:
    word, rest = (*argument.split(None, 1), "")[:2]
    row = debugger.dataset.example((yield from _number(debugger, word)))
    if not rest:
        raise UserError(f"Write it as {usage}.")
    return row, rest


def _rows(dataset: Dataset, argument: str) -> list[int]:
    """Numbers and ranges, as in `3 7 10-20`."""
    rows: set[int] = set()
    for word in set(argument.replace(",", " ").split()):
        ends = found.groups() if (found := _RANGE.fullmatch(word)) else (word, word)
        first, last = sorted(map(dataset.row, ends))
        rows.update(range(first, last + 1))
    if not rows:
        raise UserError("Give example numbers, as in `3 7 10-20`.")
    return sorted(rows)


def _named(rows: list[int]) -> str:
    return f"example {rows[0] + 1}" if len(rows) == 1 else counted(len(rows), "example")


def _cell(text: str) -> Cell:
    """A plain number is stored as one. Any other text, such as 007 or 1,5, stays as it is typed."""
    value = label_value(text)
    if value is None or cell_text(value) != text:
        return text
    return int(value) if value.is_integer() and "e" not in text else value


def _labels(debugger: Debugger) -> list[str]:
    return [f"selected {name}" for name in debugger.dataset.task.class_names]


@command("relabel N LABEL", _labels)
def relabel(debugger: Debugger, argument: str) -> Work[Reply]:
    """Give an example another label, and train that as a new run."""
    dataset = _dataset(debugger)
    row, text = yield from _number_and_rest(debugger, argument, "`relabel N LABEL`")
    is_quoted = len(text) > 1 and text[0] == text[-1] and text[0] in "\"'"
    label = dataset.label(
        text[1:-1] if is_quoted and text not in dataset.task.class_names else text
    )
    classes = dataset.task.class_names
    value = classes.index(label) if isinstance(label, str) else label
    if value == dataset.labels[row]:
        return Reply(f"Example {row + 1} has that label already.")
    edits = dataset.edits.relabelling({row: label})
    if row < len(dataset.original.labels) and value == dataset.original.labels[row]:
        edits = edits.without_label(row)
    said = f"Example {row + 1}: {true_label(dataset, row)} → {dataset.task.name(value)}."
    return (yield from edit_rows(debugger, edits, said))


@command("drop N...")
def drop(debugger: Debugger, argument: str) -> Work[Reply]:
    """Leave examples out, as a new run: `drop 3 7 10-20`, or all that are `listed` by a filter."""
    dataset = _dataset(debugger, links_matter=False)
    if argument == "listed" and not debugger.display.filter:
        raise UserError("Every row is listed. Choose some first, as in `filter loss > 2`.")
    listed = (yield from listed_rows(debugger)).tolist()
    asked = (
        listed if argument == "listed" else _rows(dataset, (yield from _number(debugger, argument)))
    )
    rows = [row for row in asked if dataset.split_of[row] >= 0]
    if len(asked) == 1:
        dataset.example(str(asked[0] + 1))  # If it is no example, this says why.
    if not rows:
        raise UserError("None of those rows is an example that could be dropped.")
    selected, gone = debugger.display.example, set(rows)
    reply = yield from edit_rows(debugger, dataset.edits.dropping(rows), f"Dropped {_named(rows)}.")
    if selected in gone and selected in listed:  # The selection stays at its place in the list.
        index = listed.index(selected)
        nearest = (*listed[index:], *reversed(listed[:index]))
        debugger.show(example=next((row for row in nearest if row not in gone), None))
    return reply


@command("add VALUES")
def add(debugger: Debugger, argument: str) -> Work[Reply]:
    """Add a training row, as a new run. Type it as for `try`, with `-> LABEL` after it."""
    dataset = _dataset(debugger)
    texts, label = read_added(dataset, argument)
    cells = {name: _cell(text) for name, text in texts.items()} | {dataset.target: label}
    row = len(dataset.labels)
    reply = yield from edit_rows(debugger, dataset.edits.adding(cells), f"Added example {row + 1}.")
    debugger.show(example=row, tried=None)
    return reply


@command("move N VALUES")
def move(debugger: Debugger, argument: str) -> Work[Reply]:
    """Change an example's inputs, as a new run. Type them all as for `try`, or some by name."""
    dataset = _dataset(debugger)
    row, text = yield from _number_and_rest(
        debugger, argument, "`move N VALUES`, or `move N COLUMN=VALUE`"
    )
    now = dataset.table.row(row)
    texts = read_moved(dataset, text).items()
    if dataset.target in dict(texts):
        raise UserError(f"{dataset.target!r} is the target. Change it with `relabel`.")
    cells = {name: _cell(text) for name, text in texts if text != cell_text(now[name])}
    if not cells:
        return Reply(f"Example {row + 1} has those values already.")
    edits = dataset.edits.moving(row, cells)
    return (yield from edit_rows(debugger, edits, f"Moved example {row + 1}."))


@command("undo [N...|all]", lambda _: ["all"])
def undo(debugger: Debugger, argument: str) -> Work[Reply]:
    """Take back the last edit to the data, or those of some examples, or all of them."""
    dataset, earlier = debugger.dataset, earlier_edits(debugger.run)
    if not argument and earlier:
        return (yield from edit_rows(debugger, earlier[-1], "Undone.", undoing=True))
    if not dataset.edits:
        raise UserError("This run has no edits to the data. `run N` returns to an earlier run.")
    if not argument:
        raise UserError(
            "This run began with its edits. `undo N` takes back one example's, "
            "and `undo all` every one."
        )
    if argument == "all":
        return (yield from edit_rows(debugger, RowEdits(), "Undid every edit."))
    edited = {*dataset.edited_rows.tolist(), *dataset.edits.drop}
    if not (rows := [row for row in _rows(dataset, argument) if row in edited]):
        raise UserError("No such example has an edit. `filter edited` lists those that have.")
    edits = dataset.edits.restoring(rows, len(dataset.original.table))
    return (yield from edit_rows(debugger, edits, f"Undid the edits of {_named(rows)}."))


@command("export [FILE]", passive=True)
def export(debugger: Debugger, argument: str) -> Reply:
    """Write the data with this run's edits, as a new .csv or .jsonl file."""
    return Reply(request=Request("export", argument))
