"""Which spellings are one category or one class, and when the data shows that they are two."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal

import numpy as np

from ..arrays import Array, Rows
from .parse_numbers import as_whole, cell_text, label_key

Spelling = Literal["auto", "loose", "exact"]  # data.spelling
Match = Literal["exact", "tidy", "caseless", "loose"]  # how one column's cells are compared
AS_WRITTEN = 'To take cells as written, set data.spelling to "exact".'
LEAST = 3  # rows that a spelling needs before the data can tell it from another
CHANCE = 1e-3  # a difference that chance gives less often than this is taken as real

_INVISIBLE = re.compile(r"[\s\u00ad\u200b\u200e\u200f\u2060\ufeff]+")
_STOP = re.compile(r"(?<=[\w)%])[.。]$")
_ZEROS = re.compile(r"^0+(?=\d+$)")


def quoted(cell: Any) -> str:
    """A cell as a message shows it: short, and with no control characters."""
    text = cell_text(cell)
    return repr(text if len(text) <= 60 else text[:57] + "...")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def spaced(text: str) -> str:
    """As a category or a class is shown: with single spaces, and none at its ends."""
    return unicodedata.normalize("NFC", " ".join(text.split()))


def exact_key(text: str) -> str:
    """Only what a file's format may change is ignored: outer spaces, and the .0 of a number."""
    return as_whole(spaced(text))


def tidy_key(text: str) -> str:
    """Without spaces, a stray full stop, full-width forms or leading zeros, but with its case."""
    key = _STOP.sub("", _INVISIBLE.sub("", unicodedata.normalize("NFKC", text)))
    return _ZEROS.sub("", as_whole(key.replace("’", "'")))


def loose_key(text: str) -> str:
    return tidy_key(text).casefold()


KEYS: dict[Match, Callable[[str], str]] = {
    "exact": exact_key,
    "tidy": tidy_key,
    "caseless": label_key,
    "loose": loose_key,
}
Rivals = list[tuple[Rows, Array]]  # for each would-be category: its rows, and each one's spelling


def choose_match(
    texts: Sequence[str], spelling: Spelling | None, differ: Callable[[Rivals], bool]
) -> Match:
    """Under "auto", the loosest match that merges no spellings whose rows `differ`."""
    if spelling != "auto":
        return spelling or "caseless"
    common = [text for text, count in Counter(texts).items() if count >= LEAST]
    if differ(_rivals(texts, common, tidy_key, exact_key)):
        return "exact"
    return "tidy" if differ(_rivals(texts, common, loose_key, tidy_key)) else "loose"


def _rivals(
    texts: Sequence[str], common: list[str], same: Callable[[str], str], own: Callable[[str], str]
) -> Rivals:
    groups = [group for group in _grouped(common, same) if len(set(map(own, group))) > 1]
    if not groups:
        return []
    spellings = [own(text) for group in groups for text in group]
    number = {spelling: at for at, spelling in enumerate(spellings)}
    codes = {text: (at, number[own(text)]) for at, group in enumerate(groups) for text in group}
    found = np.array([(row, *codes[text]) for row, text in enumerate(texts) if text in codes])
    found = found[np.argsort(found[:, 1], kind="stable")]
    parts = np.split(found, np.flatnonzero(np.diff(found[:, 1])) + 1)
    return [(part[:, 0], np.unique(part[:, 2], return_inverse=True)[1]) for part in parts]


def _grouped(texts: Iterable[str], key: Callable[[str], str]) -> list[list[str]]:
    groups = defaultdict(list)
    for text in texts:
        groups[key(text)].append(text)
    return [group for group in groups.values() if len(group) > 1]


def chance_of(rivals: Rivals, values: Array, classes: bool) -> float:
    """How often chance alone would part the spellings' values so far: a chi-squared test.

    The `values` are class numbers, or else quantities, which are compared by rank.
    """
    if not rivals:
        return 1.0
    from scipy.special import chdtrc

    squares, degrees = [], []
    for rows, spellings in rivals:
        _, level, counts = np.unique(values[rows], return_inverse=True, return_counts=True)
        if len(counts) < 2:
            continue
        sizes = np.bincount(spellings)
        if classes:
            seen = np.bincount(spellings * len(counts) + level, minlength=sizes.size * counts.size)
            expected = np.outer(sizes, counts).ravel() / len(rows)
            squares.append((np.square(seen - expected) / expected).sum())
        else:
            ranks = (counts.cumsum() - counts / 2)[level]
            sums = np.bincount(spellings, (ranks - ranks.mean()) / ranks.std())
            squares.append((np.square(sums) / sizes).sum())
        degrees.append((len(sizes) - 1) * (len(counts) - 1 if classes else 1))
    if not squares:
        return 1.0
    # The difference may be spread over all the groups, or lie in just one of them.
    one = chdtrc(degrees, squares).min() * len(squares)
    return float(min(one, chdtrc(sum(degrees), sum(squares))))


def spelling_notes(
    column: str, read: Mapping[str, str], noun: str, spelling: Spelling | None
) -> list[str]:
    """What was merged, and what looks alike but was not. `read` gives each cell's value."""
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
