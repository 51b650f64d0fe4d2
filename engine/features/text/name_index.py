"""Finds the n-grams of new texts in a stored vocabulary."""

from collections.abc import Iterator
from itertools import count

import numpy as np

from ...arrays import Array
from ...data.columns import look_up
from ...data.ragged import offsets
from ..template import Fitted, index_of
from .gram_names import Grams
from .grams import Tokens
from .numbering import ABSENT, Numbering


def features_of(grams: Grams, fitted: Fitted, prefix: str) -> Array:
    """For each item, its index among the fitted names, or ABSENT."""
    items = np.arange(grams.firsts[-1])
    # The index takes a moment to build, which a few texts would not repay.
    if 4 * len(items) < len(fitted.names) or not grams.names_show_words:
        found = (index_of(fitted.names, name) for name in grams.name(items, prefix))
        return np.array([ABSENT if index is None else index for index in found], np.int32)
    index = fitted.derived("index", lambda: NameIndex(fitted.names, prefix, grams.joiner))
    return index.find(grams)


class NameIndex:
    """A vocabulary as a trie, in which n-grams are found by their keys, without being named."""

    def __init__(self, names: list[str], prefix: str, joiner: str) -> None:
        skip = len(prefix)
        tokens = Tokens.of(names, lambda name: name[skip:].split(joiner) if joiner else name[skip:])
        self._words = dict(zip(tokens.words, count()))
        ids, lengths = np.concatenate([chunk.ids for chunk in tokens.chunks]), tokens.lengths()
        features, at = np.arange(len(names)), offsets(lengths)[:-1]
        nodes = np.zeros(len(names), np.int64)
        # Level n numbers the first n tokens of the names, and says which of those are whole names.
        self._levels: list[tuple[Numbering, Array]] = []
        for n in range(1, int(lengths.max(initial=0)) + 1):
            goes_on = lengths[features] >= n
            features, at, level = features[goes_on], at[goes_on], Numbering()
            nodes = level.add(nodes[goes_on] << 32 | ids[at + n - 1])
            whole = lengths[features] == n
            feature_of = np.full(len(level) + 1, ABSENT, np.int32)  # The last is for ABSENT nodes.
            feature_of[nodes[whole]] = features[whole]
            self._levels.append((level, feature_of))

    def find(self, grams: Grams) -> Array:
        """For each item, its index among the names, or ABSENT."""
        found = dict(enumerate(self._by_length(grams), 1))
        return np.concatenate(
            [found[n] if n in found else np.full(len(grams.keys[n]), ABSENT) for n in grams.lengths]
        )

    def _by_length(self, grams: Grams) -> Iterator[Array]:
        words, nodes = look_up(self._words, grams.words, ABSENT, np.int64), np.zeros(1, np.int64)
        for keys, (level, feature_of) in zip(grams.keys.values(), self._levels, strict=False):
            heads, last = np.divmod(keys, max(len(words), 1))
            # If either part is ABSENT, the key is negative, and so it is not found.
            nodes = level.find(nodes.take(heads) << 32 | words.take(last))
            yield feature_of.take(nodes)
