"""Sets rows aside for validation and testing: by strata, by group or in time order.

Stored runs are split anew when they are opened, so no rule here may change for keys that exist.
"""

import numpy as np
from msgspec.structs import replace

from ...engine.arrays import Array, Rows, distinct, stream
from ...engine.errors import UserError, suggest
from ..format.schema import Data
from .copies import copy_groups
from .raw_data import RawData

SHARES = {"validation": 0.1, "test": 0.2}
TEXT_SHARES = {"validation": 0.05, "test": 0.1}  # Each row of a text holds many answers.
TOO_FEW = 20  # with fewer rows than this, none are set aside unless the scenario asks


def split(raw_data: RawData, data: Data, rows: Rows, classes: Array | None) -> dict[str, Rows]:
    """`rows` are those with a target, and `classes` has an entry for every row of the table."""
    if data.group and data.time:
        raise UserError(
            "rows are split by group or by time, not both. Remove one.", key="data.time"
        )
    if data.fold > (data.folds or 1):
        raise UserError(f"there is no fold {data.fold}. Raise data.folds.", key="data.fold")
    if raw_data.is_stream:  # Its windows are in order of time, so the end of the text is the test.
        data = replace(data, time="position")
    asked = {"validation": data.validation, "test": 0.0 if data.folds else data.test}
    files = {"validation": data.validation_file, "test": data.test_file}
    if data.validation_file and data.validation:
        raise UserError(
            "the validation rows are chosen by data.validation too. Use one.",
            key="data.validation_file",
        )
    # A source's own split holds unless the scenario gives a share for it.
    fixed = {
        name: np.intersect1d(part, rows, assume_unique=True)
        for name, part in raw_data.splits.items()
        if asked[name] is None or files[name]
    }
    for part in fixed.values():
        rows = np.setdiff1d(rows, part, assume_unique=True)
    total, usual = len(rows), raw_data.held_out and len(rows) >= TOO_FEW
    defaults = TEXT_SHARES if raw_data.task == "next-token" else SHARES
    defaults = defaults if usual else dict.fromkeys(SHARES, 0.0)
    shares = {
        name: defaults[name] if share is None else share
        for name, share in asked.items()
        if name not in fixed
    }
    if sum(shares.values()) >= 1:
        key = "validation" if data.test is None else "test"
        raise UserError(
            f"a validation share of {shares.get('validation', 0):g} and a test share "
            f"of {shares.get('test', 0):g} leave no rows to train on. Lower one.",
            key=f"data.{key}",
        )
    units, copies = _units(raw_data, data, rows, classes), _copies(raw_data, data, rows)

    found = dict(fixed)
    if data.folds:
        found["test"], rows, units = _fold(data, rows, units, copies)
    for name in ("test", "validation"):
        if name not in found:
            share = shares[name] * total / max(len(rows), 1)
            if copies is None:
                taken = _take(data, units, share)
            else:
                taken = _take_whole(data, units, copies[rows], share)
            found[name], rows, units = rows[taken], rows[~taken], units[~taken]
    if not len(rows):
        raise UserError(
            "no rows are left to train on. Check the target column and shares.", key="data"
        )
    return {"train": rows, "validation": found["validation"], "test": found["test"]}


def _units(raw_data: RawData, data: Data, rows: Rows, classes: Array | None) -> Array:
    """For each row: its time, its group's number, or its stratum's."""
    table = raw_data.table
    if raw_data.is_stream:
        return rows
    if data.time:
        times = table.times(data.time)[rows]
        if missing := rows[np.isnan(times)].tolist():
            raise UserError(f"it has no {data.time!r}. Fill it in.", place=table.where(missing[0]))
        return times
    if data.group:
        labels = table.labels(data.group)
        numbers: dict[object, int] = {}
        # A row with no group is a group of its own.
        groups = (labels[row] or row for row in rows.tolist())
        return np.array([numbers.setdefault(group, len(numbers)) for group in groups])
    if classes is None:
        return np.zeros(len(rows), np.intp)
    # Strata are numbered as they first appear, so the classes' names cannot change the split.
    _, first, inverse = np.unique(classes[rows], return_index=True, return_inverse=True)
    return first[inverse]


