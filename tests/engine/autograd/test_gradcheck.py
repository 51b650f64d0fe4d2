"""The checker must catch each kind of wrong rule."""

import numpy as np
import pytest
from gradcheck import check_op
from stepgrad.engine.autograd import Op
from stepgrad.engine.layers.shared_weights import SharedWeightsOp

X = np.array([[0.5, -1.0], [2.0, 0.25], [-0.75, 1.5]])
B = np.array([[0.1, 0.2]])


def cube(rule, **options):
    return Op("cube", lambda a: a**3, [rule], **options)


def bias(by_row):
    return SharedWeightsOp("bias", np.add, [None, lambda g, out, z, b: g], by_row=by_row)


def spoil(g, out, a):
    g *= 3 * a**2
    return g


def test_right_rules_pass():
    check_op(cube(lambda g, out, a: g * 3 * a**2), X)
    check_op(cube(lambda g, out, a: g * a**2, prepare=lambda g, out, a: 3 * g), X)
    check_op(bias(lambda position, i, j, g, out, z, b: g[:, j]), X, B)
    check_op(Op("scale", lambda a, k: a * k, [lambda g, out, a, k: g * k, None]), X, 3)


@pytest.mark.parametrize(
    ("op", "inputs"),
    [
        (cube(lambda g, out, a: g * 3.001 * a**2), [X]),
        (cube(lambda g, out, a: 3 * a**2), [X]),
        (cube(lambda g, out, a: (g * 3 * a**2).T), [X]),
        (cube(lambda g, out, a: g * 3 * a**2, prepare=lambda g, out, a: 2 * g), [X]),
        (cube(spoil), [X]),
        (bias(lambda position, i, j, g, out, z, b: g[::-1, j]), [X, B]),
    ],
    ids=["slope", "ignores g", "shape", "prepare", "changes g", "rows swapped"],
)
def test_wrong_rules_fail(op, inputs):
    with pytest.raises(AssertionError):
        check_op(op, *inputs)
