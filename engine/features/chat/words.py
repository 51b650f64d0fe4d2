"""How many words each message shares with each of those before it, and how telling they are."""

from __future__ import annotations

import numpy as np

from ...arrays import Array, Rows
from ..text.grams import Report, Tokens, distinct, offsets
from .log import Log

RECENT = 1000  # a word is rare if few of this many earlier messages hold it
LEVELS = 255  # each measure is kept in one byte
BLOCK_PAIRS = 400_000


def shared_words(log: Log, words: Tokens, report: Report) -> tuple[Array, Array]:
    """Each (places, 1 + window): the count of shared words, and their cosine in 255ths.

    Rare words weigh more in the cosine. Rarity is judged in the log itself, from earlier messages,
    so it suits any language and nothing is learned from held-out rows.
    """
    size, width = len(log), log.window + 1
    keys, places = _postings(words, size)

    def since(reach: int) -> Rows:
        """For each key, the first of the same word that lies within reach."""
        return np.searchsorted(keys, keys - np.minimum(reach, places - log.first[places]))

    own, near = np.arange(len(keys)), since(log.window)
    weights = np.log((RECENT + 2) / (1 + own - since(RECENT)))
    weights /= np.sqrt(np.bincount(places, weights * weights, size))[places]

    counts, cosines = np.zeros((2, size, width), np.uint8)
    by_place = np.argsort(places, kind="stable")
    bounds, step = offsets(np.bincount(places, minlength=size)), BLOCK_PAIRS // width
    for start in range(0, size, step):
        stop = min(start + step, size)
        uses = by_place[bounds[start] : bounds[stop]]
        # Pair each use of a word with each earlier use of it in the window.
        many = uses - near[uses]
        later = uses.repeat(many)
        earlier = np.arange(len(later)) + (near[uses] - offsets(many)[:-1]).repeat(many)
        place = places[later]
        cells, room = (place - start) * width + place - places[earlier], (stop - start) * width
        counts[start:stop].ravel()[:] = np.bincount(cells, minlength=room).clip(max=LEVELS)
        products = np.bincount(cells, weights[later] * weights[earlier], room)
        cosines[start:stop].ravel()[:] = np.rint(products * LEVELS)
        report(stop, size)
    return counts, cosines


def _postings(words: Tokens, size: int) -> tuple[Array, Rows]:
    """Each word of each message once, as word × size + place in rising order; and the places."""
    parts, start = [], 0
    for chunk in words.chunks:
        parts.append(chunk.ids.astype(np.int64) * size + start + chunk.rows())
        start += len(chunk.starts) - 1
    keys, _ = distinct(np.concatenate(parts))
    return keys, keys % max(size, 1)
