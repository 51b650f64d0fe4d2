"""From the numbers of n-grams to their names.

An n-gram is an (n-1)-gram and one more token, so its key is the (n-1)-gram's number × the number of
words + that token.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from ...arrays import Array
from ...data.ragged import lengths_of, offsets


class Grams(Struct, frozen=True):
    """The different n-grams of some texts, numbered by length and then by key."""

    words: list[str]
    keys: dict[int, Array]  # These are sorted, for every n up to the longest.
    lengths: Sequence[int]  # Only the n-grams of these lengths are items.
    joiner: str

    @property
    def firsts(self) -> Array:
        """The first item of each length, and then the number of items."""
        return offsets(lengths_of([self.keys[n] for n in self.lengths]))

    def name(self, items: Array, prefix: str) -> list[str]:
        """The names of these items, which must be in rising order."""
        names: list[str] = []
        words, firsts = np.array(self.words, object), self.firsts
        openers, bounds = prefix + words, np.searchsorted(items, firsts)
        for index, n in enumerate(self.lengths):
            heads, tails = items[bounds[index] : bounds[index + 1]] - firsts[index], []
            # Undo the keys: each division takes one token off the end of every n-gram.
            for level in range(n, 1, -1):
                heads, last = np.divmod(self.keys[level][heads], len(words))
                tails.insert(0, words[last].tolist())
            names += map(self.joiner.join, zip(openers[heads].tolist(), *tails, strict=True))
        return names

    @property
    def names_show_words(self) -> bool:
        """Whether a name can be cut back into the words that it was made of."""
        letters = "".join(self.words)
        return self.joiner not in letters if self.joiner else len(letters) == len(self.words)
