"""`plot` draws softmax and cross-entropy by the margin, with each example at its true value."""

import numpy as np
import pytest
from stepgrad.engine.views.graph.plot import content, evaluate
from stepgrad.scenarios import load


def test_the_curves_and_slopes_are_those_of_two_classes():
    margin = np.linspace(-6, 6, 13)
    p = np.exp(margin) / (np.exp(margin) + 1)
    assert np.allclose(evaluate("softmax", margin), [p, p * (1 - p)])
    assert np.allclose(evaluate("cross-entropy", margin), [-np.log(p), p - 1])


@pytest.mark.parametrize("name", ["three-classes", "gaussians"])
def test_each_mark_is_at_its_examples_own_loss(name):
    trainer = load(name, settings={"data.size": 30})
    trainer.do("next 3")
    assert "0.6931" in trainer.do("plot softmax cross-entropy")
    softmax, entropy = content(trainer.debugger).curves
    losses = [trainer.value(f"loss {row + 1}") for row in trainer.debugger.dataset.splits["train"]]
    assert np.allclose(entropy.at_examples, losses, atol=1e-5)
    assert np.allclose(softmax.at_examples, np.exp(-np.array(losses)), atol=1e-5)


def test_a_regression_has_the_curves_and_no_marks():
    trainer = load("plane", settings={"data.size": 30})
    trainer.do("plot softmax cross-entropy")
    assert [len(curve.at_examples) for curve in content(trainer.debugger).curves] == [0, 0]
