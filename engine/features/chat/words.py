"""How many words each message shares with each of those before it, and how telling they are."""

from __future__ import annotations

import numpy as np

from ...arrays import Array, Rows
from ...data.ragged import offsets, ranges
from ..text.grams import Report, Tokens
from ..text.numbering import unique_counts
from .log import ChatLog

RECENT = 1000  # A word is rare if few of this many earlier messages hold it.
LEVELS = 255  # Each measure is stored in one byte.
BLOCK_PAIRS = 400_000  # This many pairs are compared at once, which bounds the memory used.


def shared_words(log: ChatLog, words: Tokens, report: Report) -> tuple[Array, Array]:
    """The counts of shared words, and the cosines in 255ths, each as (messages, 1 + window).

    Rare words weigh more in the cosine. Rarity is judged in the log itself, from earlier messages,
    so it suits any language and nothing is learned from held-out rows.
    """
    size, width = len(log), log.window + 1
    keys, positions = _postings(words, size)

    def since(reach: int) -> Rows:
        """For each key, the index of the same word's first use in the last `reach` messages."""
        return np.searchsorted(keys, keys - np.minimum(reach, positions - log.first[positions]))

    own, near = np.arange(len(keys)), since(log.window)
    # Uses of one word are adjacent in `keys`, so a difference of indices counts its recent uses.
    # That gives an inverse document frequency. Each message's weights are then scaled to length 1.
    weights = np.log((RECENT + 2) / (1 + own - since(RECENT)))
    weights /= np.sqrt(np.bincount(positions, weights * weights, size))[positions]

    counts, cosines = np.zeros((2, size, width), np.uint8)
    by_position = np.argsort(positions, kind="stable")
    bounds, step = offsets(np.bincount(positions, minlength=size)), BLOCK_PAIRS // width
    for start in range(0, size, step):
        stop = min(start + step, size)
        uses = by_position[bounds[start] : bounds[stop]]
        # Pair each use of a word with each earlier use of it in the window.
        pair_counts = uses - near[uses]
        later = uses.repeat(pair_counts)
        earlier = ranges(near[uses], pair_counts)
        position = positions[later]
        # Each pair adds to the cell [message, distance back], here as an index into the flat block.
        cells, cell_count = (
            (position - start) * width + position - positions[earlier],
            (stop - start) * width,
        )
        counts[start:stop].ravel()[:] = np.bincount(cells, minlength=cell_count).clip(max=LEVELS)
        products = np.bincount(cells, weights[later] * weights[earlier], cell_count)
        cosines[start:stop].ravel()[:] = np.rint(products * LEVELS)
        report(stop, size)
    return counts, cosines


def _postings(words: Tokens, size: int) -> tuple[Array, Rows]:
    """An inverted index: a key for each distinct word of each message, and each key's position.

    A key is word × size + position, and the keys are sorted, so each word's uses are in time order.
    """
    parts, start = [], 0
    for chunk in words.chunks:
        parts.append(chunk.ids.astype(np.int64) * size + start + chunk.rows())
        start += len(chunk.starts) - 1
    keys, _ = unique_counts(np.concatenate(parts))
    return keys, keys % max(size, 1)
