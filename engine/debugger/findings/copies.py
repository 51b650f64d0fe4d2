"""Finds the training rows that a held-out row is a copy or a near copy of.

Rows that are merely alike are not copies. In a table of a few categories, equal rows are bound to
occur, and new data will hold them too. So a copy has to stand out from the row's other neighbours.
"""

from collections import Counter, defaultdict
from itertools import chain, combinations

import numpy as np

from ...arrays import Array, Rows, stream
from ..work import Work
from .columns import words_of_each
from .evidence import Evidence

Copies = dict[int, list[int]]  # from a held-out row to its copies among the training rows
MOST_COPIES = 10  # A row that recurs more often is a common case, such as a blank form.
GAP = 5  # The nearest row that is no copy must be this many times as far away.
CLOSE = 0.1  # A copy's numbers are within so many standard deviations, on average.
BLOCK_CELLS = 400_000
MOST_NUMBERS = 64  # So many columns tell any rows apart.
OVERLAP = 0.7  # the share of two texts' words that they have in common, if one is a near copy
KEYS = 4  # how many of a text's rarest words are looked up
LONGEST = 300  # characters of a text that are searched
BLOCK_TEXTS = 250
MANY_TEXTS = 30_000
SEARCHED_SHARE = 0.4  # of the training texts, before a search may be given up


def find_copies(evidence: Evidence, rows: Rows, only_if_many: bool = False) -> Work[Copies]:
    """With `only_if_many`, a long search that has found next to nothing is given up."""
    columns, copies = evidence.columns, {}
    if len(rows) and columns.texts and not (only_if_many and (yield from _has_few(evidence, rows))):
        copies = yield from _copied_texts(evidence, rows, only_if_many)
    # Beside a text, a few other columns say little. Many can be copied without it.
    if len(rows) and len(columns.numbers) + len(columns.categories) >= (4 if columns.texts else 1):
        copies = (yield from _copied_cells(evidence, rows)) | copies
    labels = evidence.dataset.labels
    slack = 0 if evidence.task.chooses else CLOSE * labels[evidence.sample("train")].std()
    # The same inputs with another answer are a different case, and memory would get it wrong.
    agreeing = {
        row: [other for other in found if abs(labels[other] - labels[row]) <= slack]
        for row, found in copies.items()
    }
    return {row: found for row, found in agreeing.items() if 2 * len(found) > len(copies[row])}


