"""Refusals that several formats share."""

from collections.abc import Iterable, Sequence

from ....engine import limits
from ....engine.data.spelling import quoted
from ....engine.data.table import plain_name
from ....engine.errors import UserError

SAMPLE = "Use a sample of its rows."


def require_rows(count: int, source: str) -> None:
    limits.require(count, limits.ROWS, f"rows in {source}", SAMPLE)


def require_cells(count: int, source: str) -> None:
    limits.require(count, limits.CELLS, f"cells in {source}", "Use fewer rows or columns.")


def require_distinct(names: Iterable[str], source: str) -> None:
    seen = set()
    for name in names:
        if plain_name(name) in seen:
            raise UserError(f"{source} has two columns named {quoted(name)}. Rename one of them.")
        seen.add(plain_name(name))


def several_labels(place: str, labels: Sequence[str]) -> UserError:
    return UserError(
        f"the row has several labels ({', '.join(map(quoted, labels[:3]))}"
        f"{', ...' if labels[3:] else ''}), and a model learns one label for each row. Keep one, "
        "or make a yes-or-no column for each label and train on each in turn.",
        place=place,
    )
