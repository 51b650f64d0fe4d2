"""The simple groups that a table's rows fall into, each described as `filter` would take it."""

from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from heapq import nsmallest
from itertools import chain
from typing import NamedTuple

import numpy as np

from ....arrays import Array
from ....data.fields import Field, words_of
from ....figures import brief
from ....views.examples.filter_terms import quote
from ...work import Work

CUTS = (0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.98)  # quantiles
FEW_NUMBERS = 12  # With no more different numbers than this, each is a group too.
VALUES = 60  # how many of a column's commonest values are tried
WORDS = 600  # and how many of a text's commonest words
PROSE = 3  # With this many words in the average cell, a column is text as well as categories.
LONGEST = 60  # the most characters of a value
SAMPLE = 300  # how many texts show whether a column is prose
BLOCK = 40_000  # about how many characters are split into words between two yields


class Group(NamedTuple):
    condition: str
    mask: Array  # which rows are in it


def groups_of(field: Field, least: int) -> Work[list[Group]]:
    """Those of one column's groups that hold at least so many rows, and leave as many out."""
    name = quote(field.name)
    groups = [Group(f"{name} is missing", field.missing())]
    if field.numbers is not None:
        groups += _ranges(field, name)
    else:
        yield 0.0
        texts, own = field.distinct
        yield 0.0
        counts = np.bincount(own)
        common = np.argsort(-counts, kind="stable")[:VALUES]
        values = (index for index in common if 0 < len(texts[index]) <= LONGEST)
        groups += [Group(f"{name} = {quote(texts[index])}", own == index) for index in values]
        words = np.mean([len(text.split(None, PROSE * SAMPLE)) for text in texts[:SAMPLE]])
        if words >= PROSE and len(texts) > VALUES:
            groups += _ranges(field.lengths, f"length({name})")
            groups += yield from _words(field, name)
    return [group for group in groups if least <= group.mask.sum() <= len(group.mask) - least]


def _ranges(field: Field, name: str) -> Iterator[Group]:
    assert field.numbers is not None
    if not len(known := field.numbers[~np.isnan(field.numbers)]):
        return
    distinct = np.unique(known)
    is_few = len(distinct) <= FEW_NUMBERS
    spread = float(np.diff(np.quantile(known, [0.25, 0.75]))[0])
    cuts = distinct if is_few else np.quantile(known, CUTS, method="lower")
    for cut in dict.fromkeys(
        _written(field, cut, 0 if is_few else spread) for cut in cuts.tolist()
    ):
        # Equality comes first, so that of two conditions with the same rows it is the one kept.
        if is_few:
            yield Group(f"{name} = {cut}", field.equals(cut))
        for order in ("<=", ">"):
            yield Group(f"{name} {order} {cut}", field.compare(order, cut))


def _written(field: Field, value: float, spread: float) -> str:
    """A round value near this one. It is rounded by no more than a few hundredths of the spread."""
    if field.format.dated:
        written = datetime.fromtimestamp(value, UTC).replace(tzinfo=None).isoformat(" ", "seconds")
        return written[:10] if spread > 30 * 86400 else written.removesuffix(" 00:00:00")
    if spread > 0:
        value = round(value, -int(np.floor(np.log10(spread / 20))))
    return brief(value, 15, commas=False)


def _words(field: Field, name: str) -> Work[list[Group]]:
    texts, own = field.distinct
    words: list[set[str]] = []
    counts, block = Counter[str](), max(BLOCK * len(texts) // sum(map(len, texts)), 1)
    for start in range(0, len(texts), block):
        words += [set(words_of(text)) for text in texts[start : start + block]]
        counts.update(chain.from_iterable(words[start:]))
        yield start / len(texts)
    common = nsmallest(WORDS, counts, key=lambda word: (-counts[word], word))
    numbers = {word: number for number, word in enumerate(common)}
    has = np.zeros((len(common), len(texts)), bool)
    for index, some in enumerate(words):
        has[[numbers[word] for word in some & numbers.keys()], index] = True
        if not index % block:
            yield 1.0
    return [Group(f"{name} has {quote(word)}", has[numbers[word]][own]) for word in common]
