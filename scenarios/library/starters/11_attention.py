"""Attention: out = softmax(q @ k.T / √d) @ v.

q has a row for each query. k and v have a row for each token: its key and its value. d is the
length of a key. Go backwards through the steps, with your rules for the product and for softmax.
"""

import numpy as np
from stepgrad.engine.autograd import Op


def shares(q, k):
    """How much each query takes from each token. Every row adds up to 1."""
    scores = q @ k.T / np.sqrt(k.shape[1])
    powers = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)


def forward(q, k, v):
    return shares(q, k) @ v


def gradient_of_q(grad, out, q, k, v):
    # Find the gradient of the shares, then of the scores, then of q. Do not lose the √d.
    raise NotImplementedError


def gradient_of_k(grad, out, q, k, v):
    # It starts as the rule for q does, so a helper can serve both. k was transposed.
    raise NotImplementedError


def gradient_of_v(grad, out, q, k, v):
    # out is a matrix product of the shares and v.
    raise NotImplementedError


attention = Op(
    "my-attention", forward, [gradient_of_q, gradient_of_k, gradient_of_v], elementwise=False
)
