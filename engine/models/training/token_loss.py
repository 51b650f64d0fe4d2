"""The loss of a language model: at each position, −log of the probability of the next token.

The scores are (rows, tokens, vocabulary). y is (rows, tokens), and holds each next token's number,
since a one-hot y would be as large as the scores. Where it is −1, for padding, there is no loss.
"""

import numpy as np

from ...autograd import Array, Node, Op
from ...autograd.losses import Loss


def _cells(scores: Array, y: Array) -> Array:
    """Where each target's score lies in the flattened scores. Padding takes its own first score."""
    return np.arange(0, scores.size, scores.shape[-1]) + np.maximum(y.ravel(), 0)


def token_losses(scores: Array, y: Array) -> Array:
    rows = scores.reshape(y.size, -1)
    # Shifting the scores changes no probability, and keeps exp from overflowing.
    # numpy finds where a short row's highest value is more quickly than the value itself.
    shifted = rows - rows.take(_cells(rows, rows.argmax(axis=1)))[:, None]
    right = shifted.take(_cells(scores, y))
    totals = np.exp(shifted, out=shifted).dot(np.ones(rows.shape[1], rows.dtype))
    return np.where(y.ravel() < 0, 0, np.log(totals) - right).reshape(*y.shape, 1)


def _to_scores(grad: Array, out: Array, scores: Array, y: Array) -> Array:
    """Each token's probability, less 1 for the right one."""
    cells, is_real = _cells(scores, y), y.ravel() >= 0
    # The loss is log(total) − the right score, so the total need not be worked out again.
    log_totals = np.where(is_real, out.ravel() + scores.take(cells), np.inf)
    slopes = scores.reshape(y.size, -1) - log_totals[:, None]
    np.exp(slopes, out=slopes)
    slopes.ravel()[cells] -= is_real
    slopes *= grad.reshape(-1, 1)
    return slopes.reshape(scores.shape)


NEXT_TOKEN = Op(
    "cross-entropy",
    token_losses,
    [_to_scores, None],
    formula="−log softmax({0})[{1}]",
    derivatives=["softmax({0}) − [{1} is this token]", ""],
    elementwise=False,
)
TOKEN_CROSS_ENTROPY = Loss(
    "cross-entropy",
    lambda scores, y: Node("loss", NEXT_TOKEN, scores, y),
    "one-hot",
    gives_probabilities=True,
)
