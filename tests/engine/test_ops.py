"""Every op's backward rules agree with finite differences."""

import numpy as np
import pytest
from gradcheck import check_op
from stepgrad.engine.models import expression, ops

EVERY = {name: op for name, op in vars(ops).items() if isinstance(op, ops.Op)}
EVERY |= {f"graph {name}": op for name, op in expression.OPS.items() if op not in EVERY.values()}
EVERY["regroup"] = ops.regroup(6)
SHAPES = {"DOT": [(4, 3), (3, 2)], "BIAS": [(4, 3), (1, 3)], "graph dot": [(4, 1), (4, 1)]}


@pytest.mark.parametrize("name", EVERY)
def test_gradient(name):
    op, random = EVERY[name], np.random.default_rng(1)
    inputs = [random.normal(size=shape) for shape in SHAPES.get(name, [(4, 3)] * len(op.rules))]
    if op is ops.CROSS_ENTROPY:
        inputs[1] = random.dirichlet(np.ones(3), 4)
    check_op(op, *inputs)


@pytest.mark.parametrize(
    ("op", "value", "slope"),
    [(ops.RELU, 0, 0), (ops.STEP, 1, 0), (ops.PERCEPTRON, 0, -1), (ops.SIGMOID, 0.5, 0.25)],
)
def test_conventions_at_zero(op, value, slope):
    zero = np.zeros((1, 1))
    out = op.forward(zero)
    assert (out.item(), op.rules[0].pull(np.ones((1, 1)), out, zero).item()) == (value, slope)


@pytest.mark.parametrize("op", [ops.SIGMOID, ops.TANH, ops.LOGISTIC, ops.CROSS_ENTROPY])
def test_huge_scores_do_not_overflow(op):
    inputs = [np.array([[1e5, -1e5]]), np.array([[0.0, 1.0]])][: len(op.rules)]
    with np.errstate(over="raise", invalid="raise", divide="raise"):
        out = op.forward(*inputs)
        assert np.isfinite(out).all()
        assert np.isfinite(op.rules[0].pull(np.ones_like(out), out, *inputs)).all()
