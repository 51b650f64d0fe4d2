"""The training loop: for each batch, forward, backward and update."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...arrays import Array
from ..settings import Train
from ..state import Diverged, State
from ..tracer import Trace, Tracer
from .batches import Batches
from .objective import TokenObjective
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
        if stop <= state.step:
            return np.zeros(0)
        # A numpy call costs more than the arithmetic of a small batch. So whatever does not depend
        # on the weights is done for all the batches at once, before the loop or after it.
        rows, sizes = self._batches.span(state.step, stop)
        ends, batch_sizes = sizes.cumsum(), sizes.repeat(sizes)
        factors = objective.row_factors(rows, weights.dtype, batch_sizes)
        ready = tracer.row_by_row(weights, rows)
        batches = inputs.batches(rows, ends.tolist()) if tracer.sparse else iter(())
        loads_x, has_noise = tracer.x not in ready, tracer.has_noise
        leaves, updater = tracer.leaves(weights), Updater(tracer, state.array, train)
        if tracer.y:
            # No loss needs its own value for its gradient, so that too can wait until the end.
            leaves[tracer.loss] = np.array(np.nan)

        # numpy multiplies by an array of no axes more quickly than by a plain number.
        rate: Any = np.array(train.rate_at(state.step, per_epoch), weights.dtype)
        varies = train.schedule != "constant" or state.step < train.warmup

        scores, used, start = [], None, 0
        for end in ends.tolist():
            values = leaves.copy()
            for node, whole in ready.items():
                values[node] = whole[start:end]
            if loads_x:
                batch = next(batches, None)
                used = tracer.load_inputs(values, weights, inputs, rows[start:end], batch=batch)
            if has_noise:
                tracer.load_noise(values, weights, end - start, state.step)

            graph.evaluate(values)
            gradients = graph.backward(values, factors[start:end])
            if watch:
                watch(Trace(rows[start:end], values, gradients, used))
            scores.append(values[tracer.scores])
            if varies:
                rate[...] = train.rate_at(state.step, per_epoch)
            state.step += 1
            updater.apply(values, gradients, used, rate, state.step)
            start = end

        losses = objective.losses(np.concatenate(scores), rows)
        if not (np.isfinite(losses).all() and updater.is_finite()):
            raise Diverged
        return np.add.reduceat(losses / batch_sizes, ends - sizes)


class TokenLoop(Loop):
    """The same for the next-token task, whose batches differ in length and have large scores."""

    @np.errstate(all="ignore")
    def run(
        self, state: State, stop: int, train: Train, watch: Callable[[Trace], None] | None
    ) -> Array:
        tracer, weights, per_epoch = self._tracer, state.weights, self._batches.per_epoch
        graph, objective, inputs = tracer.graph, tracer.objective, tracer.dataset.inputs
        assert isinstance(objective, TokenObjective) and tracer.y
        leaves, updater = tracer.leaves(weights), Updater(tracer, state.array, train)
        rate: Any = np.zeros((), weights.dtype)
        losses = []
        for rows in self._batches.between(state.step, stop):
            values = leaves.copy()
            values[tracer.y] = y = objective.targets(rows)
            used = tracer.load_inputs(values, weights, inputs, rows)
            if tracer.has_noise:
                tracer.load_noise(values, weights, len(rows), state.step)

            graph.evaluate(values)
            factors = objective.token_factors(y, weights.dtype)
            gradients = graph.backward(values, factors, keep=bool(watch))
            if watch:
                watch(Trace(rows, values, gradients, used))
            losses.append(float(values[tracer.loss].sum()) / np.count_nonzero(factors))
            rate[...] = train.rate_at(state.step, per_epoch)
            state.step += 1
            updater.apply(values, gradients, used, rate, state.step)

        if not (np.isfinite(losses).all() and updater.is_finite()):
            raise Diverged
        return np.array(losses)
