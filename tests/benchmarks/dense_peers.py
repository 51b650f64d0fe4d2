"""Plain SGD in scikit-learn, PyTorch and JAX, each in the precision that its users get by default.

Each function gives the seconds for one update. The data is converted before the clock starts.
"""

import time
from itertools import pairwise

import jax
import jax.numpy as jnp
import numpy as np
import torch
from dense_cases import RATE
from sklearn.linear_model import SGDClassifier
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits


def _words(x):
    """Of each row of a sparse matrix, for a lookup that touches only the rows in use."""
    return np.array([np.resize(row, 32) for row in np.split(x.indices, x.indptr[1:-1])], np.int64)


def scikit(case, x, y, threads):
    """In float64, which it keeps when it is given a NumPy array or a data frame."""
    epochs = max(case.epochs // 10, 1)
    if case.sparse:  # It updates every weight, so a few batches take long enough.
        epochs, x, y = 1, x[: 20 * case.batch], y[: 20 * case.batch]
    model = MLPClassifier(
        case.sizes[1:-1], case.activation, solver="sgd", alpha=0, batch_size=case.batch,
        learning_rate_init=RATE, momentum=0, nesterovs_momentum=False, max_iter=epochs,
        n_iter_no_change=10**9,
    )  # fmt: skip
    if len(case.sizes) == 2:  # its compiled loop, for linear models only
        epochs = case.epochs
        model = SGDClassifier(
            "log_loss", penalty=None, learning_rate="constant", eta0=RATE, max_iter=epochs, tol=None
        )
    with threadpool_limits(threads, "blas"):
        start = time.perf_counter()
        model.fit(x, y)
        return (time.perf_counter() - start) / (epochs * len(y) / case.batch)


def pytorch(case, x, y, threads):
    torch.set_num_threads(threads)
    bend = {"tanh": torch.nn.Tanh, "relu": torch.nn.ReLU}[case.activation]
    layers = [part for pair in pairwise(case.sizes) for part in (torch.nn.Linear(*pair), bend())]
    if case.sparse:
        layers[0] = torch.nn.EmbeddingBag(*case.sizes[:2], mode="sum", sparse=True)
    model = torch.nn.Sequential(*layers[:-1])
    x, y = torch.from_numpy(_words(x) if case.sparse else x.astype("float32")), torch.from_numpy(y)
    loss = torch.nn.CrossEntropyLoss()
    if case.sizes[-1] == 1:
        loss, y = torch.nn.BCEWithLogitsLoss(), y.float()[:, None]
    optimizer, epochs = torch.optim.SGD(model.parameters(), RATE), max(case.epochs // 10, 1)
    start = time.perf_counter()
    for _ in range(epochs):
        for rows in torch.randperm(case.rows).split(case.batch):
            optimizer.zero_grad()
            loss(model(x.index_select(0, rows)), y.index_select(0, rows)).backward()
            optimizer.step()
    return (time.perf_counter() - start) / (epochs * case.rows / case.batch)


class Jax:
    """In float32, on its default threads. Either each update is jitted and Python loops over them,
    as in JAX's tutorials; or, with `scan`, a whole epoch is one compiled call."""

    def __init__(self, case, x, y, scan):
        self._case, self._scan, self._random = case, scan, np.random.default_rng(0)
        self._data = jnp.asarray(_words(x) if case.sparse else x), jnp.asarray(y)
        bend = {"tanh": jnp.tanh, "relu": jax.nn.relu}[case.activation]

        def loss(layers, x, y):
            (w, b), *rest = layers
            sums = (w[x].sum(axis=1) if case.sparse else x @ w) + b
            for w, b in rest:
                sums = bend(sums) @ w + b
            if case.sizes[-1] == 1:
                return jax.nn.softplus(sums[:, 0] * (1 - 2 * y)).mean()
            return -jnp.take_along_axis(jax.nn.log_softmax(sums), y[:, None], 1).mean()

        def update(layers, rows, x, y):
            gradients = jax.grad(loss)(layers, x[rows], y[rows])
            return jax.tree.map(lambda w, g: w - RATE * g, layers, gradients)

        def epoch(layers, batches, x, y):
            return jax.lax.scan(lambda w, rows: (update(w, rows, x, y), None), layers, batches)[0]

        start = time.perf_counter()
        rows = self._batches() if scan else self._batches()[0]
        jitted = jax.jit(epoch if scan else update, donate_argnums=0)
        jax.block_until_ready(jitted(self._layers(), rows, *self._data))
        first = time.perf_counter()
        jax.block_until_ready(jitted(self._layers(), rows, *self._data))
        # Only the first call compiles.
        self.compiling, self._jitted = (first - start) - (time.perf_counter() - first), jitted

    def _layers(self):
        draw = self._random.normal
        pairs = [(draw(0, n**-0.5, (n, m)), np.zeros(m)) for n, m in pairwise(self._case.sizes)]
        return jax.tree.map(lambda array: jax.device_put(array.astype("float32")), pairs)

    def _batches(self):
        return (
            self._random.permutation(self._case.rows).astype("int32").reshape(-1, self._case.batch)
        )

    def __call__(self):
        case, layers = self._case, jax.block_until_ready(self._layers())
        epochs, start = 1 if case.sparse else max(case.epochs // 4, 1), time.perf_counter()
        for _ in range(epochs):
            for rows in [self._batches()] if self._scan else self._batches():
                layers = self._jitted(layers, rows, *self._data)
        jax.block_until_ready(layers)
        return (time.perf_counter() - start) / (epochs * case.rows / case.batch)
