"""The training loop: for each batch, forward, backward and update."""

from collections.abc import Callable

import numpy as np

from ...arrays import Array
from ..settings import Train
from ..state import Diverged, State
from ..tracer import Trace, Tracer
from .batches import Batches
from .updates import Updater


class Loop:
    def __init__(self, tracer: Tracer, batches: Batches) -> None:
        self._tracer, self._batches = tracer, batches

    # Divergence is judged by the values themselves, at the end. Some BLAS libraries drop the
    # processor's floating-point flags, and others raise false ones.
    @np.errstate(all="ignore")
    def run(
        self, state: State, stop: int, train: Train, watch: Callable[[Trace], None] | None
    ) -> Array:
        """See `Learner.advance`."""
        tracer, weights, per_epoch = self._tracer, state.weights, self._batches.per_epoch
        graph, objective, inputs = tracer.graph, tracer.objective, tracer.dataset.inputs
        if not (batches := list(self._batches.between(state.step, stop))):
            return np.zeros(0)
        # A numpy call costs more than the arithmetic of a small batch. So whatever does not depend
        # on the weights is done for all the batches at once, before the loop or after it.
        sizes = np.array([len(rows) for rows in batches])
        all_rows, batch_sizes = np.concatenate(batches), sizes.repeat(sizes)
        targets = objective.targets(all_rows, weights.dtype)
        seeds = objective.seed(all_rows, weights.dtype, batch_sizes)
        leaves, updater = tracer.leaves(weights), Updater(tracer, state.array, train)
        if tracer.y:
            # No loss needs its own value for its gradient, so that too can wait until the end.
            leaves[tracer.loss] = np.array(np.nan)

        scores, start = [], 0
        for rows in batches:
            own = slice(start, start + len(rows))  # its part of what was made for all
            used = tracer.load_inputs(leaves, weights, inputs, rows)
            if tracer.y:
                leaves[tracer.y] = targets[own]
            if tracer.has_noise:
                tracer.load_noise(leaves, weights, len(rows), state.step)

            values = graph.forward(leaves)
            gradients = graph.backward(values, seeds[own])
            if watch:
                watch(Trace(rows, values, gradients, used))
            scores.append(values[tracer.scores])
            start = own.stop
            rate = train.rate_at(state.step, per_epoch)
            state.step += 1
            updater.apply(values, gradients, used, rate, state.step)

        losses = objective.losses(np.concatenate(scores), all_rows)
        if not (np.isfinite(losses).all() and updater.is_finite()):
            raise Diverged
        return np.add.reduceat(losses / batch_sizes, sizes.cumsum() - sizes)
