"""How often each token came after a given one, in the training text."""

import numpy as np

from ..arrays import Array
from ..data.dataset import Dataset
from ..features.text.next_token import as_texts


def follower_counts(dataset: Dataset, token: int) -> Array:
    """As shares of their sum, these are the probabilities that a bigram table tends toward."""
    texts = as_texts(dataset.inputs)
    firsts, seconds = texts.pairs(dataset.splits["train"])
    return np.bincount(seconds[firsts == token], minlength=texts.width)
