"""What must be guessed before the rows are split: which are copies, and the positive class."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import islice
from typing import Any

import numpy as np

from ...engine.arrays import Array, Rows
from ...engine.data.table import Table
from ...engine.data.tasks import Classify
from ..data.copies import cell_codes, copy_groups
from ..data.raw_data import RawData
from ..data.targets import read_targets
from ..format.schema import ColumnKind, Data
from .columns import TINY, Column, examine, sample_of
from .features import listed
from .scenario import input_columns

Guessed = tuple[dict[str, Any], list[str]]  # keys of [data], and notes
# Thinning a table leaves fewer repeats, but as many more than chance would leave.
MOST_ROWS = 30_000
BEYOND_CHANCE = 3  # times as many repeats as chance gives; columns are never quite independent


def guess_split(raw_data: RawData, data: Data) -> Guessed:
    """The keys that the scenario leaves unset. Rows from a test file have no say in them."""
    task, labels, labelled = read_targets(raw_data, data)
    if raw_data.links is not None:
        return {}, []
    for fixed in raw_data.splits.values():
        labelled[fixed] = False
    table, rows = raw_data.table, np.flatnonzero(labelled)
    target = table.resolve(data.target or raw_data.target)
    keys, notes = {}, []
    if data.positive is None and isinstance(task, Classify):
        keys, notes = _positive(task.classes, labels[rows])
    sets_aside = data.validation or data.test or data.folds or raw_data.held_out
    if data.copies is None and sets_aside and len(rows) >= TINY and not (data.group or data.time):
        copies, more = _copies(table, target, input_columns(table, target, data), rows)
        keys, notes = keys | copies, notes + more
    return keys, notes


def _positive(classes: list[str], labels: Array) -> Guessed:
    """F1 and recall are of the positive class, and would flatter a model of the common one."""
    if len(classes) != 2 or len(labels) < TINY:
        return {}, []
    counts = np.bincount(labels, minlength=2)
    share = counts.min() / len(labels)
    if share > 0.4 or counts.max() - counts.min() <= 2 * len(labels) ** 0.5:
        return {}, []
    rare = classes[counts.argmin()]
    percent = f"{100 * share:.2g}%"
    note = f"The positive class is {rare}, the rare one ({percent}). data.positive changes it."
    return {"positive": rare}, [note]


def _copies(
    table: Table, target: str, inputs: Mapping[str, ColumnKind | None], rows: Rows
) -> Guessed:
    """A model that is tested on copies of its training rows is only tested on its memory."""
    sample = sample_of(rows, 300)

    @cache
    def usable(name: str) -> Column | None:
        column = examine(table, name, rows, sample, inputs[name])
        return None if column.holds in ("id", "serial", "constant", "nothing") else column

    # A wide table is examined no further than it takes to tell its rows apart.
    leading = list(islice(filter(None, map(usable, inputs)), 16))
    wordy = leading if len(leading) < 16 else map(usable, _with_spaces(table, inputs, sample))
    texts = [
        column for column in wordy if column and _is_text(column, len(rows), len(leading) == 1)
    ]
    lists, groups = _copied_texts(table, texts, rows)
    what = f"another's {listed([name for (name,) in lists], 'or')}"
    some = sample_of(rows, MOST_ROWS)
    keys = [[*(column.name for column in leading), target]]
    if len(texts) < len(leading) and _repeats(copy_groups(table, keys, some)):
        names = list(filter(usable, inputs))
        if _has_copied_rows(table, names, target, some):
            what = what if lists else "another, beyond chance"
            lists = [*lists, [*names, target]]
            groups = copy_groups(table, lists, rows)
    # A few texts that fill the whole table could not be shared out among the splits.
    if not lists or len(rows) - _repeats(groups) < 10:
        return {}, []
    note = (
        f"Rows that repeat {what}: {_repeats(groups):,} of {len(rows):,}. "
        "Copies stay in one split. To part them: --set 'data.copies=[]'"
    )
    return {"copies": lists}, [note]


def _copied_texts(table: Table, texts: list[Column], rows: Rows) -> tuple[list[list[str]], Array]:
    """The texts that join rows, as `data.copies` lists them; and the groups that they make."""
    if not texts:
        return [], np.arange(len(rows))
    lists = [[text.name] for text in texts]
    groups = copy_groups(table, lists, rows)
    # One text leads to another, and may chain most rows together. Then the most varied must do.
    if len(texts) > 1 and np.bincount(groups).max() > len(rows) / 10:
        lists = [[max(texts, key=lambda text: text.distinct).name]]
        groups = copy_groups(table, lists, rows)
    return lists if _repeats(groups) else [], groups


def _with_spaces(table: Table, names: Iterable[str], sample: Rows) -> Iterator[str]:
    """The columns that could be texts. Some scripts have no spaces, but none of them is ASCII."""
    for name in names:
        cells = map(table.column(name).__getitem__, sample.tolist())
        if any(isinstance(cell, str) and (" " in cell or not cell.isascii()) for cell in cells):
            yield name


def _is_text(column: Column, rows: int, alone: bool) -> bool:
    if alone and column.holds == "category":
        # With nothing else to learn from, sentences are texts, and so are seldom-seen phrases.
        least = 1.5 if column.distinct > rows / 10 else 4
        return column.words >= least and column.distinct >= TINY
    return column.holds == "text" or (alone and column.holds == "name")


def _repeats(groups: Array) -> int:
    return int(np.count_nonzero(groups != np.arange(len(groups))))


def _has_copied_rows(table: Table, inputs: list[str], target: str, rows: Rows) -> bool:
    """Whether whole rows repeat in a way that separate cases would not."""
    groups = copy_groups(table, [[*inputs, target]], rows)
    if not _repeats(groups):
        return False
    times = np.bincount(groups)[groups]  # how often each row occurs
    first = groups == np.arange(len(rows))
    codes = _without_implied([cell_codes(table.column(name), rows, {}) for name in inputs], first)
    labels = cell_codes(table.column(target), rows, {})
    return (
        _too_many_for_their_values([*codes, labels], times)
        and _too_many_for_near_misses([column[first] for column in codes], times[first])
        and _agree_on_the_class(copy_groups(table, [inputs], rows), groups, labels)
    )


def _without_implied(codes: list[Array], first: Array) -> list[Array]:
    """Rows that agree in their city agree in their country too, and that is no further evidence."""
    different = np.flatnonzero(first)
    kept: list[Array] = []
    repeating: list[Array] = []  # only a column whose values repeat can show what it implies
    for column in sorted(codes, key=lambda column: -column.max()):
        if not any(_implies(other[different], column[different]) for other in repeating[:30]):
            kept.append(column)
            repeating += [column] if column.max() < len(different) / 2 else []
    return kept


def _implies(one: Array, other: Array) -> bool:
    lookup = np.zeros(one.max() + 1, other.dtype)
    lookup[one] = other
    return bool((lookup[one] == other).all())


def _too_many_for_their_values(codes: list[Array], times: Array) -> bool:
    """A row of common values is bound to repeat, as in a table of three categories."""
    others = len(times) - 1
    twins = np.full(len(times), float(others))  # expected, if the columns were independent
    for column in codes:
        twins *= (np.bincount(column)[column] - 1) / others
    # In logarithms, so that one very common row does not speak for the whole table.
    found, expected = np.log(times).sum(), np.log1p(twins).sum()
    # A twin or two may be luck, unless the rows have so many values that none would be expected.
    return bool(expected < 0.001 or found > BEYOND_CHANCE * (expected + expected**0.5 + 1))


def _too_many_for_near_misses(codes: list[Array], times: Array) -> bool:
    """Related columns, such as one-hot ones, allow few rows, and so repeat without being copied.

    Then the left part of one row and the right part of another often make a row that exists.
    `codes` and `times` are of the different rows.
    """
    mixers = np.random.default_rng(0).integers(2**63, size=len(codes), dtype=np.uint64)
    lefts = np.cumsum(np.array(codes, np.uint64) * mixers[:, None], axis=0)  # hashes of each start
    crowding = 0.0
    for left in lefts[: -1 : len(codes) // 32 + 1]:
        sharing = _others_equal(left) * _others_equal(lefts[-1] - left)
        crowding = max(crowding, np.minimum(sharing / len(times), 1).mean())
    # At that density, chance gives a row about this many twins.
    expected = -np.log(max(1 - crowding, 1e-9)) / 2
    return bool(crowding < 0.5 and (times - 1).mean() > BEYOND_CHANCE * expected)


def _agree_on_the_class(by_inputs: Array, by_row: Array, labels: Array) -> bool:
    """Copies have one label. A customer who comes back with the same details need not."""
    differ = 1 - np.square(np.bincount(labels) / len(labels)).sum()  # two rows taken at random
    if differ > 0.95:  # a measured target that repeats exactly is proof enough
        return True
    return bool(1 - _repeats(by_row) / _repeats(by_inputs) < differ / 4)


def _others_equal(values: Array) -> Array:
    _, inverse, counts = np.unique(values, return_inverse=True, return_counts=True)
    return counts[inverse] - 1
