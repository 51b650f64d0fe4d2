"""Checks `exercise.may_change`, since a mistyped key there would cost a whole class its marks."""

from ...engine.debugger.lessons.exercise import WEIGHTS, Exercise
from ...engine.errors import UserError, suggest
from ...engine.models.expression import Expression
from ...engine.models.settings import Model, Train
from ..files.access import FILE_KEYS
from .schema import SOURCES, Data

TABLES = {"data": Data, "model": Model, "train": Train, "graph": Expression}
_KEYS = [f"{name}.{key}" for name, table in TABLES.items() for key in table.__struct_fields__]
_WHOLE = [*TABLES, "features", WEIGHTS]
# A hand-in is always trained on the homework's own rows.
FIXED = frozenset(f"data.{key}" for key in (*SOURCES, *FILE_KEYS))


def check_may_change(exercise: Exercise) -> None:
    for name in exercise.may_change:
        table, _, rest = name.partition(".")
        inner = rest.partition(".")[0]
        key = f"{table}.{inner}"
        if key in FIXED:
            said = f"{key} cannot be changed: marking uses the homework's own rows. Remove it."
        elif name in _WHOLE or key in _KEYS or (table == "features" and inner.isdecimal()):
            continue
        else:
            said = f"{name!r} is not a key. {suggest(name, [*_WHOLE, *_KEYS])}"
        raise UserError(said, key="exercise.may_change")
