"""Reads the rows that are typed for `add` and `move`."""

import re

from ...data.dataset import Dataset
from ...errors import UserError, suggest
from .examples import read_example

_ARROW = re.compile(r"(.*)(?:->|→)(.*)", re.DOTALL)
_MARKS = "|\t;,"  # In this order, the first that a text holds is the one between its values.


def read_moved(dataset: Dataset, text: str) -> dict[str, str]:
    """New cells by column: some by name, or every input as `try` takes them."""
    return _by_name(dataset, text) or _inputs(dataset, text)


def read_added(dataset: Dataset, text: str) -> tuple[dict[str, str], str | float]:
    """A whole row and its label, which follows an arrow, is named, or stands as in the file."""
    table, target = dataset.table, dataset.target
    inputs = [table.resolve(name) for name in dataset.pipeline.reads]
    if found := _ARROW.fullmatch(text):
        cells = {**read_moved(dataset, found[1].strip()), target: found[2].strip()}
    else:
        cells = _by_name(dataset, text) or _as_in_file(dataset, text, inputs)
    if target not in cells:
        raise UserError(f"Give its label too: end with `-> LABEL`, or add `{target}=LABEL`.")
    if absent := [name for name in inputs if name not in cells]:
        raise UserError(f"Give {absent[0]} too. If its value is not known, write `{absent[0]}=`.")
    return cells, dataset.label(cells.pop(target))


def _inputs(dataset: Dataset, text: str) -> dict[str, str]:
    cells = read_example(dataset, text).row(0)
    return {dataset.table.resolve(name): cell for name, cell in cells.items()}


def _as_in_file(dataset: Dataset, text: str, inputs: list[str]) -> dict[str, str]:
    """Values in the file's order: of the inputs and the target, or of all its columns."""
    every = list(dataset.table.columns)
    used = [name for name in every if name == dataset.target or name in inputs]
    for mark in (mark for mark in _MARKS if mark in text):
        cells = text.split(mark)
        if len(used) == 2 and len(cells) != len(every):  # A lone text may hold commas itself.
            cells = text.split(mark, 1) if used[0] == dataset.target else text.rsplit(mark, 1)
        for names in (used, every):
            if len(cells) == len(names):
                return {name: cell.strip() for name, cell in zip(names, cells, strict=True)}
    if len(cells := text.split()) == len(used):
        return dict(zip(used, cells, strict=True))
    shown = " | ".join(inputs[:8]) + (" | ..." if len(inputs) > 8 else "")
    raise UserError(f"Type the inputs and then the label: {shown} -> {dataset.target}")


def _by_name(dataset: Dataset, text: str) -> dict[str, str]:
    """The cells of `a=1, b=2`, or none if the text does not start with a name."""
    table, first = dataset.table, text.partition("=")[0].strip()
    if "=" not in text:
        return {}
    if not table.has(first):
        # A lone text may hold anything, and a list of values is not named at all.
        if len(dataset.pipeline.reads) == 1 or any(mark in first for mark in _MARKS):
            return {}
        raise UserError(f"There is no column {first!r}. {suggest(first, table.columns)}")
    # A value ends where the next column's name begins, so it may hold commas and spaces.
    names = "|".join(map(re.escape, sorted(table.columns, key=len, reverse=True)))
    pieces = re.split(
        rf"(?<![{_MARKS} ])[{_MARKS} ]++(?=(?:{names}) ?=)", text, flags=re.IGNORECASE
    )
    cells: dict[str, str] = {}
    for name, _, value in (piece.partition("=") for piece in pieces):
        if stray := re.search(rf"[{_MARKS}] ?(\w+)=", value):
            raise UserError(f"There is no column {stray[1]!r}. {suggest(stray[1], table.columns)}")
        cells[table.resolve(name.strip())] = value.strip()
    return cells
