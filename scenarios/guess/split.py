"""What must be guessed before the rows are split: which are copies, and the positive class."""

from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cache
from itertools import islice
from typing import Any

import numpy as np

from ...engine.arrays import Array, Rows
from ...engine.data.columns import cell_text
from ...engine.data.table import Table
from ...engine.data.tasks import Classify
from ..data.copies import cell_codes, copy_groups, equal_rows
from ..data.raw_data import RawData
from ..data.targets import read_targets
from ..format.schema import ColumnKind, Data
from .columns import TINY, Column, examine, sample_of
from .features import listed
from .scenario import input_columns

Guessed = tuple[dict[str, Any], list[str]]  # keys of [data], and notes
# Rows are compared in a sample. It holds fewer repeats, but chance would give fewer too.
MOST_ROWS = 30_000
BEYOND_CHANCE = 3  # times as many repeats as chance gives; columns are never quite independent


def guess_split(raw_data: RawData, data: Data) -> Guessed:
    """The keys that the scenario leaves unset. Rows from a test file have no say in them."""
    task, labels, labelled = read_targets(raw_data, data)
    if raw_data.links is not None or task.per_token:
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
    """The `copies` key. Testing a model on copies of its training rows only tests its memory."""
    sample = sample_of(rows, 300)

    @cache
    def usable(name: str) -> Column | None:
        column = examine(table, name, rows, sample, inputs[name])
        return None if column.holds in ("id", "serial", "constant", "nothing") else column

    # Examining a column is slow, so only those that could be texts are examined for it.
    leading = _leading(inputs, usable, 2)
    alone = len(leading) == 1
    candidates = map(usable, leading if alone else _possible_texts(table, inputs, sample))
    texts = [column for column in candidates if column and _is_text(column, len(rows), alone)]
    lists, groups = _copied_texts(table, texts, rows)
    what = f"another's {listed([name for (name,) in lists], 'or')}"
    if names := _copied_columns(table, inputs, usable, target, sample_of(rows, MOST_ROWS), texts):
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


def _copied_columns(
    table: Table,
    inputs: Collection[str],
    usable: Callable[[str], Column | None],
    target: str,
    rows: Rows,
    texts: list[Column],
) -> list[str]:
    """The inputs in which rows repeat beyond chance, or none if they do not."""

    @cache
    def is_lasting(name: str) -> bool:
        """A copy may have been given a time, a name or a comment of its own."""
        column = usable(name)
        if column and column.holds in ("date", "name", "text"):
            return _repeats(equal_rows(table, [name], rows)) > len(rows) / 2
        return column is not None

    @cache
    def has_repeats(*names: str) -> bool:
        return bool(_repeats(equal_rows(table, [*names, target], rows)))

    @cache
    def has_copies(*names: str) -> bool:
        return _has_copied_rows(table, list(names), target, rows)

    # Rows are first compared in their lasting columns, if there are two. Then they are compared in
    # all columns, unless all are texts, whose copies are found by themselves.
    for wanted, least in ((is_lasting, 2), (usable, len(texts) + 1)):
        if len(_leading(inputs, wanted, least)) < least:
            continue
        # The first few columns usually tell all the rows apart, and then the rest need no look.
        if all(has_repeats(*_leading(inputs, wanted, count)) for count in (4, 16)):
            names = list(filter(wanted, inputs))
            if has_copies(*names):
                return names
    return []


def _leading(names: Collection[str], wanted: Callable[[str], object], count: int) -> list[str]:
    """The first `count` names that are wanted. No later one is asked about."""
    return list(islice(filter(wanted, names), count))


def _copied_texts(table: Table, texts: list[Column], rows: Rows) -> tuple[list[list[str]], Array]:
    """The texts that join rows, as `data.copies` lists them; and the groups that they make."""
    if not texts:
        return [], np.arange(len(rows))
    lists = [[text.name] for text in texts]
    groups = copy_groups(table, lists, rows)
    # Row 1 may share its first text with row 2, which shares its second with row 3, and so on.
    # If such chains join too many rows to split, only the most varied column is used.
    if len(texts) > 1 and np.bincount(groups).max() > len(rows) / 10:
        lists = [[max(texts, key=lambda text: text.distinct).name]]
        groups = copy_groups(table, lists, rows)
    return lists if _repeats(groups) else [], groups


