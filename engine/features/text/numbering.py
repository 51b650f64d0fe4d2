"""A hash table that looks up a whole array of integers at once."""

import numpy as np

from ...arrays import Array

ABSENT = -1
# This is 2^64 over the golden ratio. The top bits of a key times it depend on all the key's bits.
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def unique_counts(keys: Array) -> tuple[Array, Array]:
    """Sort `keys` in place, and give each different one with how often it occurs."""
    keys.sort()
    # An edge is where a run of equal keys starts or ends, so the gaps between edges are counts.
    edges = np.ones(len(keys) + 1, bool)
    np.not_equal(keys[1:], keys[:-1], out=edges[1:-1])
    firsts = np.flatnonzero(edges)
    return keys.take(firsts[:-1]), np.diff(firsts)


class Numbering:
    """Gives the different 64-bit keys that it is shown the numbers 0, 1, 2 and so on.

    A key's number is stored in the slot that its hash names, or else in the next free one (linear
    probing). For millions of keys this takes a tenth of the time of a dict or of np.unique.
    """

    def __init__(self) -> None:
        self._count = 0
        self._keys = np.zeros(64, np.int64)
        self._slots = np.full(4 * len(self._keys), ABSENT, np.int32)

    def __len__(self) -> int:
        return self._count

    @property
    def keys(self) -> Array:
        """The keys, by their numbers."""
        return self._keys[: self._count]

    def find(self, keys: Array) -> Array:
        """Each key's number, or ABSENT."""
        places = self._places(keys)
        numbers = self._slots.take(places).astype(np.intp)
        # These keys found another in their slot. They look further, until a slot is empty.
        seeking = np.flatnonzero((self._keys.take(numbers) != keys) & (numbers != ABSENT))
        places = places.take(seeking)
        while len(seeking):
            places += 1
            numbers[seeking] = found = self._slots.take(places, mode="wrap")
            goes_on = (self._keys.take(found) != keys.take(seeking)) & (found != ABSENT)
            seeking, places = seeking.compress(goes_on), places.compress(goes_on)
        return numbers

    def add(self, keys: Array) -> Array:
        """Each key's number, which for a new key is one that has not been given yet."""
        numbers = self.find(keys)
        if len(absent := np.flatnonzero(numbers == ABSENT)):
            keys = keys.take(absent)
            self._store(unique_counts(keys.copy())[0])
            numbers[absent] = self.find(keys)
        return numbers

    def _store(self, new: Array) -> None:
        first, count = self._count, self._count + len(new)
        if count > len(self._keys):
            # With four slots for each key, few keys have to look past their first.
            room = 1 << count.bit_length()
            self._keys = np.concatenate([self.keys, np.zeros(room - first, np.int64)])
            self._slots, first = np.full(4 * room, ABSENT, np.int32), 0
        self._keys[self._count : count], self._count = new, count
        # Of the keys that want one slot, the last to write gets it. That should be the oldest,
        # which tends to be the commonest.
        numbers = np.arange(count - 1, first - 1, -1)
        places = self._places(self._keys.take(numbers))
        while len(numbers):
            free = self._slots.take(places) == ABSENT
            self._slots[places.compress(free)] = numbers.compress(free)
            lost = self._slots.take(places) != numbers
            numbers, places = numbers.compress(lost), (places.compress(lost) + 1) % len(self._slots)

    def _places(self, keys: Array) -> Array:
        mixed = keys.view(np.uint64) * _MIXER
        mixed >>= np.uint64(65 - len(self._slots).bit_length())
        return mixed.view(np.int64)
