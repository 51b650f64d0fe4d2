"""Edits name rows by number, so they must not be carried over to other rows."""

from typing import Protocol

from ....engine.data.row_edits import RowEdits
from ....engine.errors import UserError
from ...format.schema import Scenario
from ..data_cache import Examples


class Problem(Protocol):
    """As much of one as is needed to compare its rows with another's."""

    written: Scenario
    saved_hash: str | None

    @property
    def examples(self) -> Examples: ...

    @property
    def data_hash(self) -> str: ...


def has_stale_edits(old: Problem, new: Problem) -> bool:
    """Whether `new`, which was made by changing `old`, has inherited edits but not their rows."""
    before, after = old.written.data, new.written.data
    if after in (before, after.unedited):
        return False
    keys = [key.removeprefix("data.") for key in RowEdits().settings()]
    inherited = all(getattr(before, key) == getattr(after, key) for key in keys)
    return inherited and not _same_rows(old, new)


def _same_rows(old: Problem, new: Problem) -> bool:
    # A saved run knows its rows by their hash, even after its file has been moved or rewritten.
    if old.saved_hash and new.data_hash == old.saved_hash:
        return True
    try:
        if old.saved_hash and old.data_hash != old.saved_hash:
            return False
        before = old.examples
    except UserError:
        return False
    after = new.examples
    a, b = before.raw_data.table, after.raw_data.table
    # A validation or test file puts more rows after the source's own, which changes no number
    # but those of added rows.
    own = before.raw_data.own_rows
    size = own if len(a) == own and not old.written.data.add else max(len(a), len(b))
    return before.target == after.target and (
        a is b or all(a.texts(n)[:size] == b.texts(n)[:size] for n in a.columns if b.has(n))
    )
