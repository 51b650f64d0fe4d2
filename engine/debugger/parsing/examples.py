"""Reads an example that is typed in, as for `try`."""

import re

from ...data.dataset import Dataset
from ...data.inputs import Inputs
from ...data.table import Table, plain_name
from ...errors import UserError
from ...features.text.next_token import Vocabulary
from .values import read_prompt

# A message up to its first full stop. One inside a quoted value, as in 'Mr. X', does not count.
_FIRST_SENTENCE = re.compile(r"""(?:(?<!\w)(['"])(?:\\.|(?!\1)[^\\])*\1|(?!\. ).)+""", re.DOTALL)


def read_example(dataset: Dataset, text: str) -> Table:
    """One row: a value for each column that the model reads, in the data's order or by name."""
    names = dataset.pipeline.reads
    if not names or dataset.inputs.candidates > 1:
        raise UserError("This model has no inputs that can be typed.")
    for template, fitted in dataset.pipeline.blocks:
        if isinstance(template, Vocabulary):
            template.require_known(text := read_prompt(text), fitted)
    if len(names) == 1:
        return Table({names[0]: [text]}, "the input")
    separator = next((mark for mark in "|\t" if mark in text), None)
    for mark in [separator] if separator else [mark for mark in ";," if mark in text] or [None]:
        cells = [cell.strip() for cell in text.split(mark)]
        if len(cells) == len(names):
            row = _by_name(cells, names) or dict(zip(names, cells, strict=True))
            return Table({name: [cell] for name, cell in row.items()}, "the input")
    raise UserError(_order(names))


def _by_name(cells: list[str], names: list[str]) -> dict[str, str] | None:
    """The row, if each cell is written as name=value."""
    pairs = [cell.split("=", 1) for cell in cells]
    given = {plain_name(pair[0]): pair[1].strip() for pair in pairs if len(pair) == 2}
    known = given.keys() & set(map(plain_name, names))
    if len(known) == len(names):
        return {name: given[plain_name(name)] for name in names}
    if known:  # Reading these by position could put a value in the wrong column.
        raise UserError(f"Name every value, or none. {_order(names)}")
    return None


def read_inputs(dataset: Dataset, text: str) -> Inputs:
    """The features of a typed example."""
    row, names = read_example(dataset, text), dataset.pipeline.reads
    try:
        return dataset.pipeline.transform(row)
    except UserError as error:
        # Keep only the cause. The rest of the message gives a row and a cure, meant for a file.
        sentence = _FIRST_SENTENCE.match(error.message)
        cause = (sentence[0] if sentence else error.message).rstrip(".")
        raise UserError(f"{cause}. {_order(names)}" if len(names) > 1 else f"{cause}.") from None


def echo(dataset: Dataset, text: str) -> str:
    """A typed example as it was understood: each value by name, then a line for each note."""
    row = read_example(dataset, text)
    named = ", ".join(f"{name} = {cell}" for name, cell in row.row(0).items())
    return "\n".join([named if len(row.columns) > 1 else text, *dataset.pipeline.read(row)[1]])


def _order(names: list[str]) -> str:
    return f"Type {len(names)} values: {' | '.join(names[:8])}{' | ...' if len(names) > 8 else ''}"
