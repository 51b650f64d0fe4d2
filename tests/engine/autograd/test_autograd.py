"""The package that students read works alone."""

import subprocess
import sys

import numpy as np
import pytest
from stepgrad.engine.autograd import Graph, Node, Op, ops, optimizers
from stepgrad.engine.autograd.example import LABELS, train_xor


def test_importing_it_loads_nothing_else_of_stepgrad():
    code = "import sys, stepgrad.engine.autograd; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    ours = {name for name in loaded if name.startswith("stepgrad")}
    assert "stepgrad.engine.autograd.graph" in ours
    assert {name for name in ours if ".autograd" not in name} == {"stepgrad", "stepgrad.engine"}


def test_its_example_trains_xor():
    assert (train_xor() * LABELS > 2).all()


def test_a_newcomer_can_multiply_two_numbers_and_get_a_gradient():
    a, b = Node("a"), Node("b")
    graph = Graph(c := a * b, wrt=[a, b])
    values = graph.forward({a: 2, b: 3})
    gradients = graph.backward(values)
    assert (values[c], gradients[a], gradients[b]) == (6, 3, 2)


def test_a_node_that_is_used_twice_gets_both_paths():
    a = Node("a")
    b = a + a
    graph = Graph(b * b, wrt=[a])
    assert graph.backward(graph.forward({a: 1.0}))[a] == 8


def test_a_sigmoid_built_from_parts_has_the_gradient_of_the_op():
    z, zero, one = Node("z"), Node("0"), Node("1")
    given = {z: np.linspace(-3, 3, 7), zero: 0.0, one: 1.0}
    parts, whole = one / (one + Node("e", ops.EXP, zero - z)), Node("s", ops.SIGMOID, z)
    found = [(g := Graph(out, wrt=[z])).backward(g.forward(given))[z] for out in (parts, whole)]
    np.testing.assert_allclose(*found)


def test_an_op_needs_only_its_function_and_its_rule():
    softplus = Op(
        "softplus",
        forward=lambda z: np.logaddexp(0, z),
        backward=[lambda grad, out, z: grad / (1 + np.exp(-z))],
    )
    z = Node("z")
    graph = Graph(Node("y", softplus, z), wrt=[z])
    assert graph.backward(graph.forward({z: 0.0}))[z] == 0.5
    with pytest.raises(ValueError, match="takes 1"):
        Node("y", softplus, z, z)


def test_a_leaf_with_no_value_is_named():
    with pytest.raises(KeyError, match="'b'"):
        Graph((a := Node("a")) + Node("b")).forward({a: 1.0})


@pytest.mark.parametrize("kind", ["SGD", "Momentum", "AdaGrad", "Adam"])
def test_each_optimizer_finds_the_bottom_of_a_bowl(kind):
    optimizer, w = getattr(optimizers, kind)(), np.array([3.0, -1.0])
    memory = np.zeros((optimizer.memories, 2))
    for t in range(1, 800):
        optimizer.update(w, 2 * (w - [1, 2]), 0.3, memory, t)
    np.testing.assert_allclose(w, [1, 2], atol=1e-3)


def test_plain_numbers_and_lists_can_be_used():
    w = Node("w")
    graph = Graph(out := 1 - 2 * -(w**2) / 4 + 3 / w, wrt=[w])
    values = graph.forward({w: [1, 2]})
    assert values[out].tolist() == [4.5, 4.5] and graph.backward(values)[w].tolist() == [-2, 1.25]
    assert graph.forward(values | {w: 3})[out] == 6.5


@pytest.mark.parametrize(
    ("build", "given", "said"),
    [
        (lambda a, b: a @ b, ([1, 2], [[1, 2], [3, 4]]), "give a vector as one row"),
        (lambda a, b: a - b, ([[1], [2]], [1, 2]), "pairs every row with every other"),
        (lambda a, b: Node("s", LOSES_ITS_SHAPE, a) + b, ([1, 2], [1, 2]), "A rule of wrong"),
    ],
)
def test_shapes_that_would_give_a_wrong_gradient_are_refused(build, given, said):
    leaves = Node("a"), Node("b")
    graph = Graph(build(*leaves), wrt=leaves)
    with pytest.raises(ValueError, match=said):
        graph.backward(graph.forward(dict(zip(leaves, given, strict=True))))


LOSES_ITS_SHAPE = Op("wrong", np.square, [lambda grad, out, a: (grad * 2 * a).sum()])
