"""The oldest language model: count how often each token follows each other one."""

import numpy as np

from ...arrays import Array, Rows
from ...data.dataset import Dataset
from ...features.text.next_token import as_texts

MOST_TOKENS = 300_000  # So much of the training text is counted, so that it takes a moment.


def follower_counts(dataset: Dataset, token: int) -> Array:
    """As shares of their sum, these are the probabilities that a bigram table tends toward."""
    texts = as_texts(dataset.inputs)
    firsts, seconds = texts.pairs(dataset.splits["train"])
    return np.bincount(seconds[firsts == token], minlength=texts.width)


def pair_loss(dataset: Dataset, rows: Rows) -> float:
    """The loss on these rows of a bigram table that was counted in the training rows.

    A pair that was never seen would be impossible, so the table is mixed with each token's own
    share of the text: the more so after a token that has had many different followers. This is
    Witten and Bell's smoothing.
    """
    texts, training = as_texts(dataset.inputs), dataset.splits["train"]
    width, stride = texts.width, int(len(training) * texts.active / MOST_TOKENS) + 1
    firsts, seconds = texts.pairs(training[::stride])
    pairs, counts = np.unique(firsts * width + seconds, return_counts=True)
    totals = np.bincount(firsts, minlength=width)
    followers = np.maximum(np.bincount(pairs // width, minlength=width), 1)
    shares = (np.bincount(seconds, minlength=width) + 1) / (len(seconds) + width)

    firsts, seconds = texts.pairs(rows)
    asked = firsts * width + seconds
    found = np.minimum(pairs.searchsorted(asked), len(pairs) - 1)
    seen = np.where(pairs[found] == asked, counts[found], 0)
    probabilities = (seen + followers[firsts] * shares[seconds]) / (totals + followers)[firsts]
    return float(-np.log(probabilities).mean())