def _copied_cells(evidence: Evidence, rows: Rows) -> Work[Copies]:
    train, copies = evidence.dataset.splits["train"], {}
    points, owners = _points(evidence)
    known = np.ascontiguousarray(points[train].T)
    sizes, count = np.square(known).sum(axis=0), min(MOST_COPIES + 1, len(train) - 1)
    limit, size = CLOSE**2 * (owners[-1] + 1), max(1, BLOCK_CELLS // len(train))
    for start in range(0, len(rows), size):
        block = rows[start : start + size]
        # ‖a − b‖² = ‖a‖² − 2 a·b + ‖b‖². It is quick but rough, so it only finds candidates.
        own = np.square(points[block]).sum(axis=1)
        squares = sizes - 2 * points[block] @ known
        close = np.flatnonzero(squares.min(axis=1) + own <= limit + 1e-5 * own)
        nearest = train[np.argpartition(squares[close], count, axis=1)[:, :count]]
        gaps = points[nearest].astype(float) - points[block[close], None]  # (rows, count, width)
        order = np.argsort(np.square(gaps).sum(axis=2), axis=1, kind="stable")
        nearest, gaps = (
            np.take_along_axis(nearest, order, 1),
            np.take_along_axis(gaps, order[..., None], 1),
        )
        for row, found, cut in zip(
            block[close].tolist(), nearest, _cuts(gaps, owners, limit), strict=True
        ):
            if cut:
                copies[row] = found[:cut].tolist()
        yield start / len(rows)
    return copies


def _cuts(gaps: Array, owners: Array, limit: float) -> list[int]:
    """For each row, how many of its nearest rows are copies. A wide gap has to follow them."""
    squares = np.square(gaps).sum(axis=2)
    firsts = np.flatnonzero(np.diff(owners, prepend=-1))
    differing = (gaps[..., firsts] != 0).sum(axis=2)  # in how many columns
    inner, outer = squares[:, :-1], squares[:, 1:]
    # With few columns, rows come close by chance. They are equal by chance if the next row is
    # equal too in all but a column or two, as the answers to a short questionnaire are.
    is_near = (outer > GAP**2 * inner) & (inner <= limit) & (differing[:, 1:] >= 4)
    is_equal = (inner == 0) & (differing[:, 1:] >= min(3, max(len(firsts), 2)))
    is_cut = is_near | is_equal
    last = is_cut.shape[1] - is_cut[:, ::-1].argmax(axis=1)
    return np.where(is_cut.any(axis=1), last, 0).tolist()


def _points(evidence: Evidence) -> tuple[Array, Array]:
    """Each row as a point, and the column that each axis belongs to.

    Dates are left out, since a copy may have been given one of its own.
    """
    columns, sample, axes, owners = evidence.columns, evidence.sample("train"), [], []
    numbers = list(columns.numbers.values())
    for values in numbers[:: len(numbers) // MOST_NUMBERS + 1]:
        seen = values[sample][~np.isnan(values[sample])]
        scaled = (values - seen.mean()) / (seen.std() or 1) if len(seen) else values
        axes.append(np.where(np.isnan(scaled), -3, scaled).clip(-1e3, 1e3))
        owners.append(len(owners))
    random = stream(0, "copies")
    for owner, codes in enumerate(columns.categories.values(), len(owners)):
        # Each value is given a random place, which takes fewer axes than a one-hot code does.
        axes += list(random.standard_normal((3, codes.max() + 1))[:, codes])
        owners += [owner] * 3
    return np.array(axes, np.float32).T, np.array(owners)


def _has_few(evidence: Evidence, rows: Rows) -> Work[bool]:
    """A quick test for a large table, where reading the training texts is the slow part.

    Ten times the held-out rows meet as many copies in a tenth of the training rows.
    """
    splits = evidence.dataset.splits
    held_out = [split for split in ("validation", "test") if len(splits[split])]
    each = max(len(rows) // len(held_out), 1)
    room = min(len(splits[split]) // each for split in held_out)
    if (times := min(len(splits["train"]) // MANY_TEXTS, room, 10)) < 2:
        return False
    more = np.concatenate([evidence.sample(split, times * each) for split in held_out])
    return len((yield from _copied_texts(evidence, more, False, SEARCHED_SHARE / times))) < 2


def _copied_texts(
    evidence: Evidence, rows: Rows, only_if_many: bool, share: float = 1
) -> Work[Copies]:
    """A near copy must hold two of a text's rarest words, so only such rows are compared."""
    texts = list(evidence.columns.texts.values())
    train = evidence.sample("train", int(share * len(evidence.dataset.splits["train"])))

    def words(chosen: list[int], longest: int = LONGEST) -> list[list[str]]:
        cells = [[column[row][:longest] for row in chosen] for column in texts]
        return words_of_each(
            cells[0] if len(cells) == 1 else list(map(" ".join, zip(*cells, strict=True)))
        )

    counts = Counter(chain.from_iterable(words(evidence.sample("train", 300).tolist())))
    wanted, holders = {}, defaultdict(list)
    for start in range(0, len(rows), BLOCK_TEXTS):
        some = rows[start : start + BLOCK_TEXTS].tolist()
        for row, found in zip(some, words(some), strict=True):
            wanted[row] = own = set(found)
            rarest = sorted(own, key=lambda word: (counts.get(word, 0), -len(word), word))[:KEYS]
            for pair in combinations(sorted(rarest), 2 if rarest[1:] else 1):
                holders[pair].append(row)
        yield 0.0
    keys, copies = set(chain.from_iterable(holders)), defaultdict(list)
    for start in range(0, len(train), BLOCK_TEXTS):
        if only_if_many and start >= max(SEARCHED_SHARE * len(train), 1500) and len(copies) < 2:
            break
        others = train[start : start + BLOCK_TEXTS].tolist()
        for other, found in zip(others, words(others), strict=True):
            shared = keys.intersection(found)
            if len(shared) < 2 and len(found) > 1:
                continue
            pairs = combinations(sorted(shared), min(len(shared), 2))
            for row in {row for pair in holders.keys() & pairs for row in holders[pair]}:
                # Long texts may only begin alike, so a match is confirmed on more of them.
                if _overlap(wanted[row], set(found)) and _overlap(
                    *map(set, words([row, other], 5000))
                ):
                    copies[row].append(other)
        yield start / len(train)
    return {row: sorted(found) for row, found in copies.items() if len(found) <= MOST_COPIES}


def _overlap(one: set[str], other: set[str]) -> bool:
    shared = len(one & other)
    return shared >= OVERLAP * (len(one) + len(other) - shared)
