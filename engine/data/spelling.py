"""Which spellings are one category or one class, and when the data shows that they are two."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal

import numpy as np

from ..arrays import Array, Rows
from .columns import cell_text
from .parse_numbers import as_whole, label_key

Spelling = Literal["auto", "loose", "exact"]  # These are the values of data.spelling.
Match = Literal["exact", "tidy", "caseless", "loose"]  # How one column's cells are compared.
AS_WRITTEN = 'To take cells as written, set data.spelling to "exact".'
MIN_ROWS = 3  # A spelling needs this many rows before the data can tell it from another.
SIGNIFICANCE = 1e-3  # A difference with a p-value below this is taken as real.

_INVISIBLE = re.compile(r"[\s\u00ad\u200b\u200e\u200f\u2060\ufeff]+")
_FULL_STOP = re.compile(r"(?<=[\w)%])[.。]$")
_ZEROS = re.compile(r"^0+(?=\d+$)")


def is_lenient(spelling: Spelling | None) -> bool:
    """Whether a column of numbers may have any unit, and its own words for a missing value."""
    return spelling in ("auto", "loose")


def quoted(cell: Any) -> str:
    """A cell as a message shows it: short, and with no control characters."""
    text = cell_text(cell)
    return repr(text if len(text) <= 60 else text[:57] + "...")


def spaced(text: str) -> str:
    """A category or a class as it is shown: with single spaces, and none at its ends."""
    return unicodedata.normalize("NFC", " ".join(text.split()))


def exact_key(text: str) -> str:
    """The text without what saving a file may change: extra spaces, and the .0 of a number."""
    return as_whole(spaced(text))


def tidy_key(text: str) -> str:
    """The text without spaces, a last full stop, full-width forms or leading zeros."""
    key = _FULL_STOP.sub("", _INVISIBLE.sub("", unicodedata.normalize("NFKC", text)))
    return _ZEROS.sub("", as_whole(key.replace("’", "'")))


def loose_key(text: str) -> str:
    return tidy_key(text).casefold()


# Two cells are the same category if the function for the column's match gives them equal keys.
KEYS: dict[Match, Callable[[str], str]] = {
    "exact": exact_key,
    "tidy": tidy_key,
    "caseless": label_key,
    "loose": loose_key,
}
# Variants are spellings that might be one category, such as "m" and "M". Each group of them is
# given as the rows that hold any of them, and the number of the spelling in each of those rows.
Variants = list[tuple[Rows, Array]]


def choose_match(
    texts: Sequence[str], spelling: Spelling | None, differ: Callable[[Variants], bool]
) -> Match:
    """How to compare a column's cells, given the value of data.spelling.

    Under "auto", it is the loosest match that merges no variants which `differ` tells apart.
    """
    if spelling != "auto":
        return spelling or "caseless"
    common = [text for text, count in Counter(texts).items() if count >= MIN_ROWS]
    if differ(_variants(texts, common, tidy_key, exact_key)):
        return "exact"
    return "tidy" if differ(_variants(texts, common, loose_key, tidy_key)) else "loose"


def _variants(
    texts: Sequence[str],
    common: list[str],
    loose: Callable[[str], str],
    strict: Callable[[str], str],
) -> Variants:
    """Group the `common` texts that `loose` would merge but `strict` would keep apart."""
    groups = [group for group in _grouped(common, loose) if len(set(map(strict, group))) > 1]
    if not groups:
        return []
    spellings = [strict(text) for group in groups for text in group]
    number = {spelling: index for index, spelling in enumerate(spellings)}
    codes = {
        text: (index, number[strict(text)]) for index, group in enumerate(groups) for text in group
    }
    # Each line of `found` is (row, group, spelling). It is sorted by group, and then cut wherever
    # the group changes.
    found = np.array([(row, *codes[text]) for row, text in enumerate(texts) if text in codes])
    found = found[np.argsort(found[:, 1], kind="stable")]
    parts = np.split(found, np.flatnonzero(np.diff(found[:, 1])) + 1)
    return [(part[:, 0], np.unique(part[:, 2], return_inverse=True)[1]) for part in parts]


def _grouped(texts: Iterable[str], key: Callable[[str], str]) -> list[list[str]]:
    """The groups of two or more texts that share a key."""
    groups = defaultdict(list)
    for text in texts:
        groups[key(text)].append(text)
    return [group for group in groups.values() if len(group) > 1]


def p_value(variants: Variants, values: Array, categorical: bool) -> float:
    """The p-value of a test that the spelling of a row has no bearing on its value.

    Categorical `values` get Pearson's chi-squared test. Quantities are compared by rank, as in the
    Kruskal-Wallis test, whose statistic has the same distribution.
    """
    if not variants:
        return 1.0
    from scipy.special import chdtrc

    statistics, degrees = [], []
    for rows, spellings in variants:
        _, level, counts = np.unique(values[rows], return_inverse=True, return_counts=True)
        if len(counts) < 2:
            continue
        sizes = np.bincount(spellings)
        if categorical:
            # This is the contingency table, flattened: a count for each spelling and value.
            observed = np.bincount(
                spellings * len(counts) + level, minlength=sizes.size * counts.size
            )
            expected = np.outer(sizes, counts).ravel() / len(rows)
            statistics.append((np.square(observed - expected) / expected).sum())
        else:
            # Equal values share the middle of the ranks that they cover.
            ranks = (counts.cumsum() - counts / 2)[level]
            sums = np.bincount(spellings, (ranks - ranks.mean()) / ranks.std())
            statistics.append((np.square(sums) / sizes).sum())
        degrees.append((len(sizes) - 1) * (len(counts) - 1 if categorical else 1))
    if not statistics:
        return 1.0
    # The difference may lie in one group or be spread over all, so both are tested. chdtrc is the
    # upper tail of the chi-squared distribution.
    one = chdtrc(degrees, statistics).min() * len(statistics)
    return float(min(one, chdtrc(sum(degrees), sum(statistics))))


def spelling_notes(
    column: str, read: Mapping[str, str], noun: str, spelling: Spelling | None
) -> list[str]:
    """Notes on what was merged, and on what looks alike but was not.

    `read` maps each cell's text to the category or class that it was read as.
    """
    notes = []
    changed = {spaced(text): value for text, value in read.items() if text != value}
    if merged := sorted((a, b) for a, b in changed.items() if exact_key(a) != exact_key(b)):
        pairs = [f"{quoted(text)} is read as {quoted(value)}" for text, value in merged[:3]]
        more = f", and {len(merged) - 3:,} more" if len(merged) > 3 else ""
        cased = all(text.casefold() == value.casefold() for text, value in merged)
        why = ", as they differ only in case" if cased else ""
        notes.append(f"In {column}, {', '.join(pairs)}{more}{why}. {AS_WRITTEN}")
    if spelling in (None, "auto") and (alike := _grouped(sorted(set(read.values())), loose_key)):
        first, second = map(quoted, alike[0][:2])
        why = ", as the data tells them apart" if spelling else ""
        notes.append(
            f"In {column}, {first} and {second} are two {noun}{why}. "
            'To merge such spellings, set data.spelling to "loose".'
        )
    return notes
