"""Reads a label that a user gives, in a command or a setting, as the target column was read."""

import math

from ..errors import UserError, suggest
from .columns import cell_text
from .row_edits import Cell
from .spelling import quoted
from .table import Table, plain_name
from .tasks import LARGEST_TARGET, Task


def read_label(given: Cell, task: Task, table: Table, target: str) -> str | float:
    """The name of one of the task's classes, or a number, as the target column would be read."""
    text, classes = cell_text(given).strip(), task.class_names
    if classes:
        if text in classes:
            return text
        same = [name for name in classes if same_label(name, text)]
        if len(same) != 1:
            raise UserError(f"There is no class {quoted(text)}. {suggest(text, classes)}")
        return same[0]
    value = given
    if isinstance(given, str):
        # Text may be written as the column's cells are, with their unit and decimal mark.
        typed = Table({target: [text]}, spelling=table.spelling, decimal=table.decimal)
        typed = typed.read_as({target: table.parsed("numbers", target).format})
        value = typed.values_and_faults("numbers", target).values[0]
    if isinstance(value, bool) or not abs(value := float(value)) <= LARGEST_TARGET:
        raise UserError(f"{target} is a number, and {quoted(text)} is not one that fits.")
    return value


def label_value(label: str) -> float | None:
    try:
        value = float(label)
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def same_label(label: str, name: str) -> bool:
    """As numbers if they are numbers, so that +1 is 1."""
    if (value := label_value(label)) is not None and value == label_value(name):
        return True
    return plain_name(label) == plain_name(name)