def _copies(raw_data: RawData, data: Data, rows: Rows) -> Array | None:
    """For each row of the table, a number that its copies share. Groups and times overrule it."""
    if not data.copies or data.group or data.time or not len(rows):
        return None
    table = raw_data.table
    if absent := [name for names in data.copies for name in names if not table.has(name)]:
        raise UserError(
            f"no column {absent[0]!r}. {suggest(absent[0], table.columns)}", key="data.copies"
        )
    copies = np.zeros(len(table), np.intp)
    copies[rows] = copy_groups(table, data.copies, rows)
    return copies


def _groups(copies: Array) -> tuple[Array, Array, Array]:
    """The first row of each group of copies, the group of each row, and the size of each group."""
    return np.unique(copies, return_index=True, return_inverse=True, return_counts=True)[1:]


def _take_whole(data: Data, strata: Array, copies: Array, share: float) -> Array:
    """As `_take` by strata, but each row goes with all of its copies."""
    first, inverse, sizes = _groups(copies)
    # A row whose copies would fill most of the split by themselves stays to train on.
    fitting = sizes <= max(share * len(copies) / 2, np.median(sizes)) if len(sizes) else sizes > 0
    # The other rows make up for those, though they give no more than half unless asked to.
    share = min(share * len(copies) / max(sizes[fitting].sum(), 1), max(share, 0.5))
    taken = np.zeros(len(first), bool)
    taken[fitting] = _take(data, strata[first[fitting]], share, sizes[fitting])
    return taken[inverse]


def _take(data: Data, units: Array, share: float, sizes: Array | None = None) -> Array:
    """A mask that picks about this share of the rows, and leaves something of each stratum."""
    if not share or not len(units):
        return np.zeros(len(units), bool)
    if data.time or data.group:
        position = _position(data, units)
        return (position >= min(1 - share, position.max())) & (position > position.min())
    order, taken = _by_stratum(data, units, sizes), np.zeros(len(units), bool)
    # Evenly along the rows, which are in order of stratum, so each gives its share.
    taken[order] = np.diff(np.floor(np.arange(len(units) + 1) * share + 0.5)) > 0
    for stratum in distinct(units[~np.isin(units, units[~taken])]):
        taken[np.argmax(units == stratum)] = False
    return taken


def _fold(data: Data, rows: Rows, units: Array, copies: Array | None) -> tuple[Rows, Rows, Array]:
    """The test rows of one fold; the other rows; and their units."""
    folds, fold = data.folds or 0, data.fold
    if data.time:  # each fold tests on one stretch of time, and trains on all before it
        block = (_position(data, units) * (folds + 1)).astype(int)
        held, kept = block == fold, block < fold
    else:
        block = np.empty(len(rows), np.intp)
        if data.group:
            block[:] = np.unique(_position(data, units), return_inverse=True)[1] % folds
        elif copies is not None:  # the first copy is dealt to a fold, and the others follow it
            first, inverse, sizes = _groups(copies[rows])
            block[first[_by_stratum(data, units[first], sizes)]] = np.arange(len(first)) % folds
            block = block[first][inverse]
        else:
            block[_by_stratum(data, units)] = np.arange(len(rows)) % folds
        held, kept = block == fold - 1, block != fold - 1
    if not held.any():
        raise UserError(f"there is too little data for {folds} folds. Use fewer.", key="data.folds")
    return rows[held], rows[kept], units[kept]


def _position(data: Data, units: Array) -> Array:
    """From 0 to 1: how far through the rows each one's group or time lies. Equal ones agree."""
    _, inverse, counts = np.unique(units, return_inverse=True, return_counts=True)
    order = np.arange(len(counts))
    if data.group:
        order = stream(data.seed, "split", len(units)).permutation(order)
    middles = np.empty(len(counts))
    middles[order] = counts[order].cumsum() - counts[order] / 2
    return middles[inverse] / len(units)


def _by_stratum(data: Data, units: Array, sizes: Array | None = None) -> Rows:
    """An order of the rows: by stratum, then by their number of copies, then at random.

    Rows taken evenly along it give each split its share of each class and of much-copied rows.
    """
    random_keys = stream(data.seed, "split", len(units)).random(len(units))
    # This is a lexsort with the random keys last. Sorting by them first is several times as quick.
    order = np.argsort(random_keys)
    if not np.diff(random_keys[order]).all():  # Ties must fall alike on every processor.
        order = np.argsort(random_keys, kind="stable")
    return order[np.lexsort((units[order],) if sizes is None else (sizes[order], units[order]))]
