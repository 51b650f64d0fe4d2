"""Checks an op's backward rules against finite differences of its forward rule."""

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from stepgrad.engine.autograd.graph import unbroadcast

NUDGE = 1e-6


def check_op(op, *inputs, tolerance=1e-6):
    """Fails unless every rule of `op` gives the true gradient at `inputs`.

    Choose inputs away from kinks, such as ReLU's at 0. An input whose rule is None is not nudged,
    so it may be of any type. A `by_row` rule must split each entry's gradient into one part for
    each example; the examples are the rows of the first input.
    """
    assert len(inputs) == len(op.backward), f"{op.name} has {len(op.backward)} rules"
    originals = [np.copy(value) if isinstance(value, np.ndarray) else None for value in inputs]
    out = op.forward(*inputs)
    # A random gradient at the output tests every output value at once.
    g = np.random.default_rng(0).normal(size=out.shape)
    given = g.copy()
    shared = op.prepare(given, out, *inputs) if op.prepare else given

    for place, rule in enumerate(op.backward):
        if rule is None:
            continue
        where = f"{op.name}, input {place}"
        slopes = _slopes(op, inputs, place, g)
        gradient = rule(shared, out, *inputs)
        if op.elementwise and gradient.shape == out.shape:
            gradient = unbroadcast(gradient, inputs[place].shape, op)
        assert gradient.shape == inputs[place].shape, f"{where}: the gradient has the wrong shape"
        assert_allclose(
            gradient, slopes.sum(axis=-1), rtol=tolerance, atol=tolerance, err_msg=where
        )
        if getattr(op, "by_row", None) and place > 0:
            for i, j in np.ndindex(gradient.shape):
                parts = op.by_row(place, i, j, shared, out, *inputs)
                expected = slopes[i, j].reshape(len(inputs[0]), -1).sum(axis=1)
                assert parts.shape == expected.shape, f"{where}: by_row has the wrong shape"
                assert_allclose(
                    parts, expected, rtol=tolerance, atol=tolerance, err_msg=f"{where}, by_row"
                )

    assert_array_equal(given, g, f"{op.name} changed the gradient that it was given")
    for value, original in zip(inputs, originals, strict=True):
        if original is not None:
            assert_array_equal(value, original, f"{op.name} changed an input")


def _slopes(op, inputs, place, g):
    """For each entry of one input: its effect on `g` × the output, by row of the output."""

    def nudged(entry, amount):
        value = np.array(inputs[place], float)
        value[entry] += amount
        return op.forward(*inputs[:place], value, *inputs[place + 1 :]).copy()

    slopes = np.empty((*inputs[place].shape, len(g)))
    for entry in np.ndindex(inputs[place].shape):
        change = (nudged(entry, NUDGE) - nudged(entry, -NUDGE)) / (2 * NUDGE)
        slopes[entry] = (g * change).reshape(len(g), -1).sum(axis=1)
    return slopes
