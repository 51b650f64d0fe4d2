"""`xor` or `spiral` in JAX, with Adam on all the rows at once."""

import sys
from itertools import pairwise

import jax
import jax.numpy as jnp
import numpy as np
from jax.example_libraries.optimizers import adam

epochs, *hidden = map(int, sys.argv[1:])
train, test = (np.loadtxt(f"{split}.csv", "float32", delimiter=",") for split in ("train", "test"))
rng = np.random.default_rng(0)
weights = [
    (rng.normal(0, inputs**-0.5, (inputs, units)).astype("float32"), np.zeros(units, "float32"))
    for inputs, units in pairwise([2, *hidden, 1])
]
start, update, weights_of = adam(0.05)


def scores(weights, x):
    for w, b in weights[:-1]:
        x = jnp.tanh(x @ w + b)
    return (x @ weights[-1][0] + weights[-1][1])[:, 0]


def loss(weights):
    return jax.nn.softplus((1 - 2 * train[:, 2]) * scores(weights, train[:, :2])).mean()


def step(number, state):
    return update(number, jax.grad(loss)(weights_of(state)), state)


@jax.jit
def train_and_score(weights):
    return scores(weights_of(jax.lax.fori_loop(0, epochs, step, start(weights))), test[:, :2])


print(((np.asarray(train_and_score(weights)) > 0) == test[:, 2]).mean())
