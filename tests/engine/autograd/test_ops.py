"""Every op's backward rules agree with finite differences."""

import numpy as np
import pytest
from gradcheck import check_op
from stepgrad.engine.autograd import Op, losses, ops
from stepgrad.engine.models import expression

EVERY = {name: op for name, op in (vars(ops) | vars(losses)).items() if isinstance(op, Op)}
EVERY |= {f"graph {name}": op for name, op in expression.OPS.items() if op not in EVERY.values()}
SHAPES = {"MATMUL": [(4, 3), (3, 2)]}


@pytest.mark.parametrize("name", EVERY)
def test_gradient(name):
    op, random = EVERY[name], np.random.default_rng(1)
    shapes = SHAPES.get(name, [(4, 1) if "graph" in name else (4, 3)] * len(op.backward))
    inputs = [random.normal(size=shape) for shape in shapes]
    if op is losses.CROSS_ENTROPY:
        inputs[1] = random.dirichlet(np.ones(3), 4)
    if op in (ops.LOG, ops.POWER):
        inputs[0] = np.abs(inputs[0]) + 0.1
    check_op(op, *inputs)
    single = [value.astype(np.float32) for value in inputs]
    out = op.forward(*single)
    results = [out, *(rule(np.ones_like(out), out, *single) for rule in op.backward if rule)]
    assert {result.dtype.name for result in results} == {"float32"}


@pytest.mark.parametrize("shape", [(3,), (1, 3), (4, 1), (1, 1), (), (2, 4, 3)])
@pytest.mark.parametrize("op", [ops.ADD, ops.SUBTRACT, ops.MULTIPLY, ops.DIVIDE, ops.MAX])
def test_a_broadcast_input_gets_the_sum_of_its_uses(op, shape):
    random = np.random.default_rng(2)
    check_op(op, random.normal(size=(4, 3)), np.asarray(random.uniform(0.5, 1, size=shape)))


@pytest.mark.parametrize(
    ("op", "value", "slope"),
    [(ops.RELU, 0, 0), (ops.STEP, 1, 0), (losses.PERCEPTRON, 0, -1), (ops.SIGMOID, 0.5, 0.25)],
)
def test_conventions_at_zero(op, value, slope):
    zero = np.zeros((1, 1))
    out = op.forward(zero)
    assert (out.item(), op.backward[0](np.ones((1, 1)), out, zero).item()) == (value, slope)


@pytest.mark.parametrize(
    "op", [ops.SIGMOID, ops.TANH, ops.GELU, ops.SOFTMAX, losses.LOGISTIC, losses.CROSS_ENTROPY]
)
@np.errstate(over="ignore")
def test_huge_scores_give_finite_results(op):
    inputs = [np.array([[1e5, -1e5]]), np.array([[0.0, 1.0]])][: len(op.backward)]
    out = op.forward(*inputs)
    assert np.isfinite(out).all()
    assert np.isfinite(op.backward[0](np.ones_like(out), out, *inputs)).all()
