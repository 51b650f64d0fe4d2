"""The last substep: the weights that the next update moves most, before and after."""

from math import ceil

import numpy as np

from ...arrays import Array
from ...debugger.debugger import Debugger
from ...debugger.work import Work, part
from ...models.training.updates import Updater
from ...models.weight_names import name_of
from ..picking import SCANNED, by_size
from .account import Account, Update, Updates

LISTED = 60  # the most weights that are listed
FEW_WEIGHTS = 8  # Up to this many weights are listed in their own order, and not by size.
PIECE = 8000  # about how many microseconds of the batch are worked out between two yields
GRADIENT_SHARE = 0.7  # of the whole work, roughly
DIRECTIONS = {
    "sgd": "gradient",
    "momentum": "velocity, which is momentum × velocity + gradient",
    "adagrad": "gradient / √(sum of squared gradients)",
    "adam": "mean gradient / √(mean squared gradient)",
    "adamw": "mean gradient / √(mean squared gradient) + weight_decay × weight",
}


def of_update(debugger: Debugger) -> Work[Account]:
    key = debugger.moment, debugger.timeline.train_at(debugger.state.step)
    return debugger.kept("update", key) or debugger.keep(
        "update", key, (yield from _worked_out(debugger))
    )


def _worked_out(debugger: Debugger) -> Work[Account]:
    learner, tracer, state = debugger.learner, debugger.tracer, debugger.state
    train, count = debugger.timeline.train_at(state.step), len(learner.batches.after(state.step))
    rate = train.rate_at(state.step, learner.batches.per_epoch)
    gradient, is_finite = yield from _batch_gradient(debugger, count)
    after, gradients = state.copy(), tracer.parameters.leaves(gradient.copy())
    yield GRADIENT_SHARE
    with np.errstate(all="ignore"):
        updater = Updater(tracer, after.array, train)
        updater.apply({}, gradients, None, rate, state.step + 1)
        if not (is_finite and updater.is_finite()):
            return Account(remark="This update overflows, so it cannot be made.")
    change = state.weights - after.weights
    listed = yield from part(_listed(change), GRADIENT_SHARE, 1 - GRADIENT_SHARE)
    weights = [
        Update(
            name=name_of(learner.parameters, index),
            old=float(state.weights[index]),
            gradient=float(gradient[index]),
            direction=float(change[index] / rate if rate else gradient[index]),
            new=float(after.weights[index]),
        )
        for index in listed
    ]

    remarks = []
    if count > 1:
        remarks.append(f"The gradient is the mean over the batch of {count}.")
    extras = [name for name in ("l2", "l1", "clip") if getattr(train, name)]
    plain = train.optimizer == "sgd" and not extras
    if not plain:
        also = f", with {' and '.join(extras)}" if extras else ""
        remarks.append(f"The direction is the {DIRECTIONS[train.optimizer]}{also}.")
    return Account(remark=" ".join(remarks), updates=Updates(rate, plain, weights))


def _listed(change: Array) -> Work[list[int]]:
    """The indices of the weights to list."""
    if len(change) <= FEW_WEIGHTS:
        return list(range(len(change)))
    found = []
    for start in range(0, len(change), SCANNED):
        yield start / len(change)
        found.append(start + by_size(change[start : start + SCANNED], LISTED))
    candidates = np.concatenate(found)
    return candidates[by_size(change[candidates], LISTED)].tolist()


def _batch_gradient(debugger: Debugger, count: int) -> Work[tuple[Array, bool]]:
    """The gradient, and whether every loss is finite.

    A large model's batch is taken a few rows at a time, so that a key need not wait for it all.
    """
    tracer, state = debugger.tracer, debugger.state
    size = ceil(count / ceil(debugger.learner.step_cost / PIECE))
    gradient, is_finite = np.zeros_like(state.weights), True
    for first in range(0, count, size):
        trace = tracer.trace(state.weights, state.step, first, size)
        with np.errstate(all="ignore"):
            gradient += tracer.gradient(trace) * (len(trace.rows) / count)
        is_finite = is_finite and bool(np.isfinite(trace.values[tracer.loss]).all())
        if size < count:
            yield GRADIENT_SHARE * first / count
    return gradient, is_finite