def _possible_texts(
    table: Table, inputs: Mapping[str, ColumnKind | None], sample: Rows
) -> Iterator[str]:
    """Columns with several words in a cell, or in a script that may have no spaces."""
    for name, kind in inputs.items():
        cells = table.column(name)
        text = "".join(cell_text(cells[row]).strip() for row in sample.tolist())
        if kind == "text" or not text.isascii() or len(text.split(maxsplit=1)) > 1:
            yield name


def _is_text(column: Column, rows: int, alone: bool) -> bool:
    if alone and column.holds == "category":
        # A table's only input may look like a category just because its texts were copied.
        # So sentences count as texts, and short phrases do if there are many different ones.
        least = 1.5 if column.distinct > rows / 10 else 4
        return column.words >= least and column.distinct >= TINY
    return column.holds == "text" or (alone and column.holds == "name")


def _repeats(groups: Array) -> int:
    """How many rows repeat an earlier one."""
    return int(np.count_nonzero(groups != np.arange(len(groups))))


def _has_copied_rows(table: Table, inputs: list[str], target: str, rows: Rows) -> bool:
    """Whether whole rows repeat more than independent rows would. Three tests must agree."""
    groups = equal_rows(table, [*inputs, target], rows)
    if not _repeats(groups):
        return False
    times = np.bincount(groups)[groups]  # how often each row occurs
    first = groups == np.arange(len(rows))
    codes = _without_implied([cell_codes(table.column(name), rows, {}) for name in inputs], first)
    labels = cell_codes(table.column(target), rows, {})
    return (
        _too_many_for_their_values([*codes, labels], times)
        and _too_many_for_related_columns([column[first] for column in codes], times[first])
        and _agree_on_the_class(equal_rows(table, inputs, rows), groups, labels)
    )


def _without_implied(codes: list[Array], first: Array) -> list[Array]:
    """The columns that no other determines. A city fixes its country, which adds no evidence."""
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
    """Whether rows repeat more often than the frequencies of their values explain.

    A row of common values is bound to repeat, as in a table of three categories.
    """
    others = len(times) - 1
    # How many other rows would equal each row, if the columns were independent.
    matches = np.full(len(times), float(others))
    for column in codes:
        matches *= (np.bincount(column)[column] - 1) / others
    # In logarithms, so that one very common row does not speak for the whole table.
    found, expected = np.log(times).sum(), np.log1p(matches).sum()
    # A repeat or two may be luck, unless the rows have so many values that none would be expected.
    return bool(expected < 0.001 or found > BEYOND_CHANCE * (expected + expected**0.5 + 1))


def _too_many_for_related_columns(codes: list[Array], times: Array) -> bool:
    """Whether rows repeat more often than the relations between their columns explain.

    Related columns, such as one-hot ones, allow few rows, which then repeat without being copied.
    To find how full the set of allowed rows is, cut the rows in two and ask how often the left
    part of one and the right part of another make a row that exists. `codes` and `times` are of
    the different rows.
    """
    # A sum of codes times random numbers is a hash. `lefts[i]` hashes the columns up to i, and
    # the last hash minus that one hashes the rest.
    factors = np.random.default_rng(0).integers(2**63, size=len(codes), dtype=np.uint64)
    lefts = np.cumsum(np.array(codes, np.uint64) * factors[:, None], axis=0)
    density = 0.0
    for left in lefts[: -1 : len(codes) // 32 + 1]:  # at most 32 cuts
        combinations = _others_equal(left) * _others_equal(lefts[-1] - left)
        density = max(density, np.minimum(combinations / len(times), 1).mean())
    # Rows drawn at random until they reach that density each have about this many repeats.
    expected = -np.log(max(1 - density, 1e-9)) / 2
    return bool(density < 0.5 and (times - 1).mean() > BEYOND_CHANCE * expected)


def _agree_on_the_class(by_inputs: Array, by_row: Array, labels: Array) -> bool:
    """Copies have one label. A customer who comes back with the same details need not."""
    # The probability that two rows taken at random have different labels.
    differ = 1 - np.square(np.bincount(labels) / len(labels)).sum()
    if differ > 0.95:  # a measured target that repeats exactly is proof enough
        return True
    return bool(1 - _repeats(by_row) / _repeats(by_inputs) < differ / 4)


def _others_equal(values: Array) -> Array:
    """For each value, how many of the others equal it."""
    _, inverse, counts = np.unique(values, return_inverse=True, return_counts=True)
    return counts[inverse] - 1
