"""Softmax: out[i] = exp(z[i]) / the sum of exp(z), for each row.

It turns scores into probabilities. Raising one score raises its own and lowers all the others.
"""

import numpy as np
from stepgrad.engine.autograd import Op


def forward(z):
    # Taking off the largest score changes nothing, except that exp cannot overflow.
    powers = np.exp(z - z.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)


def gradient_of_z(grad, out, z):
    # The slope of out[i] by z[j] is out[i] × (1 − out[j]) if i = j, and else −out[i] × out[j].
    # Multiply by grad[i] and sum over i. To sum each row: a.sum(axis=-1, keepdims=True).
    raise NotImplementedError


softmax = Op("my-softmax", forward, [gradient_of_z], elementwise=False)
