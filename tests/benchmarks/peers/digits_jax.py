"""`digits` in JAX, or `digits-cnn` if the second argument is "cnn"."""

import sys

import jax
import jax.numpy as jnp
import numpy as np
from jax.example_libraries.optimizers import adam

epochs, is_cnn = int(sys.argv[1]), "cnn" in sys.argv
train, test = (np.loadtxt(f"{split}.csv", "float32", delimiter=",") for split in ("train", "test"))
x, y = train[:, :64] / 16, train[:, 64].astype("int32")
rng, per_epoch = np.random.default_rng(0), len(x) // 64
shapes = [(3, 3, 1, 16), (3, 3, 16, 32), (128, 10)] if is_cnn else [(64, 256), (256, 10)]
weights = [
    (rng.normal(0, (2 / np.prod(s[:-1])) ** 0.5, s).astype("float32"), np.zeros(s[-1], "float32"))
    for s in shapes
]
start, update, weights_of = adam(lambda number: 0.02 * (1 - number / (epochs * per_epoch)))
kept = 0.8 if is_cnn else 0.7


def scores(weights, x, dropout=1):
    if is_cnn:
        x = x.reshape(-1, 8, 8, 1)
        for w, b in weights[:-1]:
            x = jax.lax.conv_general_dilated(
                x, w, (1, 1), "SAME", dimension_numbers=("NHWC", "HWIO", "NHWC")
            )
            rows, side, _, maps = x.shape
            x = jax.nn.relu(x + b).reshape(rows, side // 2, 2, side // 2, 2, maps).max((2, 4))
    else:
        x = jax.nn.relu(x @ weights[0][0] + weights[0][1])
    return (x.reshape(len(x), -1) * dropout) @ weights[-1][0] + weights[-1][1]


def loss(weights, x, y, keep):
    logs = jax.nn.log_softmax(scores(weights, x, keep / kept))
    return -logs[jnp.arange(len(y)), y].mean()


@jax.jit
def step(number, state, *batch):
    return update(number, jax.grad(loss)(weights_of(state), *batch), state)


state = jax.jit(start)(weights)
for epoch in range(epochs):
    for index, rows in enumerate(rng.permutation(len(x))[: per_epoch * 64].reshape(-1, 64)):
        # NumPy draws the dropout, since JAX's generator takes longer to compile than it saves.
        keep = rng.random((64, shapes[-1][0]), "float32") < kept
        state = step(epoch * per_epoch + index, state, x[rows], y[rows], keep)
found = np.asarray(jax.jit(scores)(weights_of(state), test[:, :64] / 16))
print((found.argmax(1) == test[:, 64]).mean())
