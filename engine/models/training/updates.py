"""Hands a pass's gradients to the optimizer, with clipping and the penalties.

The result is that of updating every weight by the textbook. Two things make it quicker. Small
gradients are joined into one vector, so that a few numpy calls serve them all. And of the matrix
that sparse input meets, only the rows in use are touched, where the others would not move anyway.
"""

from collections.abc import Sequence

import numpy as np

from ...arrays import Array, Rows
from ...autograd import Values
from ...autograd.optimizers import SGD, AdaGrad, Adam, Momentum
from ..settings import Train
from ..tracer import Tracer

# A first matrix with more weights than this is updated apart, which saves copying its gradient.
LARGE = 16_000
# Each line of an optimizer is a pass over its arrays. Pieces of this size stay in the cache.
CACHED = 40_000
# Where a gradient stays 0, as at a dead unit, the optimizer's memory fades. In float32 it soon
# reaches the subnormal numbers, on which a processor is far slower, so it is set to 0 before then.
FLUSH_EVERY, FADED = 64, 1e-33


def optimizer_for(train: Train) -> SGD:
    if train.optimizer == "momentum":
        return Momentum(train.momentum)
    if train.optimizer == "adagrad":
        return AdaGrad(train.epsilon or AdaGrad.epsilon)
    if train.optimizer in ("adam", "adamw"):
        return Adam(train.momentum, epsilon=train.epsilon or Adam.epsilon)
    return SGD()


def moves_unused_weights(train: Train) -> bool:
    """Whether a weight can change in an update that gives it no gradient."""
    return train.optimizer not in ("sgd", "adagrad") or bool(train.l1 or train.l2)


class Updater:
    def __init__(self, tracer: Tracer, state: Array, train: Train) -> None:
        """`state` is the weights, then the optimizer's memory. It is changed in place."""
        parameters, self._train, self._optimizer = tracer.parameters, train, optimizer_for(train)
        self._weight_decay = train.weight_decay if train.optimizer == "adamw" else 0.0
        self._is_penalised = bool(train.l1 or train.l2 or self._weight_decay)
        self._skips_rows = tracer.sparse is not None and not moves_unused_weights(train)
        self._state, self._squares = state, 0.0
        self._fades = state.dtype == np.float32 and moves_unused_weights(train)

        first = parameters.ordered[0]
        is_apart = first is tracer.sparse or (first.size > LARGE and first.penalised)
        self._apart = first.node if is_apart else None
        self._matrices = [parameters.view(first, array) for array in state]
        start = first.size if is_apart else 0
        whole = np.empty(parameters.size, state.dtype)
        self._parts = [
            (each.node, parameters.view(each, whole)) for each in parameters.ordered[is_apart:]
        ]
        self._joined, self._spread = whole[start:], None
        if is_apart and first.size <= LARGE and not self._skips_rows:
            # All of this small sparse matrix moves, so its gradient is spread out and then joined.
            self._spread, start = parameters.view(first, whole), 0
        self._gradient, self._penalised = whole[start:], parameters.penalised - start
        self._weights, *self._memory = state[:, start:]
        self._is_plain = not self._is_penalised and len(self._weights) <= CACHED

    def apply(
        self, values: Values, gradients: Values, used: Rows | None, rate: float, t: int
    ) -> None:
        """Make update number t. With sparse input, the first matrix has only its `used` rows."""
        for node, part in self._parts:
            part[...] = gradients[node]
        apart = gradients[self._apart] if self._apart else None
        if longest := self._train.clip:
            joined = self._joined
            length = np.sqrt(
                np.vdot(joined, joined) + (0 if apart is None else np.vdot(apart, apart))
            )
            if length > longest:  # Shorten the whole gradient, and keep its direction.
                joined *= float(longest / length)
                apart = None if apart is None else apart * float(longest / length)
        if self._spread is not None:
            self._spread.fill(0)
            self._spread[slice(None) if used is None else used], apart = apart, None
        if self._is_plain:  # In a small network, even one more call shows.
            self._optimizer.update(self._weights, self._gradient, rate, self._memory, t)
        else:
            self._descend(self._weights, self._gradient, rate, self._memory, t, self._penalised)
        if self._fades and t % FLUSH_EVERY == 0:
            memory = self._state[1:]
            memory[np.abs(memory) < FADED] = 0
        if apart is None:
            return
        if used is not None and self._skips_rows and self._apart:
            self._update_rows(values[self._apart], apart, used, rate, t)
            return
        matrix, *memory = self._matrices
        if used is not None:
            narrow, apart = apart, np.zeros_like(matrix)
            apart[used] = narrow
        flat = [each.reshape(-1) for each in memory]
        self._descend(matrix.reshape(-1), apart.ravel(), rate, flat, t, matrix.size)

    def is_finite(self) -> bool:
        """Whether all that has been updated is. A value that is not finite never recovers."""
        rest = (self._weights, *self._memory) if self._skips_rows else self._state
        squares = self._squares + sum(np.vdot(part, part) for part in rest)
        # A sum of squares is the quicker test, but it can overflow though each value is finite.
        return bool(np.isfinite(squares) or np.isfinite(self._state).all())

    def _descend(
        self, w: Array, g: Array, rate: float, memory: Sequence[Array], t: int, penalised: int
    ) -> None:
        """Update a vector, on so many of whose first weights the penalties act."""
        if len(w) > CACHED:
            size = -(-len(w) // -(-len(w) // CACHED))  # The pieces are of like size.
            for start in range(0, len(w), size):
                piece, left = slice(start, start + size), max(penalised - start, 0)
                self._descend(w[piece], g[piece], rate, [m[piece] for m in memory], t, left)
        elif self._is_penalised:
            self._with_penalties(w, g, rate, memory, t, penalised)
        else:
            self._optimizer.update(w, g, rate, memory, t)

    def _with_penalties(
        self, w: Array, g: Array, rate: float, memory: Sequence[Array], t: int, penalised: int
    ) -> None:
        # The joined vector ends with the biases and gains, on which no penalty acts.
        train = self._train
        if train.l2:
            g[:penalised] += train.l2 * w[:penalised]
        if self._weight_decay:
            # This is all that AdamW adds to Adam. L2 would go through the gradient, and so be
            # divided by its recent size; this shrinks every weight at the same rate.
            w[:penalised] *= 1 - rate * self._weight_decay
        self._optimizer.update(w, g, rate, memory, t)
        if train.l1:
            # L1 moves a weight toward 0 but never past it, so weights can become exactly 0.
            reach = rate * train.l1 * self._optimizer.gain([m[:penalised] for m in memory], t)
            w[:penalised] -= np.minimum(np.maximum(w[:penalised], -reach), reach)

    def _update_rows(self, w: Array, g: Array, used: Rows, rate: float, t: int) -> None:
        """`w` is the pass's own copy of the `used` rows, so it is updated and then written back."""
        memory = [matrix.take(used, 0) for matrix in self._matrices[1:]]
        self._optimizer.update(w, g, rate, memory, t)
        for matrix, rows in zip(self._matrices, (w, *memory), strict=True):
            self._squares += np.vdot(rows, rows)  # These rows are checked while they are at hand.
            if matrix.shape[1] == 1:  # numpy writes to a vector more quickly.
                matrix, rows = matrix[:, 0], rows[:, 0]
            matrix[used] = rows
