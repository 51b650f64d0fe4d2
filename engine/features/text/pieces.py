"""Cuts texts at their spaces, as `str.split` does, but makes a string of each different piece only.

Making and hashing a string for every word of every text would be most of the time that it takes to
read them. Instead, the bytes of a piece are read as integers, eight at a time.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from itertools import count

import numpy as np

from ...arrays import Array
from ...data.ragged import lengths_of, offsets
from .grams import Chunk, Report, Store, Tokens, chunk_bounds, quiet
from .numbering import ABSENT, Numbering
from .sharing import shared

FEW = 20_000  # With fewer characters than this, the arrays cost more than they save.
LONG = 32  # A piece of more bytes than this is rare, and is looked up in a dict.
_SPACES = np.uint64(int.from_bytes(b" " * 8))
_HALF = 28  # Two numbers of this many bits make a key whose top byte is zero.


def pieces_of(texts: Sequence[str], report: Report = quiet) -> Tokens:
    """What `Tokens.of(texts, str.split)` gives."""
    return shared("pieces", texts, lambda: _pieces_of(texts, report))


def _pieces_of(texts: Sequence[str], report: Report) -> Tokens:
    lengths = lengths_of(texts)
    if lengths.sum() < FEW:
        return Tokens.of(texts, str.split, report)
    # Each piece but a text's last takes a space too, and so at least two characters.
    reader, store, chunks = _Reader(), Store(int((lengths + 1).sum()) // 2), []
    for start, end in chunk_bounds(lengths):
        ids, starts = reader.read(texts[start:end])
        chunks.append(Chunk(store.add(ids), starts))
        report(end, len(texts))
    pieces = Tokens(reader.words, chunks)
    # Only the plain space has cut them so far. Tabs, line breaks and the like are still inside.
    letters = "".join(reader.words)
    return pieces if letters.split(None, 1) == [letters] else pieces.split(str.split)


class _Reader:
    def __init__(self) -> None:
        self.words: list[str] = []
        # This numbers whole pieces and also their parts, so only some of its numbers have a word.
        self._codes = Numbering()
        self._word_of = np.zeros(0, np.int32)
        self._long: dict[bytes, int] = defaultdict(count().__next__)

    def read(self, texts: Sequence[str]) -> Chunk:
        encoded = [text.encode("utf-8", "surrogatepass") for text in texts]
        data = b" ".join([b"", *encoded, b" " * 8])
        solid = np.frombuffer(data, np.uint8) != ord(" ")
        edges = np.flatnonzero(solid[1:] != solid[:-1]) + 1
        starts, ends = edges[::2].copy(), edges[1::2].copy()
        codes = self._encode(data, starts, ends)

        if (lacking := len(self._codes) - len(self._word_of)) > 0:
            more = np.full(lacking + len(self._codes), ABSENT, np.int32)
            self._word_of = np.concatenate([self._word_of, more])
        ids = self._word_of.take(codes)
        if len(new := np.flatnonzero(ids == ABSENT)):
            firsts = np.sort(new[np.unique(codes[new], return_index=True)[1]])
            self._word_of[codes[firsts]] = np.arange(len(firsts)) + len(self.words)
            bounds = zip(starts[firsts].tolist(), ends[firsts].tolist(), strict=True)
            self.words += [data[a:b].decode("utf-8", "surrogatepass") for a, b in bounds]
            ids[new] = self._word_of[codes[new]]
        return Chunk(ids, np.searchsorted(starts, offsets(lengths_of(encoded) + 1)))

    def _encode(self, data: bytes, starts: Array, ends: Array) -> Array:
        """A number for each piece, which only equal pieces share."""
        # This views the data as an integer at every byte, made of that byte and the next seven.
        eights = np.ndarray(len(data) - 7, "<u8", data, strides=(1,))

        def number(starts: Array, sizes: Array) -> Array:
            # No byte of a piece is a space, so none is zero after the XOR. The shift drops the
            # bytes past the piece's end, and zeros take their place.
            spare = 64 - 8 * np.minimum(sizes, 8)
            keys = (eights[starts] ^ _SPACES) << spare.view(np.uint64)
            return self._codes.add(keys.view(np.int64))

        sizes = ends - starts
        codes = number(starts, sizes)
        longer = np.flatnonzero(sizes > 8)
        longest = longer[sizes[longer] > LONG]
        for done in range(8, LONG, 8):
            # The key of a longer piece joins the number of its start to that of eight more bytes.
            longer = longer[(sizes[longer] > done) & (sizes[longer] <= LONG)]
            more = number(starts[longer] + done, sizes[longer] - done)
            codes[longer] = self._codes.add(codes[longer] << _HALF | more)
        bounds = zip(starts[longest].tolist(), ends[longest].tolist(), strict=True)
        listed = np.array([self._long[data[a:b]] for a, b in bounds], np.int64)
        codes[longest] = self._codes.add((2**_HALF - 1) << _HALF | listed)
        return codes
